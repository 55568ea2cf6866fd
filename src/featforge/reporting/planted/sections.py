"""The sections on planted problems, in the page's order."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from featforge.benchmarking.captions import describe
from featforge.reporting import labels, outputs
from featforge.reporting.blocks import Block, Chapter, Draw, Glossary, Part, Picture, Section
from featforge.reporting.formats import Output
from featforge.reporting.planted import figures, profile, tables
from featforge.reporting.planted.answer import answer
from featforge.reporting.planted.learners import learners_table
from featforge.reporting.real.record import flat
from featforge.reporting.results import Results
from featforge.reporting.standings import Standings
from featforge.reporting.style import blank
from featforge.reporting.trends import TrendFiles

_NONE = "No planted problem was scored."
_SHAPES = {
    "linear": "The signal is a sum of the parents.",
    "bent": "Some parents act through a V or a wave, which a correlation misses.",
    "interaction": "Some parents act only as a product with another.",
    "curves": "Each parent acts through a random smooth curve.",
    "pairs": "Parents act as products of two, and say little alone.",
    "triples": "Parents act as products of three.",
    "suppressors": "What matters is the difference between two correlated parents.",
}


def planted_parts(results: Results) -> Iterator[Part]:
    """Yield a part for each set of planted problems. A run that scored none has its files empty."""
    rows, made_with = results["planted"], dict(results.run.get("planted") or {})
    skipped = made_with.pop("skipped", {})
    notes = [f"{name} has no planted problems: {why}" for name, why in skipped.items()]
    notes += made_with.pop("notes", ())
    if rows.empty:
        if "planted" in results.run:
            empty, draw = Output(rows[["selector"]], []), partial(blank, title="", reason=_NONE)
            yield Part(
                lambda: Chapter(notes=notes),
                lambda: {f"tables/{outputs.PLANTED}{name}": empty for name in tables.TABLES},
                {f"figures/{outputs.PLANTED}{name}": draw for name in figures.FIGURES},
            )
        return
    sets = problem_sets(rows) if results.run else [("", rows)]
    if len(sets) > 1:
        notes.append(
            f"The problems are in {len(sets)} sets, which differ in their track or in the"
            f" selectors that ran, and are ranked apart. The page opens with {sets[0][0]}."
        )
    for place, (title, own) in enumerate(sets):
        prefix = outputs.PLANTED * bool(results.run) + f"set-{place + 1}/" * bool(place)
        # A benchmark has said these already.
        said = describe(own)[1] if results.run else []
        heading, top = (labels.capital(title), said) if place else ("", [*said, *notes])
        yield _part(Standings(own, prefix), heading, made_with, top)


def problem_sets(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Part the rows into titled sets in which every selector ran every problem, largest first."""
    places = ["suite", "track", "draw"]
    fields = rows.groupby([*places, "problem"])["selector"].transform(
        lambda s: "\0".join(sorted(set(s)))
    )
    sets = []
    for (suite, track, draw, _), own in rows.groupby([*places, fields], sort=False):
        tables = f"the problems modelled on {labels.listed(own['table'].unique(), 3)}"
        named = f"suite {suite}, {track} track" + f", draw {draw}" * bool(draw)
        sets.append((named if suite else tables, own))
    return sorted(sets, key=lambda each: -each[1]["problem"].nunique())


def _part(planted: Standings, title: str, made_with: Mapping[str, Any], notes: list[str]) -> Part:
    """Return one set's part. With a title it is one section, since another set opens the page."""
    levels = TrendFiles("levels", list(profile.level_trends(planted)), planted)
    sweeps = TrendFiles("sweep", list(profile.sweep_trends(planted)), planted)

    def chapter() -> Chapter:
        sections = _sections(planted, made_with, levels, sweeps)
        if title:
            return Chapter(sections=[Section(title, [*notes, answer(planted), *sections])])
        return Chapter("", answer(planted), sections, notes=notes)

    def files() -> dict[str, Output]:
        found = {name: build(planted) for name, build in tables.TABLES.items()}
        more = {"profile": profile.profile_table(planted), "taken": profile.taken_table(planted)}
        more["learners"] = learners_table(planted)
        found |= {name: table for name, table in more.items() if table.shown}
        named = {f"tables/{planted.prefix}{name}": table for name, table in found.items()}
        return named | levels.tables() | sweeps.tables()

    drawn: dict[str, Draw] = {
        f"figures/{planted.prefix}{name}": partial(draw, planted)
        for name, draw in figures.FIGURES.items()
    }
    return Part(chapter, files, drawn | levels.figures() | sweeps.figures(), labels.caveat(notes))


