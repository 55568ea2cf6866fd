"""Evaluating one selector on one problem. `benchmark` and the workflow both come through here."""

import math
from typing import Any

import pandas as pd

from featforge._seeds import derive_seed
from featforge.evaluation.runner.chooser import chooser
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Worker
from featforge.evaluation.runner.runs import Failure, Run, failure_of, timed_runs
from featforge.problems.measures import measures_of
from featforge.problems.problem import Problem

Row = dict[str, Any]


def choose(
    entry: Entry, problem: Problem, worker: Worker | None = None, log: str | None = None
) -> list[Run] | Failure:
    """Run a selector on a problem, once for each of its repeats.

    With a `worker` it runs in that process, under its time limit, and prints to the file `log`.
    """
    given = problem.given()
    if entry.role != "baseline":
        given = given._replace(answer=None)
    if entry.role == "user":
        given = given._replace(X_test=None)
    # Planted problems are independent, so another problem is worth more than another repeat.
    repeats = 1 if problem.kind == "planted" else entry.repeats
    seeds = [derive_seed(problem.seed, "repeat", repeat) for repeat in range(repeats)]
    if worker:
        return worker.run(entry, (given, seeds), log)
    try:
        return timed_runs(chooser(entry), given, seeds)
    except (Exception, SystemExit) as error:
        return failure_of(error)


def evaluate(
    entry: Entry, problem: Problem, worker: Worker | None = None, log: str | None = None
) -> Row:
    """Run a selector as `choose` does, and return its tidy row of scores."""
    return tidy_row(entry, problem, choose(entry, problem, worker, log))


def tidy_row(entry: Entry, problem: Problem, answer: list[Run] | Failure) -> Row:
    """Score a selector's answer, as the mean over its repeats."""
    row = {"selector": entry.name, "role": entry.role, **problem.key(), "version": entry.version}
    if isinstance(answer, Failure):
        task = problem.given().task
        measures = {measure.name: math.nan for measure in measures_of(problem.kind, task)}
        # Failing on the hard problems must not raise a selector's mean.
        measures |= {"score": 0.0} if problem.kind == "planted" else {}
        outcome = {"status": answer.status, "message": answer.message, "own_size": False}
        empty = {"n_selected": math.nan, **measures, "seconds": math.nan, "columns": ""}
        return row | outcome | {name: cell for name, cell in empty.items() if name not in row}
    first = answer[0].choice
    own_size = not first.told_k or len(first.columns) != problem.given().k
    runs = [
        {"n_selected": len(choice.columns), **problem.measure(choice), "seconds": seconds}
        for choice, seconds in answer
    ]
    means = runs[0] if len(runs) == 1 else pd.DataFrame(runs).mean().to_dict()
    columns = " ".join(map(str, sorted(first.columns)))
    return row | {"status": "ok", "message": "", "own_size": own_size, **means, "columns": columns}
