"""The workflow's tidy files for real labels, from one seed's problems and scores."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from featforge.evaluation.entries import Entry
from featforge.evaluation.scoring import Row, Scored
from featforge.evaluation.selecting import Selection
from featforge.problems.measures import measures_of
from featforge.problems.splits.problem import SplitProblem
from featforge.problems.splits.sequence import Source
from featforge.problems.tasks import TASKS
from featforge.selection.catalogue import BUILT_IN

_KEYS = ["variant", "seed", "selector"]
EXAMPLE_ROWS = 300


def tidy(entry: Entry, scored: Sequence[Scored]) -> dict[str, pd.DataFrame]:
    """Lay out a selector's scores on the variants of one split, by the name of each file."""
    scores, repeats, curves, chosen = [], [], [], []
    for problem, selection, row, runs in scored:
        assert isinstance(problem, SplitProblem)
        key = {name: row[name] for name in _KEYS}
        scores.append(row | {"repeats": len(runs)})
        repeats += [key | {"repeat": repeat} | run for repeat, run in enumerate(runs)]
        curves += [key | point for point in _curves(entry, problem, selection)]
        for repeat, run in enumerate(selection["repeats"]):
            for place in sorted(map(problem.truth.places.__getitem__, run["columns"])):
                column = problem.truth.columns[place]
                chosen.append(
                    key | {"repeat": repeat, "column": column.name, "group": column.group}
                )
    # Readers may go by position, so the measures after `converged` come after `seconds`.
    measures = [measure.name for measure in measures_of("real", row["task"])]
    split = measures.index("converged") + 1
    first, later = measures[:split], measures[split:]
    averaged = [*_KEYS, "status", "message", *first, "repeats", "seconds", *later]
    return {
        "scores": pd.DataFrame(scores, columns=averaged),
        "repeats": pd.DataFrame(repeats, columns=[*_KEYS, "repeat", *first, "seconds", *later]),
        "curves": pd.DataFrame(curves, columns=[*_KEYS, "classifier", "n", "accuracy"]),
        "selections": pd.DataFrame(chosen, columns=[*_KEYS, "repeat", "column", "group"]),
    }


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


def describe(
    problems: Sequence[SplitProblem], source: Source, examples: bool
) -> dict[str, pd.DataFrame]:
    """Return one seed's rows of columns.csv and splits.csv, and if asked, of examples.csv."""
    seed = problems[0].seed
    test = set(source.split(seed)[1].tolist())
    # The file may have more rows, which have no target.
    parts = [
        (seed, row, "test" if n in test else "train") for n, row in enumerate(source.table.rows)
    ]
    columns = [
        {"variant": problem.variant, "seed": seed, "column": column.name}
        | {"kind": column.kind, "group": column.group}
        | {"reads": json.dumps(list(column.reads), ensure_ascii=False), "formula": column.formula}
        | {"missing": problem.truth.missing[column.name]}
        for problem in problems
        for column in problem.truth.columns
    ]
    frames = {
        "columns": pd.DataFrame(columns),
        "splits": pd.DataFrame(parts, columns=["seed", "row", "part"]),
    }
    if examples:
        values = [row for problem in problems for row in _examples(problem)]
        header = ["variant", "seed", "column", "row", "value"]
        frames["examples"] = pd.DataFrame(values, columns=header)
    return frames


def _examples(problem: SplitProblem) -> Iterator[tuple[Any, ...]]:
    """Yield values of a variant's first group. Tables are often sorted, so the rows are spread."""
    table, recipe = problem.truth.table, problem.truth.recipe
    group = next(iter(recipe.groups), None) if recipe else None
    if group and group.created:
        for column in (*group.sources, *(each.name for each in group.created)):
            for row in range(0, len(table), -(-len(table) // EXAMPLE_ROWS)):
                yield problem.variant, problem.seed, column, row, table[column].iloc[row]
