"""The sections on planted problems, in the page's order."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from featforge.problems.measures import measures_of
from featforge.reporting import labels, outputs
from featforge.reporting.blocks import Block, Chapter, Glossary, Part, Picture, Section
from featforge.reporting.formats import Output
from featforge.reporting.planted import figures, tables
from featforge.reporting.planted.answer import answer
from featforge.reporting.real.record import flat
from featforge.reporting.results import Results
from featforge.reporting.standings import Standings
from featforge.reporting.style import blank

_NONE_SCORED = "No planted problem was scored."
_SHAPES = {
    "linear": "The signal is a sum of the parents.",
    "bent": "Some parents act through a V or a wave, which a correlation misses.",
    "interaction": "Some parents act only as a product with another.",
}


def planted_parts(results: Results) -> Iterator[Part]:
    """Yield the planted problems' part of a report. A run that scored none has its files empty."""
    rows, made_with = results["planted"], results.run.get("planted") or {}
    prefix = outputs.PLANTED if results.run else ""
    skipped = made_with.get("skipped", {})
    notes = [f"{name} has no planted problems: {why}" for name, why in skipped.items()]
    table_stems = {f"tables/{prefix}{name}": build for name, build in tables.TABLES.items()}
    figure_stems = {f"figures/{prefix}{name}": draw for name, draw in figures.FIGURES.items()}
    if not rows.empty:
        planted = Standings(rows, prefix)
        yield Part(
            lambda: Chapter("", answer(planted), _sections(planted, made_with), notes=notes),
            lambda: {stem: build(planted) for stem, build in table_stems.items()},
            {stem: partial(draw, planted) for stem, draw in figure_stems.items()},
        )
    elif "planted" in results.run:
        yield Part(
            lambda: Chapter(notes=notes),
            lambda: dict.fromkeys(table_stems, Output(rows[["selector"]], [])),
            dict.fromkeys(figure_stems, partial(blank, title="", reason=_NONE_SCORED)),
        )


def _sections(planted: Standings, made_with: Mapping[str, Any]) -> list[Section]:
    found = [_leaderboard(planted, made_with), _grid(planted), _redundancy(planted), _time(planted)]
    if shown := planted.pairs_table().shown:
        about = (
            "Two selectors are compared on the same problems, by a test that flips the signs of"
            " their differences at random. Holm's adjustment keeps the chance of any false verdict"
            " in the whole table to 5%. So the verdicts, and not overlapping intervals, say who is"
            " better. They speak of problems from these tables."
        )
        found.append(Section("Who beats whom", [about, *shown]))
    if shown := tables.failures_table(planted).shown:
        found.append(Section("Failed problems", shown))
    return found


def _leaderboard(planted: Standings, made_with: Mapping[str, Any]) -> Section:
    terms = {
        "Signal": "The target without its noise.",
        **{labels.capital(m.title): m.meaning for m in measures_of("planted") if m.leaderboard},
        "Size": "The mean number of columns chosen.",
        "Own size": "The selector chose how many columns to keep, on some problems or all.",
        "Seconds": "The selector's mean time on a problem.",
    }
    settings = Section("The problems' settings", [Glossary(dict(flat(made_with)))], folded=True)
    return Section(
        "Leaderboard",
        [
            Glossary(terms),
            *tables.leaderboard_table(planted).shown,
            *planted.cast.notes(),
            "The rows are drawn from a model of each table, and are not real ones. Sufficiency is"
            " what one fixed learner can extract from the chosen columns.",
            Section("The selectors", [Glossary(planted.cast.meanings())]),
            *([settings] if made_with else []),
        ],
    )


def _grid(planted: Standings) -> Section:
    rows = planted.headline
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
        " the created columns helped."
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
