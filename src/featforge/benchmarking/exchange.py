"""Problems out and selections in, as CSV, for selectors that aren't written in Python.

Columns go by name, since R and Julia count positions from 1 and Python from 0.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from tqdm.auto import tqdm

from featforge._errors import InputError
from featforge._files import write_text
from featforge.benchmarking.result import BenchmarkResult
from featforge.benchmarking.run import gather, rivals, with_progress
from featforge.data.csv_text import plain_csv
from featforge.data.sheet import find_column
from featforge.data.tables import naming_file, read_sheet
from featforge.evaluation.evaluate import Row, evaluate, tidy_row
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.runs import Failure, Run
from featforge.problems.frozen import place_of
from featforge.problems.frozen.suite import suite
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.planting.sequence import PlantedProblems
from featforge.selection.contract import Choice


def export_problems(problems: PlantedProblems, folder: Path) -> int:
    """Write a file for each problem, and a list of them. Return how many there are."""
    listed = []
    for problem in tqdm(_without_twins(problems), "Writing", unit="problem"):
        table = pd.DataFrame(problem.X).rename(columns=lambda position: f"x{position + 1}")
        file = f"{problem.name}.csv"
        write_text(folder / file, plain_csv(table.assign(y=problem.y)))
        listed.append({"problem": problem.name, "file": file, "task": problem.task, "k": problem.k})
    write_text(folder / "problems.csv", plain_csv(pd.DataFrame(listed)))
    return len(listed)


def score_selections(path: Path, name: str, *, quick: bool = False) -> BenchmarkResult:
    """Place a file's selections on the track that its problems' names belong to."""
    with naming_file(path):
        problems, chosen = _read(path, quick)
    entry = Entry(name, "")
    stored, baselines = rivals([entry], problems)

    def rows(problem: PlantedProblem) -> list[Row]:
        answer: list[Run] | Failure = Failure("error", "the file has no selection for it")
        if problem.name in chosen:
            answer = [Run(Choice(sorted(chosen[problem.name]), told_k=True), math.nan)]
        return [tidy_row(entry, problem, answer), *(evaluate(b, problem) for b in baselines)]

    return gather(with_progress(map(rows, problems), len(problems)), stored)


def _without_twins(problems: Sequence[PlantedProblem]) -> PlantedProblems:
    """A twin would show which of its problem's columns are sources."""
    return PlantedProblems(problem for problem in problems if not problem.twin)


def _read(path: Path, quick: bool) -> tuple[PlantedProblems, dict[str, set[int]]]:
    sheet = read_sheet(path)
    cells = dict(zip(sheet.names, sheet.columns, strict=True))
    singular = any(name.strip().lower() == "column" for name in sheet.names)
    headings = ("problem", "column" if singular else "columns")
    listed, columns = (cells[find_column(sheet.names, name, "column")] for name in headings)
    names = [str(name).strip().lower().removesuffix(".csv") for name in listed]
    if not (place := place_of(names[0])).suite:
        raise InputError(f"{sheet.unit} {sheet.places[0]}: the suite has no problem {names[0]!r}")
    problems = _without_twins(suite(place.suite, place.track, draw=place.draw, quick=quick))
    widths = {problem.name: problem.key()["n_columns"] for problem in problems}
    chosen: dict[str, set[int]] = {}
    for line, name, cell in zip(sheet.places, names, columns, strict=True):
        where = f"{sheet.unit} {line}"
        if name not in widths:
            among = "the quick problems" if quick else "the problems"
            raise InputError(f"{where}: {name!r} is not among {among} of the first row's track")
        chosen.setdefault(name, set())
        for word in re.findall(r"[^\s,;|]+", str(cell)):
            found = re.fullmatch(r"[xX](\d{1,6})", word)
            if not found or not 1 <= int(found[1]) <= widths[name]:
                raise InputError(
                    f"{where}: {word!r} is not among x1 to x{widths[name]}, the columns of {name}. "
                    "Give names, since a bare number could count from 0 or from 1"
                )
            chosen[name].add(int(found[1]) - 1)
    return problems, chosen
