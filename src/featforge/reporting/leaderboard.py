"""The leaderboard, the tests behind its verdicts, and the mean ranks, as tidy tables."""

import math
from collections.abc import Iterator

import pandas as pd

from featforge.evaluation.verdicts import splits as verdict
from featforge.evaluation.verdicts.ranks import group_stability, mean_ranks
from featforge.reporting import labels
from featforge.reporting.results import Results

_KEYS = ["dataset", "variant", "selector"]
_MEANS = [
    *("accuracy_change", "n_selected", "size_change", "surplus", "surplus_random"),
    *("recovery", "recovery_random", "created_share", "created_share_random"),
    *("converged", "seconds"),
]
_PER_MEASURE = {
    "mean": "",
    "low": "_low",
    "high": "_high",
    "verdict": "_verdict",
    "pairs": "_pairs",
    "p_adjusted": "_p_adjusted",
    "beats_chance": "_beats_chance",
}


def verdict_table(results: Results) -> pd.DataFrame:
    """Return every comparison with the reference, by dataset, variant, measure and selector."""
    parts = [
        verdict.verdicts(
            scores, results.settings(dataset)["reference"], results.test_ratio(dataset)
        ).assign(dataset=dataset, variant=variant)
        for dataset, variant, scores in _cases(results)
    ]
    columns = ["dataset", "variant", *verdict.COLUMNS]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


def leaderboard(results: Results, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Return a row per dataset, variant and selector, the most accurate selector first."""
    rows = [row for case in _cases(results) for row in _standing(results, *case)]
    table = pd.DataFrame(rows, columns=[*_KEYS, "reference", "status", "seeds", "failed"])
    for measure in verdict.MEASURES:
        part = verdicts[verdicts["measure"] == measure].set_index(_KEYS)[list(_PER_MEASURE)]
        part.columns = [measure + suffix for suffix in _PER_MEASURE.values()]
        table = table.join(part, on=_KEYS)
    table = table.join(pd.DataFrame(rows, columns=[*_MEANS, "stability"], dtype=float))
    # With few seeds a t interval reaches past what the metric can be.
    floors = [
        -(results.settings(name)["metric"] == "matthews_corrcoef") for name in table["dataset"]
    ]
    table["accuracy_low"] = table["accuracy_low"].clip(lower=floors)
    table["accuracy_high"] = table["accuracy_high"].clip(upper=1)
    case = table.groupby(["dataset", "variant"], sort=False).ngroup()
    order = pd.DataFrame({"case": case, "loss": -table["accuracy"].astype(float).round(12)})
    table = table.loc[order.sort_values(["case", "loss"]).index]
    return table.drop(columns="accuracy_beats_chance").reset_index(drop=True)


def rank_table(results: Results) -> pd.DataFrame:
    """Return each selector's mean rank across datasets, by variant and measure."""
    scores = results["scores"]
    ratios = {dataset: results.test_ratio(dataset) for dataset in results.datasets}
    variants = dict.fromkeys(variant for _, variant, _ in _cases(results))
    rows = [
        (variant, measure, *row)
        for variant in variants
        for measure in verdict.MEASURES
        for row in mean_ranks(scores[scores["variant"] == variant], measure, ratios).to_numpy()
    ]
    return pd.DataFrame(rows, columns=["variant", "measure", "selector", "mean_rank", "datasets"])


def _cases(results: Results) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for dataset in results.datasets:
        scores = results.rows("scores", dataset)
        for variant in results.variants(dataset):
            yield dataset, variant, scores[scores["variant"] == variant]


def _standing(
    results: Results, dataset: str, variant: str, scores: pd.DataFrame
) -> Iterator[dict[str, object]]:
    columns = results.rows("columns", dataset)
    n_groups = columns.loc[columns["variant"] == variant, "group"].nunique()
    selections = results.rows("selections", dataset)
    selections = selections[selections["variant"] == variant]
    chosen = dict(list(selections.groupby("selector")))
    skipped = labels.skipped(results, dataset)
    for selector in results.selectors(dataset):
        rows = scores[scores["selector"] == selector]
        done = rows[rows["status"] == "ok"]
        failed = int((~rows["status"].isin(["ok", "skipped"])).sum())
        absent = "failed" if failed else "skipped" if selector in skipped else "no result"
        stability = math.nan
        if selector in chosen:
            stability = group_stability(chosen[selector], done["seed"], n_groups)
        yield {
            "dataset": dataset,
            "variant": variant,
            "selector": selector,
            "reference": results.settings(dataset)["reference"],
            "status": "ok" if len(done) else absent,
            "seeds": len(done),
            "failed": failed,
            "stability": stability,
            **done[_MEANS].mean(),
        }
