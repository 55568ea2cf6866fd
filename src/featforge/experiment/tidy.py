"""The workflow's tidy files for real labels, from one seed's selections."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from featforge.evaluation.entries import Entry
from featforge.evaluation.scoring import Row, evaluate
from featforge.evaluation.selecting import Selection
from featforge.problems.measures import measures_of
from featforge.problems.splits.problem import SplitProblem
from featforge.problems.tasks import TASKS
from featforge.selection.catalogue import BUILT_IN

_KEYS = ["variant", "seed", "selector"]


class Tidy(NamedTuple):
    """Tables that are each keyed by variant, seed and selector."""

    scores: pd.DataFrame
    repeats: pd.DataFrame
    curves: pd.DataFrame
    selections: pd.DataFrame


def tidy(entry: Entry, selections: Mapping[SplitProblem, Selection]) -> Tidy:
    """Score a selector's selections on the variants of one split, the original first."""
    problems = list(selections)
    scores, repeats, curves, chosen = [], [], [], []
    scored = evaluate(entry, problems, lambda _, problem: selections[problem])
    for problem, (*_, row, runs) in zip(problems, scored, strict=True):
        key = {name: row[name] for name in _KEYS}
        scores.append(row | {"repeats": len(runs)})
        repeats += [key | {"repeat": repeat} | run for repeat, run in enumerate(runs)]
        curves += [key | point for point in _curves(entry, problem, selections[problem])]
        for repeat, run in enumerate(selections[problem]["repeats"]):
            for place in sorted(map(problem.truth.places.__getitem__, run["columns"])):
                column = problem.truth.columns[place]
                chosen.append(
                    key | {"repeat": repeat, "column": column.name, "group": column.group}
                )
    # Readers may go by position, so the measures after `converged` come after `seconds`.
    measures = [measure.name for measure in measures_of("real", problems[0].task)]
    split = measures.index("converged") + 1
    first, later = measures[:split], measures[split:]
    return Tidy(
        pd.DataFrame(
            scores, columns=[*_KEYS, "status", "message", *first, "repeats", "seconds", *later]
        ),
        pd.DataFrame(repeats, columns=[*_KEYS, "repeat", *first, "seconds", *later]),
        pd.DataFrame(curves, columns=[*_KEYS, "classifier", "n", "accuracy"]),
        pd.DataFrame(chosen, columns=[*_KEYS, "repeat", "column", "group"]),
    )


def _curves(entry: Entry, problem: SplitProblem, selection: Selection) -> Iterator[Row]:
    rankings = [run["ranking"] for run in selection["repeats"]]
    if not rankings or not all(rankings):
        return
    places, task = problem.truth.places, TASKS[problem.task]
    orders = [[places[name] for name in ranking[: problem.max_features]] for ranking in rankings]
    longest = max(map(len, orders))
    models = BUILT_IN[entry.target].curves if entry.target in BUILT_IN else [task.default_model]
    for model in (model for model in models if model in task.models):
        curves = [problem.performance.curve(model, order) for order in orders]
        # Where one repeat's order stops short, its top n are all that it has.
        curves = [curve + curve[-1:] * (longest - len(curve)) for curve in curves]
        for n, value in enumerate(np.mean(curves, axis=0), start=1):
            yield {"classifier": model, "n": n, "accuracy": value}
