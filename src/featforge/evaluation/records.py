"""Running a selector on each variant of a dataset, and recording what it chose."""

import os
import signal
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from featforge._seeds import derive_seed
from featforge.evaluation.registry import CLASSIFIERS
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Failure, Worker
from featforge.problems.splits.protocol import Split, column_order, inner_folds, prepare, split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Choice, Given

FORMAT = 1

Record = dict[str, Any]


def select(
    entry: Entry,
    variants: Mapping[str, VariantTable],
    y: ArrayLike,
    seed: int,
    *,
    log: str | os.PathLike[str] | None = None,
    split: Split | None = None,
    worker: Worker | None = None,
) -> dict[str, Record]:
    """Run a selector on the training rows of each variant, in a process of its own.

    Parameters
    ----------
    entry : Entry
    variants : mapping of name to VariantTable
    y : array-like
        The class of each row.
    seed : int
        Decides the split, the order of the columns, the inner folds and each repeat's seed.
    log : path, optional
        The selector's output and tracebacks are appended here; by default, to standard error.
    split : pair of arrays, optional
        Training and test rows, in place of the seed's.
    worker : Worker, optional
        A process to share with other calls. By default the call has its own.

    Returns
    -------
    dict
        A record for each variant, fit for JSON. A selector that raises, crashes or passes its
        time limit gives a record with that status.
    """
    split = split or split_rows(y, seed)
    seeds = [derive_seed(seed, "repeat", repeat) for repeat in range(entry.repeats)]
    if log is not None:
        log = os.path.abspath(log)
        Path(log).parent.mkdir(parents=True, exist_ok=True)
    records = {}
    with nullcontext(worker) if worker else Worker() as process:
        for name, variant in variants.items():
            task, names = _task(variant, y, seed, split)
            answer = process.run(entry, (task, seeds), log)
            if isinstance(answer, Failure):
                records[name] = unfinished(*answer)
                with open(log, "a", encoding="utf-8") if log else nullcontext(sys.stderr) as stream:
                    print(f"{entry.name} on {name}: {answer.message}", file=stream)
            else:
                records[name] = _finished(entry, answer, names, variant)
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


def _task(variant: VariantTable, y: ArrayLike, seed: int, split: Split) -> tuple[Given, list[str]]:
    """Return what the selector sees, and the names of the columns in that order."""
    data = prepare(variant.table, y, split)
    order = column_order(len(variant.columns), seed)
    columns = [variant.columns[place] for place in order]
    task = Given(
        X=np.ascontiguousarray(data.X_train[:, order]),
        y=data.y_train,
        folds=inner_folds(data.y_train, seed),
        X_test=data.X_test[:, order],
        answer=[place for place, column in enumerate(columns) if column.kind != "created"],
    )
    return task, [column.name for column in columns]


def _finished(entry: Entry, answer: Any, names: list[str], variant: VariantTable) -> Record:
    def describe(choice: Choice, seconds: float) -> dict[str, Any]:
        chosen = {names[place] for place in choice.columns}
        return {
            "columns": [column.name for column in variant.columns if column.name in chosen],
            "ranking": choice.ranking and [names[place] for place in choice.ranking],
            "converged": choice.converged,
            "seconds": seconds,
            "predictions": choice.predictions,
        }

    repeats = [describe(*run) for run in answer]
    own_ranker = entry.target not in BUILT_IN and all(run["ranking"] for run in repeats)
    return unfinished("ok", "") | {
        "seconds": sum(run["seconds"] for run in repeats),
        "curves": list(CLASSIFIERS) if entry.target == "ranking" else ["knn"] * own_ranker,
        "repeats": repeats,
    }
