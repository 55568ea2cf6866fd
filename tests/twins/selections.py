"""Selecting and scoring on the variants of one split, as a job of the workflow does."""

import os
from collections import namedtuple
from pathlib import Path

import pandas as pd

from featforge.evaluation import selecting
from featforge.evaluation.entries import Entry
from featforge.evaluation.scoring import evaluate
from featforge.experiment.tidy import tidy
from featforge.problems.splits.problem import SplitProblem

Tidy = namedtuple("Tidy", "scores repeats curves selections")


def select(entry, tables, y, seed, *, log=os.devnull, worker=None, **protocol):
    (log := Path(log).absolute()).parent.mkdir(parents=True, exist_ok=True)
    found = {}
    for name, table in tables.items():
        problem = SplitProblem(table, y, seed, variant=name, **protocol)
        found[name] = selecting.select(entry, problem, worker=worker, log=str(log))
        for run in found[name]["repeats"]:  # in the table's order, as the tidy files have them
            run["columns"].sort(key=problem.truth.places.__getitem__)
    return found


def score(records, tables, y, seed, **protocol):
    def chosen(entry, problem):
        return records[entry.name][problem.variant]

    problems = {n: SplitProblem(t, y, seed, variant=n, **protocol) for n, t in tables.items()}
    each = [
        tidy(entry, evaluate(entry, [problems[name] for name in records[entry.name]], chosen))
        for entry in (Entry(selector, selector) for selector in records)
    ]
    return Tidy(*(pd.concat([one[n] for one in each], ignore_index=True) for n in Tidy._fields))
