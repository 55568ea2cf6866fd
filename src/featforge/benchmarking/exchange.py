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
from featforge.benchmarking.run import rows_of, run
from featforge.data.csv_text import plain_csv
from featforge.data.reading import read_sheet
from featforge.data.sheet import find_column, naming_file
from featforge.evaluation.calling import Run
from featforge.evaluation.entries import Entry
from featforge.evaluation.selecting import Selection, as_selection, select
from featforge.evaluation.worker import Failure
from featforge.problems.designs import suite
from featforge.problems.frozen import place_of
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.problem import Problem
from featforge.selection.contract import Choice

_NAMING = ("selector", "method")
_MISSING = {"na", "<na>", "nan", "null", "none", "missing", "nothing"}
# What R, Julia and Python write around a list: c("x1", "x2"), Symbol[:x1, :x2], character(0).
_WRAPPING = re.compile(r"character\(0\)|[\w{}]*[(\[]|[)\]\"'\\:,;|]")

#: By selector and problem: the chosen positions, or None where the file says NA.
Chosen = dict[tuple[str, str], list[int] | None]


def export_problems(problems: Sequence[PlantedProblem], folder: Path) -> int:
    """Write a file for each problem, and a list of them. Return how many there are."""
    listed = []
    # A twin would show which of its problem's columns are sources.
    for problem in tqdm(problems[: _count(problems)], "Writing", unit="problem"):
        file, table = f"{problem.name}.csv", pd.DataFrame(problem.X, columns=problem.names)
        write_text(folder / file, plain_csv(table.assign(y=problem.y)))
        listed.append({"problem": problem.name, "file": file, "task": problem.task, "k": problem.k})
    write_text(folder / "problems.csv", plain_csv(pd.DataFrame(listed)))
    return len(listed)


def score_selections(path: Path, name: str, *, quick: bool = False) -> BenchmarkResult:
    """Place a file's selections on the track that its problems' names belong to."""
    with naming_file(path):
        rows = _rows(path, name)
        problems = _problems(rows, quick)
        chosen = _chosen(rows, problems)

    def choose(entry: Entry, problem: Problem) -> Selection:
        if entry.target:
            return select(entry, problem)
        if (columns := chosen.get((entry.name, problem.id))) is None:
            return as_selection(problem, Failure("error", "the file has no selection for it"))
        return as_selection(
            problem, [Run(Choice(columns, told_k=problem.given().k is not None), math.nan)]
        )

    entries = [Entry(selector, "") for selector in rows["selector"].unique()]
    return run(entries, problems, lambda who, batches: (rows_of(who, b, choose) for b in batches))


def _count(problems: Sequence[PlantedProblem]) -> int:
    """Count the problems that come before the twins."""
    return sum(not problem.twin for problem in problems)


def _rows(path: Path, name: str) -> pd.DataFrame:
    """Return each row's `selector`, `problem` and `words`, and `where` it is in the file."""
    sheet = read_sheet(path)
    cells = pd.DataFrame(dict(zip(sheet.names, sheet.columns, strict=True))).map(str)
    plain = {heading.strip().lower(): heading for heading in sheet.names}
    wanted = ("problem", "column" if "column" in plain else "columns")
    listed, columns = (cells.pop(find_column(sheet.names, each, "column")) for each in wanted)
    naming = [plain[heading] for heading in _NAMING if heading in plain]
    selectors = cells.pop(naming[0]).str.strip() if naming else pd.Series(name, cells.index)
    rows = pd.DataFrame(
        {
            "selector": selectors if selectors.nunique() > 1 else name,
            "problem": listed.str.strip().str.lower().str.removesuffix(".csv"),
            "words": [_WRAPPING.sub(" ", cell).split() for cell in columns],
            "where": [f"{sheet.unit} {line}" for line in sheet.places],
        }
    )
    sizes, owners = rows["words"].map(len), [rows["selector"], rows["problem"]]
    for heading, values in cells.items():
        # A rank or a weight differs from row to row. This divides each problem's rows into lists.
        lists = sizes.groupby([*owners, values]).sum().groupby(level=[0, 1])
        if ((lists.size() > 1) & (lists.min() > 1)).mean() > 0.5:
            raise InputError(
                f"the column {heading!r} seems to tell several selections apart. Call it "
                "`selector` to score each of them, or delete it to join them"
            )
    return rows


def _problems(rows: pd.DataFrame, quick: bool) -> Sequence[PlantedProblem]:
    """Return the first row's track, or its quick problems if the file has no others."""
    first = rows.iloc[0]
    if not (place := place_of(first["problem"])).suite:
        raise InputError(f"{first['where']}: no suite has a problem {first['problem']!r}")
    problems = suite(place.suite, place.track, draw=place.draw, quick=True)
    if not quick and not rows["problem"].isin([problem.name for problem in problems]).all():
        problems = suite(place.suite, place.track, draw=place.draw)
    problems = problems[: _count(problems)]
    others = rows[~rows["problem"].isin([problem.name for problem in problems])]
    if not others.empty:
        row = others.iloc[0]
        among = "the quick problems" if quick else "the problems"
        raise InputError(
            f"{row['where']}: {row['problem']!r} is not among {among} of the first row's track"
        )
    return problems


def _chosen(rows: pd.DataFrame, problems: Sequence[PlantedProblem]) -> Chosen:
    widths = {problem.name: len(problem.names) for problem in problems}
    chosen: Chosen = {}
    for (selector, name), own in rows.groupby(["selector", "problem"]):
        lists = [
            [_position(w, r.where, name, widths[name]) for w in r.words] for r in own.itertuples()
        ]
        flat = [position for each in lists for position in dict.fromkeys(each)]
        known = [position for position in flat if position is not None]
        if len(lists) > 1 and (len(flat) > len(lists) or len(set(known)) < len(known)):
            raise InputError(
                f"{own['where'].iloc[-1]}: {name} has more than one selection. If they are from "
                "several methods, add a column `selector` that names each"
            )
        chosen[selector, name] = known if len(known) == len(flat) else None
    return chosen


def _position(word: str, where: str, problem: str, width: int) -> int | None:
    if word.lower() in _MISSING:
        return None
    found = re.fullmatch(r"[xX](\d{1,6})", word)
    if not found or not 1 <= int(found[1]) <= width:
        hint = ". Give names, since a bare number could count from 0 or from 1"
        bare = hint if word.isdigit() else ""
        raise InputError(
            f"{where}: {word!r} is not among x1 to x{width}, the columns of {problem}{bare}"
        )
    return int(found[1]) - 1
