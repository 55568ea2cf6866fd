"""Turning stored selections into tidy rows of scores. Nothing is selected here."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge.evaluation.records import FORMAT, Record
from featforge.problems.measures import measures_of
from featforge.problems.measures.prediction import metric
from featforge.problems.splits.problem import ORIGINAL, Before, Outcome, SplitProblem
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import TASKS

_KEYS = ["variant", "seed", "selector"]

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
    task: str = "classification",
    **protocol: Any,
) -> Scores:
    """Score one seed's selections on its test rows.

    Parameters
    ----------
    records : mapping
        For each selector's name, what `select` returned.
    variants, y, seed, task
        As given to `select`. Recovery and the changes need the variant called "original".
    **protocol
        A `SplitProblem`'s `classifier`, `metric`, `max_features` and `split`. The metric fills
        the column `accuracy`.
    """
    problems = {
        name: SplitProblem(table, y, seed, variant=name, task=task, **protocol)
        for name, table in variants.items()
    }
    measures = [measure.name for measure in measures_of("real", task)]
    scores, repeats, curves, selections = [], [], [], []
    for selector, by_variant in records.items():
        if any(record.get("format") != FORMAT for record in by_variant.values()):
            raise InputError(f"the selections of {selector} are in an unknown format")
        originals = by_variant[ORIGINAL]["repeats"] if ORIGINAL in by_variant else []
        before = dict(enumerate(_before(problems[ORIGINAL], run) for run in originals))
        for name, record in by_variant.items():
            problem, key = problems[name], {"variant": name, "seed": seed, "selector": selector}
            runs = [
                key
                | {"repeat": repeat, "seconds": run["seconds"]}
                | problem.measure_outcome(_outcome(problem, run, before.get(repeat)))
                for repeat, run in enumerate(record["repeats"])
            ]
            means = pd.DataFrame(runs, columns=[*measures, "seconds"], dtype=float).mean()
            status = {"status": record["status"], "message": record["message"]}
            counts = {"n_columns": len(problem.truth.columns), "repeats": len(runs)}
            scores.append(key | status | means.to_dict() | counts)
            repeats += runs
            curves += [key | point for point in _curves(problem, record)]
            selections += [key | chosen for chosen in _selections(problem, record)]
    # The first release's columns keep their places, so later measures come after `seconds`.
    released = measures.index("converged") + 1
    first, later = measures[:released], measures[released:]
    return Scores(
        pd.DataFrame(
            scores, columns=[*_KEYS, "status", "message", *first, "repeats", "seconds", *later]
        ),
        pd.DataFrame(repeats, columns=[*_KEYS, "repeat", *first, "seconds", *later]),
        pd.DataFrame(curves, columns=[*_KEYS, "classifier", "n", "accuracy"]),
        pd.DataFrame(selections, columns=[*_KEYS, "repeat", "column", "group"]),
    )


def _outcome(problem: SplitProblem, run: Row, before: Before | None = None) -> Outcome:
    subset = tuple(sorted(_places(problem, run["columns"])))
    return Outcome(subset, run["predictions"], run["converged"], before)


def _before(original: SplitProblem, run: Row) -> Before:
    return Before(run["columns"], metric(original, _outcome(original, run)))


def _curves(problem: SplitProblem, record: Record) -> Iterator[Row]:
    rankings = [run["ranking"] for run in record["repeats"]]
    if not rankings or not all(rankings):
        return
    orders = [_places(problem, ranking[: problem.max_features]) for ranking in rankings]
    longest = max(map(len, orders))
    # The first release stored JMI's order and named no model for its curve.
    for model in record["curves"] or [TASKS[problem.task].default_model]:
        curves = [problem.performance.curve(model, order) for order in orders]
        # Where one repeat's order stops short, its top n are all that it has.
        curves = [curve + curve[-1:] * (longest - len(curve)) for curve in curves]
        for n, value in enumerate(np.mean(curves, axis=0), start=1):
            yield {"classifier": model, "n": n, "accuracy": value}


def _selections(problem: SplitProblem, record: Record) -> Iterator[Row]:
    for repeat, run in enumerate(record["repeats"]):
        for place in _places(problem, run["columns"]):
            column = problem.truth.columns[place]
            yield {"repeat": repeat, "column": column.name, "group": column.group}


def _places(problem: SplitProblem, names: list[str]) -> list[int]:
    for name in names:
        if name not in problem.truth.places:
            raise InputError(f"a stored selection names {name!r}, which the table lacks")
    return [problem.truth.places[name] for name in names]
