"""From selectors and problems to tidy rows, for `benchmark`, the commands and the workflow."""

import math
import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from featforge._cache import Cache, digest
from featforge._errors import InputError
from featforge.evaluation.entries import Entry
from featforge.evaluation.selecting import Selection, select
from featforge.problems.frozen import track_measures
from featforge.problems.measures import measures_of
from featforge.problems.problem import Problem
from featforge.problems.splits.problem import ORIGINAL, Before
from featforge.selection.contract import Choice

Row = dict[str, Any]


class Scored(NamedTuple):
    """A selection, its row with the means over its repeats, and each repeat's measures."""

    problem: Problem
    selection: Selection
    row: Row
    repeats: list[dict[str, float]]


def evaluate(
    entry: Entry,
    problems: Sequence[Problem],
    choose: Callable[[Entry, Any], Selection] = select,
    cache: Cache | None = None,
) -> list[Scored]:
    """Select and score. With real labels the problems are one split's, and the original is first.

    `choose` is `select`, or a function that gives it a worker and a cache.
    """
    scored: list[Scored] = []
    before: list[Before] = []
    for problem in problems:
        selection = choose(entry, problem)
        if problem.kind == "real" and problem.key()["variant"] == ORIGINAL:
            alone = score(entry, problem, selection, cache).repeats
            pairs = zip(selection["repeats"], alone, strict=True)
            before = [Before(run["columns"], measures["score"]) for run, measures in pairs]
        scored.append(score(entry, problem, selection, cache, before))
    return scored


def score(
    entry: Entry,
    problem: Problem,
    selection: Selection,
    cache: Cache | None = None,
    before: Sequence[Before] = (),
) -> Scored:
    """Measure a selection.

    With a `cache`, the measures are kept under the scorer's version. `before` is what the selector
    did on the original table in each repeat, which some measures of real labels compare with.
    """
    key, runs = problem.key(), selection["repeats"]
    choices = [choice_of(problem, run) for run in runs]

    def measure() -> list[dict[str, float]]:
        return [problem.measure(c, *before[n : n + 1]) for n, c in enumerate(choices)]

    causes = [problem.scorer, choices, before] if cache else None
    measured = (
        cache.fetch(f"scores/{problem.id}/{digest(causes)}.json", measure) if cache else measure()
    )
    repeats = [
        {"n_selected": len(choice.columns), **measures, "seconds": run["seconds"]}
        for run, choice, measures in zip(runs, choices, measured, strict=True)
    ]
    row: Row = {"selector": entry.name, "role": entry.role, **key, **entry.cells}
    row |= {"version": entry.version, "status": selection["status"]}
    row |= {"message": selection["message"], "own_size": False}
    if not runs:
        return Scored(problem, selection, row | _of_failure(problem) | key, [])
    first = choices[0]
    row["own_size"] = not first.told_k or len(first.columns) != key.get("k")
    if len(repeats) == 1:
        row |= repeats[0]
    else:
        frame = pd.DataFrame(repeats, dtype=float)
        row |= frame.mean().to_dict()
        row |= {"spread": frame["score"].std()} if problem.kind != "real" else {}
    # A suite's or a planted problem's columns have no names of their own.
    shown = first.columns if problem.kind != "real" else sorted(runs[0]["columns"])
    return Scored(problem, selection, row | {"columns": shlex.join(map(str, shown))}, repeats)


def choice_of(problem: Problem, run: dict[str, Any]) -> Choice:
    """Return one repeat of a selection as positions in the problem, without its ranking."""
    places = {name: place for place, name in enumerate(problem.names)}
    if unknown := set(run["columns"]) - places.keys():
        raise InputError(f"a stored selection names {min(unknown)!r}, which the table lacks")
    columns = sorted(places[name] for name in run["columns"])
    return Choice(columns, None, run["converged"], run["predictions"], told_k=run["told_k"])


def _of_failure(problem: Problem) -> Row:
    key = problem.key()
    real = problem.kind == "real"
    measures = (
        measures_of("real", key["task"]) if real else track_measures(key["suite"], key["track"])
    )
    empty = dict.fromkeys(["n_selected", "score", *(m.name for m in measures), "seconds"], math.nan)
    # Failing on the hard problems must not raise a selector's mean. With real labels, the verdicts
    # see to that, as the worst score depends on the metric.
    known = {} if real else {"score": 0.0}
    return empty | known | {"n_columns": len(problem.names), "columns": ""}
