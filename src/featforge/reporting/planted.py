"""The report's part on planted problems, and on a suite's real track."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from featforge.evaluation.verdicts import comparisons
from featforge.evaluation.verdicts.comparisons import Kind
from featforge.problems.frozen import track_measures
from featforge.reporting import labels, notes, outputs
from featforge.reporting.answers import answer
from featforge.reporting.blocks import Block, Chapter, Glossary, Note, Part, Picture, Section
from featforge.reporting.chart import add_key, chart_figure, scatter_figure
from featforge.reporting.formats import Output, flat, intervals, number, without_empty_columns
from featforge.reporting.results import Results, titled
from featforge.reporting.standings import ELSEWHERE, SIZE_AXES, Exhibit, Standings
from featforge.reporting.style import GRID, Style, blank, sheet

_NO_TWINS = "These problems have no twins, so the cost of redundancy was not measured."
# A logarithmic axis has no place for a time of 0.
_QUICKEST = 1e-4
_FACETS = {"task": "Task", "variant": "Redundancy", "shape": "Shape", "table": "Table"}
_MESSAGES = 5
_SHAPES = {
    "linear": "The signal is a sum of the parents.",
    "bent": "Some parents act through a V or a wave, which a correlation misses.",
    "interaction": "Some parents act only as a product with another.",
    "curves": "Each parent acts through a random smooth curve.",
    "pairs": "Parents act as products of two, and say little alone.",
    "triples": "Parents act as products of three.",
    "suppressors": "What matters is the difference between two correlated parents.",
}
_TAKEN = {"parents": "Parents", "stand_ins": "Stand-ins", "decoys": "Decoys", "nulls": "Nulls"}
_TAKEN_TERMS = {
    "Stand-ins": "Other columns that are related to the parents, such as those created from them.",
    "Decoys": "Noisy copies of the whole signal, and columns made from those. Alone, one looks"
    " better than any parent.",
    "Nulls": "Columns that have nothing to do with the target.",
}
_CAPTIONS = {
    "redundancy": "The longer the line, the more the created columns changed the score.",
    "time": "Higher and further left is better. The grey line is the best score to be had in that"
    " time or less.",
    "sufficiency": "Sufficiency is the share of the signal that the chosen columns carry. Higher"
    " and further left is better, and right of 1 the score is scaled down. The grey line is the"
    " most to be had at that size or less.",
}
_TOO_FEW = (
    "This run has too few problems of each challenge to say where a selector is strong or weak."
    " The whole track has enough."
)
_TWINS = (
    "A problem's twin is the same problem without its created columns. The cost of redundancy"
    " is a selector's score on the twin, less its score on the problem. It is negative where"
    " the created columns helped. If a problem has decoys, its twin lacks those instead."
)
_PAIRS = (
    "Two selectors are compared on the same problems, by a test that flips the signs of their"
    " differences. Holm's adjustment keeps the chance of any false verdict in one"
    " table to 5%. So the verdicts, and not overlapping intervals, say who is better."
)


def planted_parts(results: Results) -> Iterator[Part]:
    """Yield a part for each set of problems. A run that scored none has its files empty."""
    rows, made_with = results["planted"], dict(results.run.get("planted") or {})
    skipped = made_with.pop("skipped", {})
    said = [Note(f"{name} has no planted problems: {why}") for name, why in skipped.items()]
    said += map(Note, made_with.pop("notes", ()))
    if stored := made_with.get("stored"):
        rows = rows.assign(machine=np.where(rows["selector"].isin(stored), "stored", "this run"))
    if not results.run and not rows.empty:
        yield _part(Standings(rows), "", {}, [])  # A benchmark brings its own notes.
    elif not rows.empty:
        sets = problem_sets(rows)
        if len(sets) > 1:
            text = (
                f"The problems are in {len(sets)} sets, which differ in their track or in the"
                f" selectors that ran, and are ranked apart. The page opens with {sets[0][0]}."
            )
            said.append(Note(text, "warning"))
        for place, (title, own) in enumerate(sets):
            standings = Standings(own, outputs.PLANTED + (f"set-{place + 1}/" if place else ""))
            implied = notes.describe(own)[1]
            heading, top = (labels.capital(title), implied) if place else ("", implied + said)
            yield _part(standings, heading, made_with, top)
    elif "planted" in results.run:
        empty = Output(rows[["selector"]], [])
        draw = partial(blank, title="", reason="No planted problem was scored.")
        yield Part(
            lambda: Chapter(notes=said),
            lambda: {f"tables/{outputs.PLANTED}{name}": empty for name in outputs.PLANTED_TABLES},
            {f"figures/{outputs.PLANTED}{name}": draw for name in outputs.PLANTED_FIGURES},
        )


def problem_sets(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Part the rows into titled sets in which every selector ran every problem, largest first."""
    places = ["suite", "track", "draw"]
    fields = rows.groupby([*places, "problem"])["selector"].transform(
        lambda s: "\0".join(sorted(set(s)))
    )
    sets = []
    for (suite, track, draw, _), own in rows.groupby([*places, fields], sort=False):
        tables = f"the problems modelled on {labels.listed(own['table'].unique(), 3)}"
        named = f"suite {suite}, {track} track{f', draw {draw}' if draw else ''}"
        sets.append((named if suite else tables, own))
    # Of two as large, the one with a k is the more usual.
    return sorted(sets, key=lambda s: (-s[1]["problem"].nunique(), not comparisons.tells_k(s[1])))


