"""One dataset of an experiment: where its table is, and the settings that apply to it."""

import json
import re
import warnings
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._errors import InputError
from featforge.augment.catalogue import VARIANTS
from featforge.data.catalogue import DATASETS
from featforge.evaluation.runner.entries import Entry
from featforge.experiment.cache import checksum, digest
from featforge.experiment.settings import by_method, check_search, check_task, entries_of, layered
from featforge.problems.tasks import TASKS

if TYPE_CHECKING:
    import pandas as pd


def slug(name: str) -> str:
    """Return a form of a user's name that is safe in a path."""
    return re.sub(r"[^\w-]", "_", name)[:100]


class Dataset:
    """A dataset's block of the config, over the top-level settings.

    Its file is not touched until something that depends on its content is asked for.
    """

    def __init__(self, name: str, config: dict[str, Any]) -> None:
        own = config["datasets"][name]
        self.name = name
        self.slug = slug(name)
        self.settings = layered(config, own)
        self.bundled = None if "path" in own else DATASETS[name.lower()]
        self.path = self.bundled.path if self.bundled else Path(own["path"])
        self.title = own.get("title", self.bundled.title if self.bundled else name)
        self.target = own.get("target")
        self.hide = own.get("hide", [])
        self._excluded = own.get("exclude", [])
        self._stated_task = own.get("task") or (
            self.bundled.task if self.bundled else config["task"]
        )
        self.task = self._stated_task or "classification"
        if "metric" not in own and config["metric"] == TASKS["classification"].default_metric:
            self.settings["metric"] = TASKS[self.task].default_metric
        self.skipped = own.get("skip", [])
        self.variants = [variant for variant in self.settings["variants"] if variant != "original"]
        seeds = self.settings["seeds"]
        self.seeds = sorted(seeds) if isinstance(seeds, list) else list(range(seeds))
        self.entries = entries_of(self.settings, "real")
        self.planted_entries = entries_of(self.settings, "planted")
        self.reference = self.settings["reference"] or next((e.name for e in self.entries), "")

    def check(self) -> None:
        """Refuse settings that don't fit together. The table isn't read."""
        try:
            check_search(self.settings)
            running = [entry for entry in self.entries if entry.name not in self.skipped]
            check_task(self.settings, self.task, running)
            real = {entry.name for entry in self.entries}
            for entry in self.planted_entries:
                if entry.name not in real and not (real and "planted" in self.settings):
                    raise InputError(
                        f"the selector {entry.target} is for planted problems alone: it needs a "
                        "`planted` block, and another selector beside it"
                    )
        except InputError as error:
            raise InputError(f"config: dataset {self.name!r}: {error}") from None

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of the table's file."""
        if not self.path.is_file():
            raise InputError(f"dataset {self.name!r}: there is no file {self.path}")
        return checksum(self.path)

    @cached_property
    def table(self) -> "tuple[pd.DataFrame, pd.Series]":
        """The columns that selectors see, and the target."""
        from featforge.data.roles import features
        from featforge.data.tables import naming_file

        X, y, _ = self._file
        with naming_file(self.path):
            return features(X, self.hide), y.reset_index(drop=True)

    @cached_property
    def exclude(self) -> list[str]:
        """The columns of `table` that are never sources."""
        if not self._excluded:
            return []
        from featforge.data.roles import find_columns

        named = find_columns(self._file[0], self._excluded, "excluded column")
        return [name for name in named if name in self.table[0]]

    @cached_property
    def notes(self) -> list[str]:
        """What the user should know of the table before trusting its scores."""
        if self.bundled:
            leak = self.bundled.leak
            return [f"{self.name}: {leak}, so a random split flatters its scores"] if leak else []
        from featforge.data.roles import identifier_warnings

        counters = identifier_warnings(self.table[0])
        return [*self._file[2], *(f"{self.path}: {note} with `hide`" for note in counters)]

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns. A table that can't be used is refused here, before any job."""
        if self.bundled and self.task == self.bundled.task and not self.hide:
            return self.bundled.rows, self.bundled.columns
        from featforge.augment.variants import original_table
        from featforge.data.tables import naming_file
        from featforge.problems.splits.protocol import split_rows
        from featforge.problems.splits.targets import default_task

        X, y = self.table
        with naming_file(self.path):
            split_rows(y, self.seeds[0], self._stated_task or default_task(y))
            return original_table(X, self.settings["leftover"], self.exclude).shape

    def source(self) -> dict[str, Any]:
        """Return all that decides the original table and its splits."""
        # The first release took row labels for a column, so what it made of them must not be found.
        labelled = not self.bundled and any(name is not None for name in self._file[0].index.names)
        return {
            "checksum": self.checksum,
            "target": self.target,
            "exclude": self._excluded,
            "leftover": self.settings["leftover"],
            **self._unusual("task", "hide"),
            **({"row_labels": True} if labelled else {}),
        }

    def search(self, variant: str) -> dict[str, Any]:
        """Return the arguments of `make_variant` that can change this variant, and no others."""
        return VARIANTS[variant].arguments(self.settings)

    def fingerprint(self, entry: Entry) -> str:
        """Return a digest that changes whenever what a selector chooses from a table could."""
        limit = self._unusual("max_features")
        return digest([entry.fingerprint(), limit]) if limit else entry.fingerprint()

    def selecting(self) -> dict[str, Any]:
        """Return the keyword arguments of `records.select`."""
        return {"task": self.task, "max_features": self.settings["max_features"]}

    def scoring(self) -> dict[str, Any]:
        """Return the keyword arguments of `scoring.score`."""
        return self.selecting() | {key: self.settings[key] for key in ("classifier", "metric")}

    def describe(self) -> dict[str, Any]:
        """Return this dataset's part of the run record."""
        plain = ("leftover", "engine", "objective", "fit_rows", "population_size")
        settings = {key: self.settings[key] for key in plain}
        settings |= {
            "generations": by_method(self.settings["generations"]),
            "gp": self.settings["gp"],
            "repeats": self.settings["repeats"],
            "variants": self.variants,
            "selectors": [entry.name for entry in self.entries],
            "skipped": self.skipped,
            "reference": self.reference,
            "classifier": self.settings["classifier"],
            "metric": self.settings["metric"],
        } | self.selecting()
        record = {
            "title": self.title,
            "bundled": self.bundled is not None,
            "file": self.path.name,
            "checksum": self.checksum,
            "target": self.target,
            "exclude": self._excluded,
            "hide": self.hide,
            "seeds": self.seeds,
            "settings": settings,
            "entries": {name: own for name, own in self.settings["selectors"].items() if own},
        }
        # Parameters may have numbers for keys, as class weights do.
        return json.loads(json.dumps(record, default=str))

    @cached_property
    def _file(self) -> "tuple[pd.DataFrame, pd.Series, list[str]]":
        """The table as it is read, its target, and the reader's doubts."""
        from featforge.data.tables import read_table

        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as doubts:
            X, y = read_table(self.path, target=self.target)
        return X, y, [str(doubt.message) for doubt in doubts or ()]

    def _unusual(self, *keys: str) -> dict[str, Any]:
        """Return the settings that aren't at their defaults, so that older keys stay valid."""
        values = self.selecting() | {"hide": self.hide}
        return {key: values[key] for key in keys if values[key] not in ("classification", None, [])}
