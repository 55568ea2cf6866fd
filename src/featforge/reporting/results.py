"""The tidy files of a run, which are all that figures, tables and the report read."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from featforge._errors import InputError
from featforge.data.csv_text import parse_csv
from featforge.evaluation.verdicts.statistics import TEST_RATIO
from featforge.problems.measures import measures_of
from featforge.problems.tasks import TASKS

FORMAT = 1

# Each file's keys, which it must have, and then the columns that are empty if it lacks them.
_COLUMNS = {
    "scores": ("dataset variant seed selector status", "message {real} repeats seconds"),
    "repeats": ("dataset variant seed selector repeat", "{real}"),
    "curves": ("dataset variant seed selector classifier n", "accuracy"),
    "selections": ("dataset variant seed selector repeat column", "group"),
    "columns": ("dataset variant seed column", "kind group reads formula missing"),
    "splits": ("dataset seed row part", ""),
    "generation": ("dataset variant seed", "n_columns fitness seconds"),
    "examples": ("dataset variant seed column row", "value"),
    "audit": (
        "dataset variant seed column",
        "group visibility single_source_r2 group_r2 sibling_correlation recovery",
    ),
    "planted": (
        "selector role problem status",
        "table task variant shape twin k n_columns message own_size n_selected {planted} seconds",
    ),
}
_TEXT = {
    *("dataset", "variant", "selector", "classifier", "column", "group", "status", "message"),
    *("kind", "reads", "formula", "part", "role", "problem", "table", "task", "shape"),
}
_FLAGS = {"twin", "own_size"}


class Results:
    """A run's record and its tidy tables.

    ``results["scores"]`` is scores.csv, and so on. A file is read when it is first asked for, and
    one that the run doesn't have is an empty table. A column that a file lacks is empty.

    Parameters
    ----------
    run : mapping
        The content of run.json. Only the datasets that it lists are reported.
    folder : path, optional
        Where the tidy files are.
    **frames : DataFrame
        Tables to use in place of files, by name.
    """

    def __init__(
        self, run: Mapping[str, Any], folder: Path | None = None, **frames: pd.DataFrame
    ) -> None:
        self.run = run
        self.folder = folder
        self._frames = {name: self._complete(name, frame) for name, frame in frames.items()}
        self._rows: dict[tuple[str, str], pd.DataFrame] = {}

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], datasets: Iterable[str] | None = None
    ) -> "Results":
        """Open a results folder, keeping all its datasets or the named ones, in that order."""
        folder = Path(folder)
        if not (folder / "run.json").is_file():
            raise InputError(f"{folder} holds no stored results: run.json is missing.")
        try:
            run = json.loads((folder / "run.json").read_bytes())
        except ValueError as error:
            raise InputError(f"{folder / 'run.json'} is damaged: {error}") from error
        if run.get("format") != FORMAT:
            raise InputError(
                f"{folder / 'run.json'} has format {run.get('format')}, "
                f"and this featforge reads format {FORMAT}."
            )
        if run["datasets"] and not (folder / "scores.csv").is_file():
            raise InputError(f"{folder} holds no stored results: scores.csv is missing.")
        names = list(run["datasets"] if datasets is None else datasets)
        for name in names:
            if name not in run["datasets"]:
                raise InputError(f"{folder} holds no stored scores for the dataset {name!r}.")
        return cls({**run, "datasets": {name: run["datasets"][name] for name in names}}, folder)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            self._frames[name] = self._complete(name, self._read(name))
        return self._frames[name]

    @property
    def datasets(self) -> list[str]:
        """The datasets' names, in the run's order."""
        return list(self.run["datasets"])

    def rows(self, name: str, dataset: str) -> pd.DataFrame:
        """Return one dataset's rows of a tidy table."""
        if (name, dataset) not in self._rows:
            self._rows[name, dataset] = self[name][self[name]["dataset"] == dataset]
        return self._rows[name, dataset]

    def title(self, dataset: str) -> str:
        """Return a dataset's name for print."""
        return self.run["datasets"][dataset].get("title") or dataset

    def is_bundled(self, dataset: str) -> bool:
        """Tell one of the papers' datasets from a user's table of the same name."""
        return self.run["datasets"][dataset].get("bundled", True)

    def settings(self, dataset: str) -> Mapping[str, Any]:
        """Return the settings that made a dataset's stored scores."""
        return self.run["datasets"][dataset]["settings"]

    def task(self, dataset: str) -> str:
        """Return a dataset's task. Stores from before there was regression don't name it."""
        return self.settings(dataset).get("task", "classification")

    def metric(self, dataset: str) -> str:
        """Return the metric that a dataset's `accuracy` columns hold."""
        return self.settings(dataset).get("metric") or TASKS[self.task(dataset)].default_metric

    def variants(self, dataset: str) -> list[str]:
        """Return a dataset's variants that have scores, the original first."""
        scored = list(self.rows("scores", dataset)["variant"].unique())
        order = dict.fromkeys(["original", *self.settings(dataset)["variants"], *scored])
        return [variant for variant in order if variant in scored]

    def selectors(self, dataset: str) -> list[str]:
        """Return a dataset's selectors in the config's order, skipped and failed ones too."""
        settings = self.settings(dataset)
        scored = self.rows("scores", dataset)["selector"].unique()
        return list(dict.fromkeys([*settings["selectors"], *settings.get("skipped", ()), *scored]))

    def test_ratio(self, dataset: str) -> float:
        """Return a dataset's test rows over its training rows, which the corrected t needs."""
        parts = self.rows("splits", dataset)["part"].value_counts()
        return parts["test"] / parts["train"] if len(parts) == 2 else TEST_RATIO

    def _read(self, name: str) -> pd.DataFrame:
        if self.folder is None or not (path := self.folder / f"{name}.csv").is_file():
            return pd.DataFrame(columns=_COLUMNS[name][0].split())
        try:
            return parse_csv(path, text=_TEXT)
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from error

    def _complete(self, name: str, frame: pd.DataFrame) -> pd.DataFrame:
        """Keep the run's datasets, and give every column its type even if it has no values."""
        measures = {
            kind: " ".join(m.name for m in measures_of(kind)) for kind in ("real", "planted")
        }
        keys, others = (part.format(**measures).split() for part in _COLUMNS[name])
        if missing := [column for column in keys if column not in frame]:
            raise InputError(f"{name}.csv has no column {missing[0]!r}.")
        if "dataset" in keys:
            frame = frame[frame["dataset"].isin(self.datasets)]
        frame = frame.reindex(columns=[*dict.fromkeys(keys + others)]).reset_index(drop=True)
        for column in frame:
            try:
                frame[column] = _typed(frame[column])
            except ValueError as error:
                raise InputError(f"{name}.csv is damaged in column {column!r}: {error}") from error
        return frame


def _typed(column: pd.Series) -> pd.Series:
    if column.name in _TEXT:
        return column.astype("str").where(column.notna(), "")
    if column.name in _FLAGS:
        return column.isin([True, "True"])
    return column.astype(int if column.name == "seed" else float)