def tables_of(standings: Standings) -> dict[str, Output]:
    """Return the tables by name. Some may have nothing to show."""
    profile = standings.profile.rename(columns=standings.part_title)
    if profile.size:
        profile.insert(0, "All", standings.board["score"])
    taken = standings.taken.loc[:, (standings.taken > 0).any()].rename(columns=_TAKEN)
    of_profile = "The mean score on each challenge, where darker is higher. All is their mean."
    of_taken = "The shares of each selector's chosen columns, which sum to 1."
    heat_table = standings.heat_table
    tables = {
        "leaderboard": _leaderboard(standings),
        "grid": _grid(standings),
        "redundancy": _costs(standings),
        "pairs": standings.pairs_table(),
        "own_verdicts": standings.own_verdicts_table(),
        "failures": _failures(standings),
        "learners": _learners(standings),
        "profile": Output(standings.profile.reset_index(), heat_table(of_profile, profile)),
        "taken": Output(standings.taken.reset_index(), heat_table(of_taken, taken)),
    }
    return {name: table.at(f"tables/{standings.prefix}{name}") for name, table in tables.items()}


def redundancy_figure(standings: Standings, style: Style) -> Figure:
    """Draw a line for each selector, from its score on the twins to its score on the problems."""
    rows = _costs(standings).frame.query("variant == 'all'").set_index("selector")
    rows = rows.loc[[name for name in standings.ranked if name in rows.index]]
    if rows.empty:
        return blank(style, "The cost of redundancy", _NO_TWINS)
    with sheet(style, style.line * (1.25 * len(rows) + 6.5)) as body:
        axes = body.subplots()
        for place, (name, row) in enumerate(rows.iterrows()):
            colour = standings.selectors.colour(name)
            axes.plot([row["twin_score"], row["score"]], [place] * 2, color=colour, lw=1.2)
            axes.plot(row["twin_score"], place, "o", color=colour, mfc="white", ms=5)
            axes.plot(row["score"], place, "o", color=colour, ms=4)
        axes.set_yticks(range(len(rows)), list(map(standings.selectors.marked, rows.index)))
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Mean score")
        axes.tick_params(axis="y", length=0, labelsize=style.font_size)
        axes.grid(color=GRID, linewidth=0.5)
        ends = {"On the problem": "#444444", "On its twin, without created columns": "white"}
        keys = [
            Line2D([], [], color="#444444", marker="o", ls="", mfc=face, label=name)
            for name, face in ends.items()
        ]
        add_key(body, labels.key(standings.selectors.roles[name] for name in rows.index), *keys)
    return body.figure


