"""The tidy files of a run, which are all that figures, tables and the report read."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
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
from featforge.problems.tasks import METRICS, TASKS
from featforge.reporting.labels import Selectors, role_of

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

    @cached_property
    def datasets(self) -> dict[str, "DatasetResults"]:
        """The datasets by name, in the run's order."""
        names = self.run["datasets"] if self.run else self["scores"]["dataset"].unique()
        return {name: DatasetResults(self, name) for name in names}

    @cached_property
    def selectors(self) -> Selectors:
        """The selectors of all the datasets."""
        return Selectors.joined([dataset.selectors for dataset in self.datasets.values()])

    def title(self, dataset: str) -> str:
        """Return a dataset's name for print."""
        return self.datasets[dataset].title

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
            frame = frame[frame["dataset"].isin(list(self.run["datasets"]))]
        frame = frame.reindex(columns=[*dict.fromkeys([*keys, *others, *frame])])
        frame = frame.reset_index(drop=True)
        for column in keys + others:
            try:
                frame[column] = _typed(frame[column])
            except ValueError as error:
                raise InputError(f"{name}.csv is damaged in column {column!r}: {error}") from error
        return upgraded(frame) if name == "planted" and len(frame) else frame


class DatasetResults:
    """One dataset's rows, with what the run recorded of it. A benchmark recorded nothing."""

    def __init__(self, results: Results, name: str) -> None:
        self.name, self._results = name, results
        self._rows: dict[str, pd.DataFrame] = {}
        self.record: Mapping[str, Any] = results.run["datasets"][name] if results.run else {}
        self.title: str = self.record.get("title") or name
        #: Those that made its stored scores.
        self.settings: Mapping[str, Any] = self.record.get("settings", {})
        #: The bundled dataset that this is, and not a user's table of the same name.
        self.bundled = catalogue.DATASETS.get(name) if self.record.get("bundled", True) else None
        if not results.run:
            self.bundled = titled(name)
        #: What it is, if it could be taken for another.
        self.note = self.bundled.note if self.bundled else ""
        self.scores = scores = self.rows("scores")
        self.seeds = scores["seed"].nunique()
        # The earliest stores don't name a task.
        self.task = TASKS[self.stated("task") or "classification"]
        #: What its `accuracy` columns hold.
        self.metric_name: str = self.stated("metric") or self.task.default_metric
        self.metric = METRICS[self.metric_name]
        scored = list(scores["variant"].unique())
        order = dict.fromkeys(["original", *self.settings.get("variants", ()), *scored])
        #: Those that have scores, the original first.
        self.variants = [variant for variant in order if variant in scored]
        skipped = self.settings.get("skipped", ())
        names = [*self.settings.get("selectors", ()), *skipped, *scores["selector"].unique()]
        #: In the config's order, skipped and failed ones too.
        self.selectors = Selectors({n: role_of(n, self.record.get("entries", {})) for n in names})
        if not results.run:
            self.selectors = Selectors.of_rows(results["scores"])
        skipped = {*skipped, *scores.loc[scores["status"] == "skipped", "selector"]}
        #: The selectors that were skipped for any variant or seed.
        self.skipped = [name for name in self.selectors.roles if name in skipped]

    def rows(self, table: str, variant: str = "") -> pd.DataFrame:
        """Return its rows of a tidy table, or only those of one variant."""
        if table not in self._rows:
            self._rows[table] = self._results[table].loc[lambda rows: rows["dataset"] == self.name]
        rows = self._rows[table]
        return rows[rows["variant"] == variant] if variant else rows

    def stated(self, setting: str) -> Any:
        """Return a setting, which a benchmark has in its rows."""
        return self.settings.get(setting) or next(iter(self.scores.get(setting, ())), "")

    @property
    def reference(self) -> str:
        """The selector that the others are compared with: the config's, or the first."""
        rows, named = self.scores, self.settings.get("reference")
        return named or rows.at[(rows["role"] == "baseline").idxmin(), "selector"]

    @cached_property
    def test_ratio(self) -> float:
        """Its test rows over its training rows, which the corrected t needs."""
        parts = self.rows("splits")["part"].value_counts()
        return parts["test"] / parts["train"] if len(parts) == 2 else TEST_RATIO


def titled(title: str) -> catalogue.Dataset | None:
    """Return the bundled dataset of this title, by which a benchmark's rows name it."""
    return next((each for each in catalogue.DATASETS.values() if each.title == title), None)


def _typed(column: pd.Series) -> pd.Series:
    if column.name in _TEXT:
        return column.astype("str").where(column.notna(), "")
    if column.name in _FLAGS:
        return column.isin([True, "True"])
    return column.astype(int if column.name == "seed" else float)
