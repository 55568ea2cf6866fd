"""The tables of planted problems: tidy for the CSV, and laid out for reading."""

from collections.abc import Callable

import pandas as pd

from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.planted import measures_in
from featforge.evaluation.verdicts.statistics import corrected_t
from featforge.problems.measures import Measure
from featforge.reporting import labels
from featforge.reporting.formats import (
    Output,
    heat,
    intervals,
    number,
    without_empty_columns,
)
from featforge.reporting.results import titled
from featforge.reporting.standings import Standings

_FACETS = {"task": "Task", "variant": "Redundancy", "shape": "Shape", "table": "Table"}
_MESSAGES = 5


def shown_measures(planted: Standings) -> list[Measure]:
    """Return the measures on the leaderboard, with any that the problems' suite adds."""
    known = planted.board.dropna(axis=1, how="all")
    return [m for m in measures_in(planted.rows) if m.leaderboard and m.name in known]


def leaderboard_table(planted: Standings) -> Output:
    """Return each selector's means."""
    board = planted.board
    others = [m for m in shown_measures(planted) if m.name != "score"]
    shown = {
        "Rank": board["rank"],
        "Score": intervals(board, planted.decimals),
        "Size": board["size"].map(lambda size: number(size, 1)),
        "Own size": board["own_size"].map({True: "yes", False: ""}),
        **{labels.capital(m.title): board[m.name] for m in others},
        "Spread": board.get("spread"),
        "Failed": board["failed"].map(lambda n: str(n or "")),
        "Seconds": board["seconds"].map(lambda seconds: number(seconds, 3)),
    }
    if board["problems"].nunique() > 1:
        shown["Problems"] = board["problems"]
    caption = f"Means over {planted.basis}, with the score's 95% interval."
    if board["failed"].any():
        caption += " A failed problem counts as 0 in the score, and is left out of the other means."
    frame = without_empty_columns(pd.DataFrame(shown, index=board.index))
    return Output(board.reset_index(), [planted.table(caption, frame, "leaderboard")])


def grid_table(planted: Standings) -> Output:
    """Return the mean score by kind of redundancy, shape and table."""
    rows = planted.headline
    facets = [name for name in _FACETS if name != "task" or rows["task"].nunique() > 1]
    if planted.judged:
        rows, facets = rows.assign(table=[DATASETS[t].title for t in rows["table"]]), ["table"]
    long = rows[["selector", "score", *facets]].melt(
        ["selector", "score"], var_name="by", value_name="level"
    )
    means = long.groupby(["by", "level", "selector"], sort=False)["score"]
    frame = means.agg(score="mean", problems="size").reset_index()
    levels = list(frame[["by", "level"]].drop_duplicates().itertuples(index=False, name=None))
    wide = frame.pivot(index="selector", columns=["by", "level"], values="score")
    wide = wide.reindex(index=planted.board.index, columns=levels)
    wide.columns = pd.MultiIndex.from_tuples([(_FACETS[by], _title(by, x)) for by, x in levels])
    wide.insert(0, ("", "All"), planted.board["score"])
    shades = wide.map(heat)
    fewest = labels.count(frame["problems"].min(), "problem")
    caption = labels.sentences(
        [
            "The mean score on each part of the problems, where darker is higher. The smallest"
            f" part has {fewest}, so a cell is less sure than the whole.",
            *(found.note for name in rows["table"].unique() if (found := titled(name))),
        ]
    )
    return Output(frame, [planted.table(caption, wide, "grid", shades)])


def units(rows: pd.DataFrame) -> pd.Series:
    """Name each row's independent problem. The points of a sweep share their draws, and are one."""
    return rows.get("base", rows["problem"]).replace("", None).fillna(rows["problem"])


def costs(planted: Standings) -> pd.DataFrame:
    """Return each selector's cost of redundancy, on "all" and by variant, and of "decoys"."""
    keys = ["selector", "problem"]
    twins = planted.rows.loc[planted.rows["twin"], [*keys, "score"]]
    both = planted.headline.merge(twins, on=keys, suffixes=("", "_twin"))
    # The twin of a problem with decoys lacks those, and not its created columns.
    decoyed = both.get("decoys", pd.Series(0, both.index)).fillna(0) > 0
    plain, found = both[~decoyed], []
    kinds = [("all", plain), *plain.groupby("variant", sort=False), ("decoys", both[decoyed])]
    for variant, part in kinds:
        rows = part.groupby(["selector", units(part)], sort=False)[["score_twin", "score"]].mean()
        for selector, own in rows.groupby(level=0, sort=False):
            on_twin, on_problem = own.to_numpy().T
            # Problems are independent, so this is Student's t.
            cost = corrected_t(on_twin - on_problem, test_ratio=0).within((-1, 1))
            means = on_twin.mean(), on_problem.mean()
            found.append((selector, variant, len(own), *means, cost.mean, cost.low, cost.high))
    names = ["selector", "variant", "problems", "twin_score", "score", "cost", "low", "high"]
    return pd.DataFrame(found, columns=names)


def redundancy_table(planted: Standings) -> Output:
    """Return `costs`, with a table for the created columns and one for the decoys."""
    frame, tables = costs(planted), []
    variants = frame[~frame["variant"].isin(["all", "decoys"])].groupby("variant", sort=False)
    for kind, cause in (("all", "redundancy"), ("decoys", "decoys")):
        whole = frame[frame["variant"] == kind].set_index("selector")
        if whole.empty:
            continue
        shown = whole[["twin_score", "score"]].set_axis(["On the twin", "On the problem"], axis=1)
        shown[f"Cost of {cause}"] = intervals(whole.assign(score=whole["cost"]), 2)
        for variant, rows in variants if kind == "all" and len(variants) > 1 else ():
            shown[f"Cost with {labels.variant_title(variant)}"] = rows.set_index("selector")["cost"]
        caption = (
            f"The cost of {cause}: mean scores on the"
            f" {labels.count(whole['problems'].max(), 'problem')} with such a twin, and their"
            " difference with its 95% interval."
        )
        shown = shown.loc[[name for name in planted.board.index if name in shown.index]]
        tables.append(planted.table(caption, shown, "redundancy"))
    return Output(frame, tables)


def failures_table(planted: Standings) -> Output:
    """Return how often each selector failed with each message. Twins count too."""
    failed = planted.rows[planted.rows["status"] != "ok"].fillna({"message": ""})
    counts = failed.groupby(["selector", "status", "message"], sort=False)["twin"]
    frame = counts.agg(runs="size", twins="sum").reset_index()
    if frame.empty:
        return Output(frame, [])
    first = frame.groupby("selector").head(_MESSAGES).set_index("selector")
    shown = pd.DataFrame(
        {
            "Status": first["status"],
            "Problems": first["runs"] - first["twins"],
            "Twins": first["twins"].map(lambda n: str(n or "")),
            "Message": first["message"].map(lambda text: labels.shortened(text, 400)),
        }
    )
    caption = "A problem on which a selector failed counts as 0 in its score."
    if len(first) < len(frame):
        caption += f" These are each selector's first {_MESSAGES} messages, and the CSV has all."
    return Output(frame, [planted.table(caption, without_empty_columns(shown), "failures")])


def _title(facet: str, level: str) -> str:
    if facet == "table":
        return level
    return labels.variant_title(level) if facet == "variant" else labels.capital(level)


TABLES: dict[str, Callable[[Standings], Output]] = {
    "leaderboard": leaderboard_table,
    "grid": grid_table,
    "redundancy": redundancy_table,
    "pairs": Standings.pairs_table,
    "failures": failures_table,
}