def time_figure(standings: Standings, style: Style) -> Figure:
    """Plot score against time, for the machine on which most selectors were timed."""
    board = standings.board.loc[standings.ranked].query("failed < problems")
    points = pd.DataFrame({"x": board["seconds"].clip(lower=_QUICKEST), "y": board["score"]})
    machines = standings.machines[(points := points.dropna()).index]
    if machines.nunique() > 1:
        points["x"] = points["x"].where(machines == machines.mode()[0])
        said = "A dashed line is the score of a selector that was timed on another machine."
        style = replace(style, caveat=labels.sentences([said, style.caveat]))
    axes = "Mean seconds for a problem", standings.axis
    return scatter_figure(points, standings.selectors, axes, style)


def _part(standings: Standings, title: str, made_with: Mapping[str, Any], said: list[Note]) -> Part:
    """Return one set's part. With a title it is one section, since another set opens the page."""
    exhibits = standings.exhibits(levels=standings.levels(), sweep=standings.sweeps())
    tables, prefix = cache(partial(tables_of, standings)), standings.prefix

    def chapter() -> Chapter:
        sections = _sections(standings, tables(), exhibits, made_with)
        if title:
            blocks: list[Block] = [*(note.text for note in said), answer(standings), *sections]
            return Chapter(sections=[Section(title, blocks)])
        return Chapter("", answer(standings), sections, notes=said)

    def files() -> dict[str, Output]:
        found = {n: own for n, own in tables().items() if own.shown or n in outputs.PLANTED_TABLES}
        found |= {name: exhibit.table for name, exhibit in exhibits.items()}
        return {f"tables/{prefix}{name}": table for name, table in found.items()}

    pictures = [*_pictures(standings).values(), *(each.picture for each in exhibits.values())]
    figures = {picture.stem: picture.build for picture in pictures}
    figures[f"figures/{prefix}leaderboard"] = lambda style: chart_figure(standings.chart(), style)
    return Part(chapter, files, figures, notes.of_kind(said, "caveat"))


def _pictures(standings: Standings) -> dict[str, Picture]:
    draws = {"redundancy": partial(redundancy_figure, standings)}
    draws["time"] = partial(time_figure, standings)
    if not standings.tells_k:
        points = standings.by_size()
        draws["sufficiency"] = partial(scatter_figure, points, standings.selectors, SIZE_AXES)
    return {n: Picture(_CAPTIONS[n], draws[n], f"figures/{standings.prefix}{n}") for n in draws}


def _sections(
    standings: Standings,
    tables: Mapping[str, Output],
    exhibits: Mapping[str, Exhibit],
    made_with: Mapping[str, Any],
) -> list[Section]:
    shown, rows = {name: table.shown for name, table in tables.items()}, standings.headline
    planted, pictures = standings.kind is Kind.PLANTED, _pictures(standings)
    about = "An order that holds for both learners is no accident of one of them."
    found = Section.of("Each learner apart", shown["learners"], about)
    if "sufficiency" in pictures:
        found.append(Section("Sufficiency against size", [pictures["sufficiency"]]))
    if sweep := exhibits.get("sweep"):
        names = labels.listed(sweep.table.frame["along"].unique())
        found.append(Section(f"The score against {names}", sweep.blocks()))
    about = "A challenge is one kind of problem, in steps that get harder from left to right."
    asks = Glossary({labels.capital(c.title): c.asks for c in standings.challenges.values()})
    levels = exhibits["levels"].blocks() if "levels" in exhibits else []
    profile: list[Block] = [about, asks, *shown["profile"], *levels]
    if shown["profile"]:
        found.append(Section("Profile by challenge", profile if standings.whole else [_TOO_FEW]))
    found.append(_leaderboard_section(standings, tables["leaderboard"], made_with))
    if planted:
        shapes = {labels.capital(s): _SHAPES.get(s, "") for s in rows["shape"].unique()}
        about = (
            "A problem starts from one table's own columns, its sources. Redundant columns are"
            " created from those in one of several ways, and the signal has one of several shapes."
        )
        terms = Glossary(labels.variant_meanings(rows["variant"].unique()) | shapes)
        found += Section.of("By redundancy, shape and table", shown["grid"], about, terms)
        terms = Glossary.of(_TAKEN_TERMS, shown["taken"])
        found += Section.of("What was taken in the parents' place", shown["taken"], terms)
        picture = pictures["redundancy"]
        found += Section.of("The cost of redundancy", shown["redundancy"], _TWINS, picture)
    else:
        found += Section.of("Selectors by tables", shown["grid"])
    found.append(Section("Score against time", [pictures["time"]]))
    units = "They speak of these tables' problems." if planted else "Each table counts once."
    found += Section.of("Your verdicts", shown["own_verdicts"], f"{_PAIRS} {units}")
    found += Section.of("Who beats whom", shown["pairs"], f"{_PAIRS} {units}")
    return found + Section.of("Failed problems", shown["failures"])


