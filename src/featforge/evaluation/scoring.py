"""Turning stored selections into tidy rows of scores. Nothing is selected here."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge.evaluation.records import FORMAT, Record
from featforge.problems.splits.performance import Classifier, Performance
from featforge.problems.splits.protocol import Split, prepare, split_rows
from featforge.problems.splits.redundancy import Redundancy
from featforge.problems.splits.truth import VariantTable

ORIGINAL = "original"

_KEYS = ["variant", "seed", "selector"]
_MEASURES = [
    "n_columns",
    "n_selected",
    "accuracy",
    "accuracy_change",
    "size_change",
    "surplus",
    "surplus_random",
    "recovery",
    "recovery_random",
    "created_share",
    "created_share_random",
    "converged",
]

Row = dict[str, Any]


class Scores(NamedTuple):
    """Tidy tables, each keyed by variant, seed and selector."""

    scores: pd.DataFrame
    repeats: pd.DataFrame
    curves: pd.DataFrame
    selections: pd.DataFrame


def score(
    records: Mapping[str, Mapping[str, Record]],
    variants: Mapping[str, VariantTable],
    y: ArrayLike,
    seed: int,
    *,
    classifier: Classifier = "knn",
    metric: str = "accuracy",
    split: Split | None = None,
) -> Scores:
    """Score one seed's selections on its test rows.

    Parameters
    ----------
    records : mapping
        For each selector's name, what `select` returned.
    variants, y, seed, split
        As given to `select`. Recovery and the changes need the variant called "original".
    classifier : str or mapping
        "knn", "naive_bayes", "tree", or ``{"class": ..., "params": ...}``.
    metric : str
        One of `registry.METRICS`. It fills the column `accuracy`.
    """
    split = split or split_rows(y, seed)
    judges = {
        name: _Judge(variant, y, seed, split, classifier, metric)
        for name, variant in variants.items()
    }
    scores, repeats, curves, selections = [], [], [], []
    for selector, by_variant in records.items():
        for record in by_variant.values():
            if record.get("format") != FORMAT:
                raise InputError(f"the selections of {selector} are in an unknown format")
        before = by_variant[ORIGINAL]["repeats"] if ORIGINAL in by_variant else []
        baseline = [(run["columns"], judges[ORIGINAL].accuracy(run)) for run in before]
        for name, record in by_variant.items():
            judge, key = judges[name], {"variant": name, "seed": seed, "selector": selector}
            runs = [
                key | {"repeat": repeat} | judge.measures(run, *baseline[repeat : repeat + 1])
                for repeat, run in enumerate(record["repeats"])
            ]
            means = pd.DataFrame(runs, columns=[*_MEASURES, "seconds"], dtype=float).mean()
            outcome = {"status": record["status"], "message": record["message"]}
            counts = {"n_columns": len(variants[name].columns), "repeats": len(runs)}
            scores.append(key | outcome | means.to_dict() | counts)
            repeats += runs
            curves += [key | point for point in judge.curves(record)]
            selections += [key | chosen for chosen in judge.selections(record)]
    return Scores(
        pd.DataFrame(
            scores, columns=[*_KEYS, "status", "message", *_MEASURES, "repeats", "seconds"]
        ),
        pd.DataFrame(repeats, columns=[*_KEYS, "repeat", *_MEASURES, "seconds"]),
        pd.DataFrame(curves, columns=[*_KEYS, "classifier", "n", "accuracy"]),
        pd.DataFrame(selections, columns=[*_KEYS, "repeat", "column", "group"]),
    )


class _Judge:
    """Scores selections of one variant, which are given by column name."""

    def __init__(
        self,
        variant: VariantTable,
        y: ArrayLike,
        seed: int,
        split: Split,
        classifier: Classifier,
        metric: str,
    ) -> None:
        data = prepare(variant.table, y, split)
        self._columns = variant.columns
        self._places = {column.name: place for place, column in enumerate(variant.columns)}
        self._performance = Performance(data, classifier, metric, seed)
        self._redundancy = Redundancy(variant.columns, data, seed)

    def accuracy(self, run: Row) -> float:
        if run["predictions"] is not None:
            return self._performance.of_predictions(np.array(run["predictions"]))
        return self._performance.of_subset(tuple(sorted(self._find(run["columns"]))))

    def measures(self, run: Row, original: tuple[list[str], float] | None = None) -> Row:
        """Measure one repeat, given that repeat's columns and accuracy on the original."""
        subset, accuracy = tuple(sorted(self._find(run["columns"]))), self.accuracy(run)
        names, accuracy_before = original or ([], np.nan)
        wanted = [self._places[name] for name in names if name in self._places]
        return {
            "n_columns": len(self._columns),
            "n_selected": len(subset),
            "accuracy": accuracy,
            "accuracy_change": accuracy - accuracy_before,
            "size_change": len(subset) - len(names) if original else np.nan,
            **self._redundancy.measures(subset, wanted),
            "converged": np.nan if run["converged"] is None else float(run["converged"]),
            "seconds": run["seconds"],
        }

    def curves(self, record: Record) -> Iterator[Row]:
        for classifier in record["curves"]:
            rankings = [self._find(run["ranking"]) for run in record["repeats"]]
            curves = [self._performance.curve(classifier, ranking) for ranking in rankings]
            for n, accuracy in enumerate(np.mean(curves, axis=0), start=1):
                yield {"classifier": classifier, "n": n, "accuracy": accuracy}

    def selections(self, record: Record) -> Iterator[Row]:
        for repeat, run in enumerate(record["repeats"]):
            for place in self._find(run["columns"]):
                column = self._columns[place]
                yield {"repeat": repeat, "column": column.name, "group": column.group}

    def _find(self, names: list[str]) -> list[int]:
        for name in names:
            if name not in self._places:
                raise InputError(f"a stored selection names {name!r}, which the table lacks")
        return [self._places[name] for name in names]
