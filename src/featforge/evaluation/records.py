"""Running a selector on each variant of a dataset, and recording what it chose."""

import os
import signal
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from featforge.evaluation.evaluate import choose
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Worker
from featforge.evaluation.runner.runs import Failure, Run
from featforge.problems.splits.problem import SplitProblem
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import TASKS
from featforge.selection.catalogue import BUILT_IN

FORMAT = 1

Record = dict[str, Any]


def select(
    entry: Entry,
    variants: Mapping[str, VariantTable],
    y: ArrayLike,
    seed: int,
    *,
    log: str | os.PathLike[str] | None = None,
    worker: Worker | None = None,
    **protocol: Any,
) -> dict[str, Record]:
    """Run a selector on the training rows of each variant.

    Parameters
    ----------
    entry : Entry
    variants : mapping of name to VariantTable
    y : array-like
        The target.
    seed : int
        Decides the split, the order of the columns, the inner folds and each repeat's seed.
    log : path, optional
        The selector's output and tracebacks are appended here; by default, to standard error.
    worker : Worker, optional
        The process to run it in, which a time limit needs. By default it runs in this one.
    **protocol
        A `SplitProblem`'s `task`, `max_features` and `split`.

    Returns
    -------
    dict
        A record for each variant, fit for JSON. A selector that raises, crashes or passes its
        time limit gives a record with that status.
    """
    if log is not None:
        log = os.path.abspath(log)
        Path(log).parent.mkdir(parents=True, exist_ok=True)
    records = {}
    for name, table in variants.items():
        problem = SplitProblem(table, y, seed, variant=name, **protocol)
        answer = choose(entry, problem, worker, log)
        if isinstance(answer, Failure):
            records[name] = unfinished(*answer)
            with open(log, "a", encoding="utf-8") if log else nullcontext(sys.stderr) as stream:
                print(f"{entry.name} on {name}: {answer.message}", file=stream)
        else:
            records[name] = _finished(entry, answer, problem)
    return records


def unfinished(status: str, message: str, signal: int | None = None) -> Record:
    """Return the record of a selector that chose nothing because it failed or was skipped."""
    return {
        "format": FORMAT,
        "status": status,
        "message": message,
        "signal": signal,
        "seconds": None,
        "curves": [],
        "repeats": [],
    }


def was_killed(record: Record) -> bool:
    """Say whether memory or a scheduler ended the selector, so that another try could work."""
    kills = (signal.SIGKILL, signal.SIGTERM, signal.SIGXCPU)
    return record["signal"] in kills or record["message"].startswith("MemoryError")


def _finished(entry: Entry, runs: list[Run], problem: SplitProblem) -> Record:
    names, places = problem.names, problem.truth.places
    repeats = [
        {
            "columns": sorted({names[place] for place in choice.columns}, key=places.__getitem__),
            "ranking": [names[place] for place in choice.ranking or ()] or None,
            "converged": choice.converged,
            "seconds": seconds,
            "predictions": choice.predictions,
        }
        | ({"read_from": choice.read_from} if choice.read_from else {})
        for choice, seconds in runs
    ]
    task = TASKS[problem.task]
    models = BUILT_IN[entry.target].curves if entry.target in BUILT_IN else [task.default_model]
    ordered = all(run.choice.ranking for run in runs)
    return unfinished("ok", "") | {
        "seconds": sum(run.seconds for run in runs),
        "curves": [model for model in models if ordered and model in task.models],
        "repeats": repeats,
    }