def _leaderboard_section(
    standings: Standings, leaderboard: Output, made_with: Mapping[str, Any]
) -> Section:
    first, planted = standings.rows.iloc[0], standings.kind is Kind.PLANTED
    measures = track_measures(first.get("suite"), first.get("track"))
    terms = {
        **{labels.capital(measure.title): measure.meaning for measure in measures},
        "Size": "The mean number of columns chosen.",
        "Own size": "The selector chose how many columns to keep, on some problems or all.",
        "Spread": "The standard deviation of a problem's score between the selector's seeds.",
        "Seconds": "The selector's mean time on a problem.",
        "Seconds elsewhere": "Its mean time on another machine, not to be compared with yours.",
    }
    blocks: list[Block] = [Glossary.of(terms, leaderboard.shown), *leaderboard.shown]
    if standings.tells_k:
        blocks += standings.selectors.notes()
    if planted:
        blocks.append(
            "The rows are drawn from a model of each table, and are not real ones. The signal is"
            " the target without its noise, and sufficiency is how much of it a fixed learner can"
            " extract from the chosen columns."
        )
    blocks.append(Section("The selectors", [Glossary(standings.selectors.meanings())]))
    if made_with:
        settings = Glossary(dict(flat(made_with)))
        blocks.append(Section("The problems' settings", [settings], folded=True))
    return Section("Leaderboard", blocks)


def _leaderboard(standings: Standings) -> Output:
    board = standings.board
    others = [measure.name for measure in comparisons.measures_in(standings.rows)]
    others += ["spread"] if "spread" in board else []
    others += ["failed", "seconds"] if board["failed"].any() else ["seconds"]
    others += ["problems"] if board["problems"].nunique() > 1 else []
    cells = standings.cells(["rank", "score", "size", *others])
    cells.insert(3, "Own size", board["own_size"].map({True: "yes", False: ""}))
    caption = f"Means over {standings.basis}, with the score's 95% interval."
    if standings.elsewhere:
        # In a column of their own, so that sorting never ranks one machine against another.
        away = cells.index.isin(standings.elsewhere)
        cells["Seconds elsewhere"] = cells["Seconds"].where(away).str.removesuffix(ELSEWHERE)
        cells["Seconds"] = cells["Seconds"].mask(away)
    if board["failed"].any():
        caption += " A failed problem counts as 0 in the score, and is left out of the other means."
    shown = standings.selectors.table(caption, without_empty_columns(cells))
    frame = board.assign(machine=standings.machines) if standings.elsewhere else board
    return Output(frame.reset_index(), [shown])


def _grid(standings: Standings) -> Output:
    """Return the mean score by kind of redundancy, shape and table."""
    rows = standings.headline
    facets = [name for name in _FACETS if name != "task" or rows["task"].nunique() > 1]
    if standings.kind is Kind.REAL_TRACK:
        rows, facets = rows.assign(table=rows["table"].map(standings.part_title)), ["table"]
    long = rows[["selector", "score", *facets]].melt(
        ["selector", "score"], var_name="by", value_name="level"
    )
    means = long.groupby(["by", "level", "selector"], sort=False)["score"]
    frame = means.agg(score="mean", problems="size").reset_index()
    wide = standings.selectors.matrix(frame, ["by", "level"], "score")
    titles: dict[str, Callable[[str], str]] = {
        "table": standings.part_title if standings.tracks else str,
        "variant": labels.variant_title,
    }
    wide.columns = pd.MultiIndex.from_tuples(
        [(_FACETS[by], titles.get(by, standings.part_title)(level)) for by, level in wide.columns]
    )
    wide.insert(0, ("", "All"), standings.board["score"])
    caption = [
        "The mean score on each part of the problems, where darker is higher. The smallest part has"
        f" {labels.count(frame['problems'].min(), 'problem')}, so a cell is less sure than the"
        " whole.",
        *(found.note for name in rows["table"].unique() if (found := titled(name))),
    ]
    return Output(frame, standings.heat_table(labels.sentences(caption), wide))


