"""The tidy files of a run, which are all that figures, tables and the report read."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from featforge._errors import InputError
from featforge.data import catalogue
from featforge.data.csv_text import parse_csv
from featforge.evaluation.upgrades import upgraded
from featforge.evaluation.verdicts.comparisons import Kind, kind_of
from featforge.evaluation.verdicts.statistics import TEST_RATIO
from featforge.problems.measures import measures_of
from featforge.problems.tasks import TASKS

FORMAT = 1

# Each file's keys, which it must have, and then the columns that are empty if it lacks them.
_COLUMNS = {
    "scores": (
        "dataset variant seed selector status",
        "message role task metric {real} repeats seconds",
    ),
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
    *("kind", "reads", "formula", "part", "role", "problem", "table", "task", "shape", "metric"),
    *("suite", "track", "version", "challenge", "sweep", "base"),
    *("param_of", "param", "param_value"),
}
_FLAGS = {"twin", "own_size"}


class Results:
    """A run's record and its tidy tables.

    ``results["scores"]`` is scores.csv, and so on. A file is read when it is first asked for, and
    one that the run doesn't have is an empty table. A column that a file lacks is empty.

    Parameters
    ----------
    run : mapping
        The content of run.json. Only the datasets that it lists are reported. A benchmark has
        none, and its rows say what there is to know.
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
    def of_rows(cls, rows: pd.DataFrame) -> "Results":
        """Hold a benchmark's rows, of planted problems or of real labels."""
        return cls({}, None, **{"scores" if kind_of(rows) is Kind.SPLITS else "planted": rows})

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Results":
        """Open a results folder."""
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
        return cls(run, folder)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            self._frames[name] = self._complete(name, self._read(name))
        return self._frames[name]

    @property
    def datasets(self) -> list[str]:
        """The datasets' names, in the run's order."""
        return list(self.run["datasets"] if self.run else self["scores"]["dataset"].unique())

    def rows(self, name: str, dataset: str) -> pd.DataFrame:
        """Return one dataset's rows of a tidy table."""
        if (name, dataset) not in self._rows:
            self._rows[name, dataset] = self[name][self[name]["dataset"] == dataset]
        return self._rows[name, dataset]

    def record(self, dataset: str) -> Mapping[str, Any]:
        """Return what the run recorded of a dataset."""
        return self.run["datasets"][dataset] if self.run else {}

    def title(self, dataset: str) -> str:
        """Return a dataset's name for print."""
        return self.record(dataset).get("title") or dataset

    def bundled(self, dataset: str) -> catalogue.Dataset | None:
        """Return the bundled dataset that this is, and not a user's table of the same name."""
        if not self.run:
            return titled(dataset)
        return (
            catalogue.DATASETS.get(dataset) if self.record(dataset).get("bundled", True) else None
        )

    def settings(self, dataset: str) -> Mapping[str, Any]:
        """Return the settings that made a dataset's stored scores."""
        return self.record(dataset).get("settings", {})

    def task(self, dataset: str) -> str:
        """Return a dataset's task, which the earliest stores don't name."""
        return self._stated(dataset, "task") or "classification"

    def metric(self, dataset: str) -> str:
        """Return the metric that a dataset's `accuracy` columns hold."""
        return self._stated(dataset, "metric") or TASKS[self.task(dataset)].default_metric

    def reference(self, dataset: str) -> str:
        """Return the selector that the others are compared with: the config's, or the first."""
        rows = self.rows("scores", dataset)
        named = self.settings(dataset).get("reference")
        return named or rows.at[(rows["role"] == "baseline").idxmin(), "selector"]

    def variants(self, dataset: str) -> list[str]:
        """Return a dataset's variants that have scores, the original first."""
        scored = list(self.rows("scores", dataset)["variant"].unique())
        order = dict.fromkeys(["original", *self.settings(dataset).get("variants", ()), *scored])
        return [variant for variant in order if variant in scored]

    def selectors(self, dataset: str) -> list[str]:
        """Return a dataset's selectors in the config's order, skipped and failed ones too."""
        settings = self.settings(dataset)
        scored = self.rows("scores", dataset)["selector"].unique()
        listed = [*settings.get("selectors", ()), *settings.get("skipped", ())]
        return list(dict.fromkeys([*listed, *scored]))

    def test_ratio(self, dataset: str) -> float:
        """Return a dataset's test rows over its training rows, which the corrected t needs."""
        parts = self.rows("splits", dataset)["part"].value_counts()
        return parts["test"] / parts["train"] if len(parts) == 2 else TEST_RATIO

    def _stated(self, dataset: str, name: str) -> str:
        return self.settings(dataset).get(name) or next(
            iter(self.rows("scores", dataset)[name]), ""
        )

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
        if "dataset" in keys and self.run:
            frame = frame[frame["dataset"].isin(self.datasets)]
        frame = frame.reindex(columns=[*dict.fromkeys([*keys, *others, *frame])])
        frame = frame.reset_index(drop=True)
        for column in keys + others:
            try:
                frame[column] = _typed(frame[column])
            except ValueError as error:
                raise InputError(f"{name}.csv is damaged in column {column!r}: {error}") from error
        return upgraded(frame) if name == "planted" and len(frame) else frame


def titled(title: str) -> catalogue.Dataset | None:
    """Return the bundled dataset of this title, by which a benchmark's rows name it."""
    return next((each for each in catalogue.DATASETS.values() if each.title == title), None)


def _typed(column: pd.Series) -> pd.Series:
    if column.name in _TEXT:
        return column.astype("str").where(column.notna(), "")
    if column.name in _FLAGS:
        return column.isin([True, "True"])
    return column.astype(int if column.name == "seed" else float)
