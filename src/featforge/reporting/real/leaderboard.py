"""The leaderboard and the tests behind its verdicts, as tidy tables."""

import math
from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from featforge.evaluation.verdicts import splits
from featforge.evaluation.verdicts.ranks import group_stability
from featforge.problems.measures import measures_of
from featforge.problems.tasks import METRICS
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results

_KEYS = ["dataset", "variant", "selector"]
_PER_MEASURE = {
    "mean": "",
    "low": "_low",
    "high": "_high",
    "verdict": "_verdict",
    "pairs": "_pairs",
    "p_adjusted": "_p_adjusted",
    "beats_chance": "_beats_chance",
}


class Judged:
    """A run's results, with the verdicts and the leaderboard that several tables share."""

    def __init__(self, results: Results) -> None:
        self.results = results

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Every comparison with the reference, by dataset, variant, measure and selector."""
        results = self.results
        parts = [
            splits.verdicts(
                scores,
                results.reference(dataset),
                results.test_ratio(dataset),
                results.metric(dataset),
            ).assign(dataset=dataset, variant=variant)
            for dataset, variant, scores in self._cases()
        ]
        columns = ["dataset", "variant", *splits.COLUMNS]
        return pd.concat(parts or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]

    @cached_property
    def board(self) -> pd.DataFrame:
        """A row per dataset, variant and selector: the best first, and the baselines last."""
        judged = list(splits.judged())
        means = [m.name for m in measures_of("real") if m.name not in judged] + ["seconds"]
        rows = [row for case in self._cases() for row in self._standing(*case, means)]
        table = pd.DataFrame(rows, columns=[*_KEYS, "reference", "status", "seeds", "failed"])
        for measure in judged:
            part = self.verdicts[self.verdicts["measure"] == measure].set_index(_KEYS)
            named = {name: measure + suffix for name, suffix in _PER_MEASURE.items()}
            if measure not in splits.OVER_CHANCE:
                del named["beats_chance"]
            table = table.join(part[list(named)].rename(columns=named), on=_KEYS)
        table = table.join(pd.DataFrame(rows, columns=[*means, "stability"], dtype=float))
        table["role"] = [row["role"] for row in rows]
        signs = [direction(self.results, dataset) for dataset in table["dataset"]]
        order = pd.DataFrame(
            {
                "case": table.groupby(["dataset", "variant"], sort=False).ngroup(),
                "baseline": table["role"] == "baseline",
                "loss": -table["accuracy"].astype(float).round(12) * signs,
            }
        )
        return table.loc[order.sort_values(list(order)).index].reset_index(drop=True)

    def _cases(self) -> Iterator[tuple[str, str, pd.DataFrame]]:
        for dataset in self.results.datasets:
            scores = self.results.rows("scores", dataset)
            for variant in self.results.variants(dataset):
                yield dataset, variant, scores[scores["variant"] == variant]

    def _standing(
        self, dataset: str, variant: str, scores: pd.DataFrame, means: list[str]
    ) -> Iterator[dict[str, object]]:
        results = self.results
        columns = results.rows("columns", dataset)
        n_groups = columns.loc[columns["variant"] == variant, "group"].nunique()
        selections = results.rows("selections", dataset)
        chosen = dict(list(selections[selections["variant"] == variant].groupby("selector")))
        skipped = context.skipped(results, dataset)
        for selector, role in Cast.of(results, dataset).roles.items():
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
                "role": role,
                "reference": results.reference(dataset),
                "status": "ok" if len(done) else absent,
                "seeds": len(done),
                "failed": failed,
                "stability": stability,
                **done[means].mean(),
            }


def direction(results: Results, dataset: str) -> int:
    """Return 1 if a higher value of a dataset's metric is better, and -1 if a lower one is."""
    return 1 if METRICS[results.metric(dataset)].better == "higher" else -1
