"""A benchmark whose selectors were told k: the metric against k, and how stable each choice is."""

import pandas as pd

from featforge.evaluation.verdicts import real
from featforge.problems.tasks import METRICS
from featforge.reporting import labels
from featforge.reporting.formats import Output, heat
from featforge.reporting.standings import Standings
from featforge.reporting.trends import Trend

_SPLIT = ["dataset", "variant", "seed", "selector"]


def sizes(rows: pd.DataFrame) -> list[float]:
    """Return each k that was asked for."""
    return sorted(rows["k"].dropna().unique()) if "k" in rows else []


def metric_axis(rows: pd.DataFrame) -> str:
    """Return the label of an axis that holds the metric."""
    return f"Test {METRICS[rows['metric'].iloc[0]].title}"


def over_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each split, with the means over k. A failure at any k is the split's."""
    splits = rows.groupby(_SPLIT, sort=False)
    means = splits[list(rows.select_dtypes("float").columns.difference(_SPLIT))].transform("mean")
    failed_first = rows.sort_values("status", key=lambda status: status == "ok", kind="stable")
    return failed_first.assign(**means).drop_duplicates(_SPLIT).sort_index()


def size_trends(standings: Standings) -> list[Trend]:
    """Return a trend for each table and variant."""
    curves = real.curves(standings.rows)
    several, axis = curves["variant"].nunique() > 1, metric_axis(standings.rows)
    return [
        Trend(
            "k",
            dataset + several * f", {labels.variant_title(variant)}",
            own.drop(columns=["dataset", "variant"]).rename(columns={"k": "x"}),
            "Columns asked for, k",
            axis,
        )
        for (dataset, variant), own in curves.dropna(subset="k").groupby(
            ["dataset", "variant"], sort=False
        )
    ]


def pooled_trend(rows: pd.DataFrame) -> Trend | None:
    """Return the mean over the tables at each k that they all have, if those are several."""
    points = {
        k: real.leaderboard(own)[["score", "low", "high"]]
        for k, own in (rows.groupby("k") if sizes(rows) else ())
        if own["dataset"].nunique() == rows["dataset"].nunique()
    }
    if len(points) < 2:
        return None
    pooled = pd.concat(points, names=["x"]).reset_index()
    return Trend("k", "", pooled, "Columns asked for, k", metric_axis(rows))


def stability_table(standings: Standings) -> Output:
    """Return each selector's stability on each table, as a mean over k."""
    curves = real.curves(standings.rows).dropna(subset="stability")
    found = curves[["dataset", "selector", "k", "stability"]]
    if found.empty:
        return Output(found, [])
    shown = found.pivot_table("stability", "selector", "dataset", sort=False)
    shown = shown.loc[[name for name in standings.board.index if name in shown.index]]
    caption = (
        "Nogueira's stability: 1 if every split gives the same columns, and about 0 for random"
        f" ones.{' A cell is the mean over k.' * (len(sizes(found)) > 1)}"
    )
    shades = shown.clip(lower=0).map(heat)
    return Output(found, [standings.table(caption, shown, "stability", shades)])
