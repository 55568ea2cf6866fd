"""Each selector's mean metric on one variant, over the datasets that can share an axis."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.verdicts.statistics import MIN_SEEDS, corrected_t
from featforge.problems.tasks import METRICS
from featforge.reporting import labels
from featforge.reporting.blocks import Chart
from featforge.reporting.labels import Cast
from featforge.reporting.outputs import OVERVIEW
from featforge.reporting.real import context
from featforge.reporting.real.leaderboard import direction
from featforge.reporting.results import Results
from featforge.reporting.standings import Standings


def focus(results: Results) -> tuple[str, list[str]]:
    """Choose the variant and the datasets that open the report.

    That is the commonest variant with created columns. Its datasets are those with the commonest
    metric and, if there are any, with enough seeds for a verdict.
    """
    counts = Counter(variant for name in results.datasets for variant in results.variants(name))
    variant = max(counts, key=lambda v: (v in VARIANTS and VARIANTS[v].creates, counts[v]))
    datasets = [name for name in results.datasets if variant in results.variants(name)]
    enough = [d for d in datasets if results.rows("scores", d)["seed"].nunique() >= MIN_SEEDS]
    metric = Counter(map(results.metric, enough or datasets)).most_common(1)[0][0]
    datasets = [name for name in enough or datasets if results.metric(name) == metric]
    # A metric with no upper bound is in the target's units, which datasets don't share.
    return variant, datasets[:1] if math.isinf(METRICS[metric].bounds[1]) else datasets


def means(results: Results) -> pd.DataFrame:
    """Return a row for each selector, best first and baselines last, with a 95% interval.

    Datasets are independent, so the squares of their intervals' half-widths add up.
    """
    variant, datasets = focus(results)
    bounds = METRICS[results.metric(datasets[0])].bounds
    scores = results["scores"].query("variant == @variant and dataset in @datasets")
    found = []
    for selector, role in Cast.of(results, *datasets).roles.items():
        rows = scores[scores["selector"] == selector]
        done = rows[rows["status"] == "ok"]
        parts = [
            corrected_t(done.loc[done["dataset"] == name, "accuracy"], results.test_ratio(name))
            for name in datasets
        ]
        mean = np.mean([part.mean for part in parts])
        half = math.hypot(*(part.high - part.mean for part in parts)) / len(parts)
        failed = (~rows["status"].isin(["ok", "skipped"])).sum()
        ends = np.clip([mean - half, mean + half], *bounds)
        found.append((selector, role, mean, *ends, done["dataset"].nunique(), failed))
    names = ["selector", "role", "mean", "low", "high", "datasets", "failed"]
    table = pd.DataFrame(found, columns=names).assign(variant=variant)
    loss = -direction(results, datasets[0]) * table["mean"].round(12)
    order = pd.DataFrame({"baseline": table["role"] == "baseline", "loss": loss})
    return table.loc[order.sort_values(list(order)).index].reset_index(drop=True)


def run_chart(results: Results) -> Chart:
    """Return `means` as a chart."""
    (variant, datasets), table = focus(results), means(results)
    rows = table[["role", "mean", "low", "high"]].rename(columns={"mean": "value"})
    rows["title"] = table["selector"].map(Cast.of(results, *datasets).title)
    rows["note"] = [_note(row, len(datasets)) for _, row in table.iterrows()]
    note = "The other datasets have too few seeds, or can't share this axis."
    note = note if len(datasets) < len(results.datasets) else ""
    return _chart(results, rows, datasets, [variant], note, OVERVIEW, "tables/overview")


def benchmark_chart(results: Results, standings: Standings) -> Chart:
    """Return a benchmark's leaderboard as a chart."""
    note = "A failure counts as 0, or as the worst score if that is worse."
    note = note if standings.board["failed"].any() else ""
    shown = standings.chart_rows(), results.datasets, results["scores"]["variant"].unique()
    return _chart(results, *shown, note, "figures/leaderboard", "tables/standings")


def _chart(
    results: Results,
    rows: pd.DataFrame,
    datasets: list[str],
    variants: Iterable[str],
    note: str,
    *stems: str,
) -> Chart:
    metric = METRICS[results.metric(datasets[0])]
    caption = [
        f"Means over {labels.listed(map(results.title, datasets))}, with 95% intervals.",
        note,
        *(context.dataset_note(results, name) for name in datasets),
        context.scored_with(results, *datasets),
        context.constant(results, *datasets),
        labels.BASELINES if "baseline" in set(rows["role"]) else "",
    ]
    on = labels.listed(map(labels.variant_title, variants))
    axis = f"Test {metric.title}{f', {on}' * (on != 'Original')} ({metric.better} is better)"
    return Chart(labels.sentences(caption), rows, axis, limits(rows, metric.bounds), 3, *stems)


def _note(row: pd.Series, datasets: int) -> str:
    if row["failed"]:
        return f"{row['failed']} failed"
    if row["datasets"] < datasets:
        return f"on {row['datasets']} of {datasets}" if row["datasets"] else "skipped"
    return ""


def limits(rows: pd.DataFrame, bounds: tuple[float, float]) -> tuple[float, float]:
    """Return the ends of an axis that holds a chart's rows."""
    values = rows[["value", "low", "high"]].stack().dropna()
    if values.empty:
        return 0.0, 1.0
    spare = 0.05 * (values.max() - values.min()) or 0.05
    return max(values.min() - spare, bounds[0]), min(values.max() + spare, bounds[1])