def _costs(standings: Standings) -> Output:
    """Return each selector's cost of redundancy, on "all" and by variant, and of "decoys"."""

    def cost(rows: pd.DataFrame) -> pd.DataFrame:
        means = {name: comparisons.estimates(rows, name)[name] for name in ("twin_score", "score")}
        return comparisons.estimates(rows, "cost").assign(**means)

    found, tables = {}, []
    for cause, rows in comparisons.with_twins(standings.rows).items():
        if rows.empty:
            continue
        whole = found["decoys" if cause == "decoys" else "all"] = cost(rows)
        shown = whole[["twin_score", "score"]].set_axis(["On the twin", "On the problem"], axis=1)
        shown[f"Cost of {cause}"] = intervals(whole, 2, "cost")
        for variant, own in rows.groupby("variant", sort=False) if cause != "decoys" else ():
            found[variant] = cost(own)
            if len(own) < len(rows):
                shown[f"Cost with {labels.variant_title(variant)}"] = found[variant]["cost"]
        caption = (
            f"The cost of {cause}: mean scores on the"
            f" {labels.count(whole['problems'].max(), 'problem')} with such a twin, and their"
            " difference with its 95% interval."
        )
        shown = shown.loc[[name for name in standings.board.index if name in shown.index]]
        tables.append(standings.selectors.table(caption, shown))
    names = ["selector", "variant", "problems", "twin_score", "score", "cost", "low", "high"]
    frame = pd.concat(found, names=["variant"]).reset_index() if found else pd.DataFrame()
    return Output(frame.reindex(columns=names), tables)


def _learners(standings: Standings) -> Output:
    """Return, on a real track, each selector's mean, interval and rank by each learner alone."""
    if standings.kind is not Kind.REAL_TRACK:
        return Output(pd.DataFrame(), [])
    rows, order, boards, shown = standings.rows, standings.board.index, {}, {}
    for learner in comparisons.measures_in(rows):
        title = labels.capital(learner.title)
        board = comparisons.leaderboard(rows.assign(score=rows[learner.name].fillna(0)))
        boards[title] = board = board.loc[order, ["rank", "score", "low", "high"]]
        shown[title, "Kappa"] = intervals(board, 3)
        shown[title, "Rank"] = [number(rank, 0) for rank in board["rank"]]
    caption = (
        f"Each learner's mean over {standings.basis}, with its 95% interval. Nothing is taken off"
        " here for keeping more than k columns. A failed problem counts as 0."
    )
    frame = pd.concat(boards, names=["learner"]).reset_index()
    return Output(frame, [standings.selectors.table(caption, pd.DataFrame(shown, order))])


def _failures(standings: Standings) -> Output:
    """Return how often each selector failed with each message. Twins count too."""
    failed = standings.rows.query("status != 'ok'").fillna({"message": ""})
    counts = failed.groupby(["selector", "status", "message"], sort=False)["twin"]
    frame = counts.agg(runs="size", twins="sum").reset_index()
    if frame.empty:
        return Output(frame, [])
    first = frame.groupby("selector").head(_MESSAGES).set_index("selector")
    cells = {
        "Status": first["status"],
        "Problems": first["runs"] - first["twins"],
        "Twins": first["twins"].map(lambda n: str(n or "")),
        "Message": first["message"].map(lambda text: labels.shortened(text, 400)),
    }
    caption = "A problem on which a selector failed counts as 0 in its score."
    if len(first) < len(frame):
        caption += f" These are each selector's first {_MESSAGES} messages, and the data has all."
    shown = standings.selectors.table(caption, without_empty_columns(pd.DataFrame(cells)))
    return Output(frame, [shown._replace(badges=["Status"])])
