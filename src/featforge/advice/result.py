"""What `select` returns."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featforge import __version__
from featforge._errors import InputError
from featforge._files import write_text
from featforge.advice.estimates import Estimate
from featforge.advice.findings import Findings
from featforge.advice.question import Source, Subset
from featforge.advice.reduced import reduced_csv
from featforge.advice.words import console_text

FORMAT = 1
REPORT, SELECTION, REDUCED, DETAILS = "report.html", "selection.json", "reduced.csv", "report_files"


class Advice:
    """The columns to keep, and what to expect of them. Print it to read the answer.

    Attributes
    ----------
    columns : list
        The names to keep, the most needed first. If no selection beats guessing, only those that
        had to be kept.
    beats_guessing : bool
    table : DataFrame
        A row for each column: whether it is `chosen`, its `frequency` among the choices on
        subsamples, and its `stand_ins`, best first.
    estimate, everything : Estimate
        The `score` to expect on new rows, and the `low` and `high` ends of its 95% interval: with
        the chosen columns, and with all.
    guessing : float
        The score with none.
    curve, budgets : DataFrame
        The best `columns`, and their `score`, `low` and `high`, by size and by budget. `budgets` is
        empty without costs, or if no selection beats guessing.
    notes : list of str
        All that was hidden, dropped or assumed.
    """

    def __init__(self, found: Findings, source: Source) -> None:
        self._found, self._source = found, source
        self.columns = self._names(found.chosen)
        self.beats_guessing = found.beats_guessing
        self.estimate, self.everything = found.estimate, found.everything
        self.guessing = found.guessing
        self.table = self._by_column()
        self.curve = self._by_limit(found.curve, "size")
        self.budgets = self._by_limit(found.budgets if found.beats_guessing else {}, "budget")
        self.notes = source.notes

    def __repr__(self) -> str:
        return console_text(self._found, self.notes)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, selection.json and, if any column is kept, reduced.csv.

        Nothing is ever replaced: a folder that has any of these is refused.
        """
        from featforge.advice.report import write_report

        folder = Path(folder).expanduser()
        check_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        # A failure half-way leaves nothing that would bar the folder.
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
            scratch, notes, files = Path(name), list(self.notes), [SELECTION]
            if self.columns:
                text, escaped = reduced_csv(self._source, self.columns)
                write_text(scratch / REDUCED, text)
                notes, files = [*notes, *escaped], [REDUCED, *files]
            record = json.dumps(self._record(notes), indent=1, ensure_ascii=False, default=_plain)
            write_text(scratch / SELECTION, record + "\n")
            write_report(self._found, self._source, notes, scratch, DETAILS, files)
            check_folder(folder)
            for path in list(scratch.iterdir()):
                path.rename(folder / path.name)

    def _names(self, columns: Subset | list[int]) -> list[Any]:
        return [self._source.names[column] for column in columns]

    def _by_column(self) -> pd.DataFrame:
        found, places = self._found, range(len(self._source.names))
        others = [[other.column for other in found.stand_ins.get(c, ())] for c in places]
        table = pd.DataFrame(
            {
                "chosen": np.isin(places, found.chosen),
                "frequency": [found.frequency(column) for column in places],
                "stand_ins": [self._names(own) for own in others],
            },
            index=pd.Index(self._source.names, name="column", tupleize_cols=False),
        )
        return table if found.question.costs is None else table.assign(cost=found.question.costs)

    def _by_limit(self, best: dict[Any, tuple[Subset, Estimate]], name: str) -> pd.DataFrame:
        rows = [(self._names(subset), *estimate) for subset, estimate in best.values()]
        return pd.DataFrame(rows, pd.Index(list(best), name=name), ["columns", *Estimate._fields])

    def _record(self, notes: list[str]) -> dict[str, Any]:
        found = self._found
        return {
            "format": FORMAT,
            "featforge": __version__,
            "columns": self.columns,
            "beats_guessing": self.beats_guessing,
            "target": self._source.target.name,
            "task": found.question.task,
            "k": found.question.k,
            "keep": self._names(found.question.keep),
            "random_state": found.seed,
            "subsamples": len(found.picks),
            "learner": found.learner,
            "metric": "balanced_accuracy" if found.question.classes else "r2",
            "estimate": self.estimate._asdict(),
            "everything": self.everything._asdict(),
            "guessing": self.guessing,
            "p": found.p,
            "chosen": self.table.iloc[found.chosen].reset_index().to_dict("records"),
            "curve": self.curve.reset_index().to_dict("records"),
            "budgets": self.budgets.reset_index().to_dict("records"),
            "notes": notes,
        }


def check_folder(folder: Path) -> None:
    """Refuse a folder in which saving would replace something, or that can't be written to."""
    for name in (SELECTION, REDUCED, REPORT, DETAILS):
        if os.path.lexists(folder.resolve() / name):
            raise InputError(f"{folder} already has a {name}: choose another folder, or remove it")
    nearest = next(p for p in (folder.resolve(), *folder.resolve().parents) if p.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{folder}: {nearest} is not a folder that can be written to")


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)
