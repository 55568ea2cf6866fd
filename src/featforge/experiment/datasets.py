"""One dataset of an experiment: where its table is, and the settings that apply to it."""

import json
import re
import warnings
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._cache import checksum, digest
from featforge._errors import InputError
from featforge.augment.catalogue import VARIANTS
from featforge.data.catalogue import DATASETS
from featforge.evaluation.entries import Entry
from featforge.experiment.settings import by_method, check_search, check_task, entries_of, layered
from featforge.problems.splits import PROTOCOL_VERSION
from featforge.problems.tasks import TASKS

if TYPE_CHECKING:
    import pandas as pd

    from featforge.problems.splits.checks import Labelled
    from featforge.problems.splits.problem import SplitProblem
    from featforge.problems.splits.protocol import Split
    from featforge.problems.splits.truth import VariantTable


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
        self.groups = own.get("groups")
        self.as_features = own.get("as_features", [])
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

    @property
    def table(self) -> "tuple[pd.DataFrame, pd.Series]":
        """The columns that selectors see, and the target."""
        return self._checked.X, self._checked.y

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
        """What the console says of the table. A bundled one isn't read for that."""
        notes = self._leak() if self._as_bundled else self._checked.notes
        return [f"{self.name}: {note}" for note in notes]

    def record_notes(self) -> list[str]:
        """Return a sentence for all that was hidden, dropped or assumed, in planting too."""
        if "planted" not in self.settings or "suite" in self.settings["planted"]:
            return self._problem_notes
        from featforge.problems.planting.copula import Copula

        sources = self._checked.X.drop(columns=self.exclude)
        try:
            planting = Copula.fit(sources, self.settings["planted"]["seed"]).notes
        except InputError:  # The planted part of the record says why it has no problems.
            planting = ()
        return list(dict.fromkeys([*self._problem_notes, *planting]))

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns. A table that can't be used is refused here, before any job."""
        if self.bundled and self._as_bundled:
            return self.bundled.rows, self.bundled.columns
        return self._original.shape

    def split(self, seed: int) -> "Split":
        """Return the positions of a seed's training and test rows."""
        from featforge.problems.splits.protocol import split_rows

        return split_rows(self._checked.y, seed, self.task, self._checked.groups)

    def problem(self, table: "VariantTable", seed: int, variant: str) -> "SplitProblem":
        """Return the problem that a variant's table makes with a seed."""
        from featforge.problems.splits.problem import SplitProblem

        return SplitProblem(
            table,
            self._checked.y,
            seed,
            dataset=self.name,
            variant=variant,
            groups=self._checked.groups,
            notes=self._problem_notes,
            **self.scoring(),
        )

    def source(self) -> dict[str, Any]:
        """Return all that decides the original table."""
        return {
            "checksum": self.checksum,
            "target": self.target,
            "exclude": self._excluded,
            "leftover": self.settings["leftover"],
            **self._unusual("task", "hide", "groups"),
            **self._reading,
        }

    @cached_property
    def split_key(self) -> int | str:
        """What decides a seed's split, beside `source`. It is 1 where no rows must stay together.

        Stored recipes that were fitted on training rows are kept under it.
        """
        if self.settings["split"] == "random":
            return 1
        if self.bundled and self._as_bundled:
            return "identical rows" if self.bundled.repeats_rows else 1
        return 1 if self._checked.groups is None else digest(self._checked.groups.tolist())

    def search(self, variant: str) -> dict[str, Any]:
        """Return the arguments of `make_variant` that can change this variant, and no others."""
        return VARIANTS[variant].arguments(self.settings)

    def fingerprint(self, entry: Entry) -> str:
        """Return a digest that changes whenever what a selector chooses from a table could."""
        return digest([entry.fingerprint(), self.selection_settings()])

    def selection_settings(self) -> dict[str, Any]:
        """Return all that decides what selectors are given, beside the table and the seed."""
        return self.selecting() | {"split": self.split_key, "protocol": PROTOCOL_VERSION}

    def score_settings(self) -> dict[str, Any]:
        """Return all that decides the scores of a selection, beside the table and the seed."""
        return self.selection_settings() | self.scoring()

    def selecting(self) -> dict[str, Any]:
        """Return the keywords of a `SplitProblem` that decide what selectors are given."""
        return {"task": self.task, "max_features": self.settings["max_features"]}

    def scoring(self) -> dict[str, Any]:
        """Return those, and the keywords that decide how a selection is scored."""
        return self.selecting() | {key: self.settings[key] for key in ("classifier", "metric")}

    def describe(self) -> dict[str, Any]:
        """Return this dataset's part of the run record."""
        plain = ("split", "leftover", "engine", "objective", "fit_rows", "population_size")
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
            "groups": self.groups,
            "as_features": self.as_features,
            "seeds": self.seeds,
            "settings": settings,
            "entries": {name: own for name, own in self.settings["selectors"].items() if own},
        }
        # Parameters may have numbers for keys, as class weights do.
        return json.loads(json.dumps(record, default=str))

    @property
    def _as_bundled(self) -> bool:
        """Whether the catalogue describes the table, so that planning needn't read it."""
        changed = self.hide or self.groups or self.as_features
        return bool(self.bundled and self.task == self.bundled.task and not changed)

    @cached_property
    def _file(self) -> "tuple[pd.DataFrame, pd.Series]":
        from featforge.data.datasets import load_dataset
        from featforge.data.tables import read_table

        if self.bundled:
            return load_dataset(self.name)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # they are notes too
            return read_table(self.path, target=self.target)

    @cached_property
    def _checked(self) -> "Labelled":
        from featforge.data.tables import naming_file
        from featforge.problems.splits.checks import check_table

        (X, y), split = self._file, self.settings["split"]
        columns = {"hide": self.hide, "groups": self.groups, "as_features": self.as_features}
        with naming_file(self.path):
            return check_table(X, y, self._stated_task, split=split, **columns)

    @cached_property
    def _original(self) -> "pd.DataFrame":
        from featforge.augment.variants import original_table

        return original_table(self._checked.X, self.settings["leftover"], self.exclude)

    @cached_property
    def _problem_notes(self) -> list[str]:
        from featforge.problems.splits.checks import dropped_notes

        dropped = dropped_notes(self._checked.X, self._original, self.settings["leftover"])
        return [*self._checked.notes, *dropped]

    @cached_property
    def _reading(self) -> dict[str, str]:
        """A digest of the table, unless its file leaves only one way to read it."""
        if self.bundled:
            return {}
        import pandas as pd

        (X, y), checked = self._file, self._checked
        plain = self.path.suffix.lower() != ".xlsx" and not X.attrs.get("notes")
        if plain and checked.X.equals(X[list(checked.X)]) and list(checked.y) == list(y):
            return {}
        hashes = [pd.util.hash_pandas_object(part).tolist() for part in (checked.X, checked.y)]
        return {"reading": digest([list(checked.X), hashes])}

    def _leak(self) -> list[str]:
        """Say why a bundled table's rows aren't independent, unless the split allows for it."""
        known, grouped = self.bundled, self.settings["split"] != "random"
        leaks = known and known.leak and not (known.repeats_rows and grouped)
        return [known.leak_note] if known and leaks else []

    def _unusual(self, *keys: str) -> dict[str, Any]:
        """Return the settings that aren't at their defaults, so that older keys stay valid."""
        values = self.selecting() | {"hide": self.hide, "groups": self.groups}
        return {key: values[key] for key in keys if values[key] not in ("classification", None, [])}