def _sections(
    planted: Standings, made_with: Mapping[str, Any], levels: TrendFiles, sweeps: TrendFiles
) -> list[Section]:
    found = []
    if shown := learners_table(planted).shown:
        about = "An order that holds for both learners is no accident of one of them."
        found.append(Section("Each learner apart", [about, *shown]))
    if sweeps.trends:
        names = labels.listed(trend.name for trend in sweeps.trends)
        found.append(Section(f"The score against {names}", sweeps.blocks()))
    if shown := profile.profile_table(planted).shown:
        about = (
            "A challenge changes one thing about the problems, and gets harder from level 1 to 3."
        )
        asks = {labels.capital(c.title): c.asks for c in profile.challenges(planted).values()}
        profiled: list[Block] = [about, Glossary(asks), *shown, *levels.blocks()]
        found.append(Section("Profile by challenge", profiled))
    found += [_leaderboard(planted, made_with), _grid(planted)]
    if shown := profile.taken_table(planted).shown:
        blocks: list[Block] = [Glossary(profile.TAKEN_TERMS), *shown]
        found.append(Section("What was taken in the parents' place", blocks))
    found += [_time(planted)] if planted.judged else [_redundancy(planted), _time(planted)]
    if shown := planted.pairs_table().shown:
        about = (
            "Two selectors are compared on the same problems, by a test that flips the signs of"
            " their differences at random. Holm's adjustment keeps the chance of any false verdict"
            " in the whole table to 5%. So the verdicts, and not overlapping intervals, say who is"
            " better. "
        ) + (
            "Each table counts once." if planted.judged else "They speak of these tables' problems."
        )
        found.append(Section("Who beats whom", [about, *shown]))
    if shown := tables.failures_table(planted).shown:
        found.append(Section("Failed problems", shown))
    return found


def _leaderboard(planted: Standings, made_with: Mapping[str, Any]) -> Section:
    terms = {
        "Signal": "" if planted.judged else "The target without its noise.",
        **{labels.capital(m.title): m.meaning for m in tables.shown_measures(planted)},
        "Size": "The mean number of columns chosen.",
        "Own size": "The selector chose how many columns to keep, on some problems or all.",
        "Spread": "The standard deviation of a problem's score between the selector's seeds."
        * ("spread" in planted.board),
        "Seconds": "The selector's mean time on a problem.",
    }
    drawn = (
        "The rows are drawn from a model of each table, and are not real ones. Sufficiency is what"
        " a fixed learner can extract from the chosen columns."
    )
    settings = Section("The problems' settings", [Glossary(dict(flat(made_with)))], folded=True)
    return Section(
        "Leaderboard",
        [
            Glossary(terms),
            *tables.leaderboard_table(planted).shown,
            *planted.cast.notes(),
            *([] if planted.judged else [drawn]),
            Section("The selectors", [Glossary(planted.cast.meanings())]),
            *([settings] if made_with else []),
        ],
    )


def _grid(planted: Standings) -> Section:
    rows = planted.headline
    if planted.judged:
        return Section("Selectors by tables", tables.grid_table(planted).shown)
    shapes = {labels.capital(s): _SHAPES.get(s, "") for s in rows["shape"].unique()}
    about = (
        "A problem starts from one table's own columns, its sources. Redundant columns are created"
        " from those in one of several ways, and the signal has one of several shapes."
    )
    terms = labels.variant_meanings(rows["variant"].unique()) | shapes
    blocks: list[Block] = [about, Glossary(terms), *tables.grid_table(planted).shown]
    return Section("By redundancy, shape and table", blocks)


def _redundancy(planted: Standings) -> Section:
    blocks: list[Block] = [
        "A problem's twin is the same problem without its created columns. The cost of redundancy"
        " is a selector's score on the twin, less its score on the problem. It is negative where"
        " the created columns helped. If a problem has decoys, its twin lacks those instead."
    ]
    if shown := tables.redundancy_table(planted).shown:
        caption = "The longer the line, the more the created columns changed the score."
        blocks += [_picture(planted, caption, "redundancy"), *shown]
    else:
        blocks.append(figures.NO_TWINS)
    return Section("The cost of redundancy", blocks)


def _time(planted: Standings) -> Section:
    caption = (
        "Higher and further left is better. The grey line is the best score to be had in that time"
        " or less. Times depend on the machine, and stored results may come from another."
    )
    return Section("Score against time", [_picture(planted, caption, "time")])


def _picture(planted: Standings, caption: str, name: str) -> Picture:
    build = partial(figures.FIGURES[name], planted)
    return Picture(caption, build, f"figures/{planted.prefix}{name}")
