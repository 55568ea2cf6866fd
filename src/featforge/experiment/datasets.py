"""One dataset of an experiment: where its table is, and the settings that apply to it."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.evaluation.runner.entries import Entry
from featforge.experiment.jobs import checksum
from featforge.selection.catalogue import BUILT_IN

if TYPE_CHECKING:
    import pandas as pd

CONTROLS = ("trimmed", "linear", "noise")
METHODS = ("gpmvrfc", "gprfc")


def slug(name: str) -> str:
    """Return a form of a user's name that is safe in a path."""
    return re.sub(r"[^\w-]", "_", name)[:100]


class Dataset:
    """A dataset's block of the config, over the top-level settings.

    Its file is not touched until `checksum`, `shape` or `table` is asked for.
    """

    def __init__(self, name: str, config: dict[str, Any]) -> None:
        own = config["datasets"][name]
        self.name = name
        self.slug = slug(name)
        self.settings = _layered(config, own)
        self.bundled = None if "path" in own else DATASETS[name.lower()]
        self.path = self.bundled.path if self.bundled else Path(own["path"])
        self.title = own.get("title", self.bundled.title if self.bundled else name)
        self.target = own.get("target")
        self.exclude = own.get("exclude", [])
        self.skipped = own.get("skip", [])
        self.variants = [variant for variant in self.settings["variants"] if variant != "original"]
        seeds = self.settings["seeds"]
        self.seeds = sorted(seeds) if isinstance(seeds, list) else list(range(seeds))
        self.entries = [self._entry(*item) for item in self.settings["selectors"].items()]
        self.reference = self.settings["reference"] or self.entries[0].name

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of the table's file."""
        if not self.path.is_file():
            raise InputError(f"dataset {self.name!r}: there is no file {self.path}")
        return checksum(self.path)

    @cached_property
    def table(self) -> "tuple[pd.DataFrame, pd.Series]":
        """The columns and the class."""
        from featforge.data.tables import read_table

        return read_table(self.path, target=self.target)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns. A user's table that can't be used is refused here, before any job."""
        if self.bundled:
            return self.bundled.rows, self.bundled.columns
        from featforge.augment.variants import original_table
        from featforge.data.tables import naming_file
        from featforge.problems.splits.protocol import split_rows

        X, y = self.table
        with naming_file(self.path):
            split_rows(y, self.seeds[0])
            return original_table(X, self.settings["leftover"], self.exclude).shape

    def source(self) -> dict[str, Any]:
        """Return all that decides the original table."""
        return {
            "checksum": self.checksum,
            "target": self.target,
            "exclude": self.exclude,
            "leftover": self.settings["leftover"],
        }

    def search(self, variant: str) -> dict[str, Any]:
        """Return the arguments of `make_variant` that can change this variant, and no others."""
        method = "gprfc" if variant == "gprfc" else "gpmvrfc"
        keys = ("fit_rows", "engine", "objective", "population_size", "generations")
        chosen = {key: self.settings[key] for key in keys} | self.settings["gp"]
        chosen = {key: _by_method(value)[method] for key, value in chosen.items()}
        if variant in CONTROLS:
            return {key: chosen[key] for key in ("fit_rows", "group_size", "n_trees")}
        # GPRFC has no groups, and any other variant is an objective in itself.
        unread = {"gpmvrfc": None, "gprfc": "group_size"}.get(variant, "objective")
        return {key: value for key, value in chosen.items() if key != unread}

    def describe(self) -> dict[str, Any]:
        """Return this dataset's part of the run record."""
        plain = ("leftover", "engine", "objective", "fit_rows", "population_size")
        settings = {key: self.settings[key] for key in plain}
        settings |= {
            "generations": _by_method(self.settings["generations"]),
            "gp": self.settings["gp"],
            "repeats": self.settings["repeats"],
            "variants": self.variants,
            "selectors": [entry.name for entry in self.entries],
            "skipped": self.skipped,
            "reference": self.reference,
            "classifier": self.settings["classifier"],
            "metric": self.settings["metric"],
        }
        record = {
            "title": self.title,
            "bundled": self.bundled is not None,
            "file": self.path.name,
            "checksum": self.checksum,
            "target": self.target,
            "exclude": self.exclude,
            "seeds": self.seeds,
            "settings": settings,
            "entries": {name: own for name, own in self.settings["selectors"].items() if own},
        }
        # Parameters may have numbers for keys, as class weights do.
        return json.loads(json.dumps(record, default=str))

    def _entry(self, name: str, block: dict[str, Any]) -> Entry:
        if block.get("class", name) not in BUILT_IN:
            block = {"time_limit": self.settings["time_limit"]} | block
        return Entry.from_config(name, block, repeats=self.settings["repeats"])


def _layered(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Lay a dataset's settings over the rest. One method's value leaves the other's as it was."""
    merged = base | own
    for key, value in own.items():
        if key in ("gp", "audit"):
            merged[key] = _layered(base[key], value)
        elif key != "selectors" and isinstance(value, dict) and set(value) <= set(METHODS):
            merged[key] = _by_method(base[key]) | value
    return merged


def _by_method(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else dict.fromkeys(METHODS, value)
