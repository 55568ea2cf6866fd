"""One dataset of a config: its table, the settings that apply to it, and its keys in the cache.

A key is a digest of all that decides a result. Stored results are found by their keys, so a new
setting enters one only when it is set.
"""

import json
import re
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from featforge._cache import checksum, digest
from featforge._errors import InputError
from featforge.augment.catalogue import AUDIT_VERSION, VARIANTS
from featforge.augment.parameters import METHODS, check_parameters
from featforge.data.catalogue import DATASETS, TABLE_VERSION
from featforge.evaluation.entries import Entry, settings_fingerprint
from featforge.problems.measures import SCORES_VERSION, measures_of
from featforge.problems.splits import PROTOCOL_VERSION
from featforge.problems.tasks import TASKS
from featforge.selection.catalogue import BUILT_IN

if TYPE_CHECKING:
    import pandas as pd

    from featforge.problems.splits.sequence import Source

Settings = dict[str, Any]

# The keys of a dataset's block that say what its columns are, as `problems.real` takes them.
_ROLES = ("hide", "groups", "as_features", "categories", "missing")


def slug(name: str) -> str:
    """Return a form of a user's name that is safe in a path."""
    return re.sub(r"[^\w-]", "_", name)[:100]


class TableFile(NamedTuple):
    """A dataset's file, and how it is read. A bundled one has no `target`."""

    name: str
    path: Path
    checksum: str
    target: str | None
    #: The keywords of `Source`.
    options: Settings

    def read(self) -> "tuple[pd.DataFrame, pd.Series]":
        """Return the file's columns and its target."""
        from featforge import load_dataset, read_table

        if checksum(self.path) != self.checksum:
            raise InputError(f"{self.path} changed during the run: start it again")
        if self.target is None:
            return load_dataset(self.name)
        # The groups keep their text, as categories do.
        groups = [self.options["groups"]] if "groups" in self.options else []
        texts, missing = [*self.options.get("categories", ()), *groups], self.options.get("missing")
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # they are notes too
            return read_table(self.path, self.target, categories=texts, missing=missing)

    def source(self) -> "Source":
        """Return the checked table, from which variants and problems are made."""
        from featforge.data.reading import naming_file
        from featforge.problems.splits.sequence import Source

        X, y = self.read()
        with naming_file(self.path):
            return Source(X, y, **self.options)


class SeedKeys(NamedTuple):
    """What names one seed's selections and rows in the cache, beside the recipes' text."""

    dataset: str
    seed: int
    original: str
    #: Each variant's key.
    variants: dict[str, str]
    selecting: Settings
    scoring: list[Any]
    skipped: list[str]
    audit: str

    @property
    def folder(self) -> str:
        """The seed's folder in the cache."""
        return f"{slug(self.dataset)}/seed-{self.seed}"

    @property
    def recipes(self) -> dict[str, str]:
        """The name of each variant's recipe."""
        return {v: f"{self.folder}/{v}.{key}.recipe.json" for v, key in self.variants.items()}

    def prefixes(self, entry: Entry) -> list[str]:
        """Return how the names of a selector's selections and rows begin."""
        return [f"{self.folder}/{slug(entry.name)}/"]

    def selection(self, entry: Entry, variant: str, recipes: Mapping[str, str]) -> str:
        """Return the name of one selection, without its suffix."""
        key = digest([self._fingerprint(entry), self._tables(recipes)[variant]])
        return f"{self.prefixes(entry)[0]}{variant}.{key}"

    def scores(self, entry: Entry, recipes: Mapping[str, str]) -> str:
        """Return the name of a selector's rows."""
        own = [entry.name, [self._fingerprint(entry), entry.time_limit], self.scoring]
        key = digest([self.dataset, own, list(self._tables(recipes).items())])
        return f"{self.prefixes(entry)[0]}scores.{key}.json"

    def description(self, recipes: Mapping[str, str], examples: bool) -> str:
        """Return the name of the rows that describe the tables."""
        causes = [self.dataset, list(self._tables(recipes).items()), examples]
        return f"{self.folder}/tables.{digest([causes, SCORES_VERSION])}.json"

    def audited(self, recipes: Mapping[str, str]) -> str:
        """Return the name of the audit's rows."""
        return f"{self.folder}/audit.{digest([self.audit, self._tables(recipes)])}.json"

    def _fingerprint(self, entry: Entry) -> str:
        skipped = entry.name in self.skipped
        return "skipped" if skipped else digest([entry.fingerprint(), self.selecting])

    def _tables(self, recipes: Mapping[str, str]) -> dict[str, str]:
        made = {name: digest([key, checksum(recipes[name])]) for name, key in self.variants.items()}
        return {"original": self.original} | made


class Dataset:
    """A dataset's block of the config, over the top-level settings.

    Its file is not touched until something that depends on its content is asked for.
    """

    def __init__(self, name: str, config: Settings) -> None:
        self.block = own = config["datasets"][name]
        self.name, self.slug, self.settings = name, slug(name), layered(config, own)
        self.bundled = None if "path" in own else DATASETS[name.lower()]
        self.path = self.bundled.path if self.bundled else Path(own["path"])
        usual_task = self.bundled.task if self.bundled else config["task"]
        self._stated_task = own.get("task") or usual_task
        self._roles = {key: own[key] for key in _ROLES if own.get(key)}
        # The catalogue describes a table that is used as it is, so planning needn't read it.
        self._as_is = self.bundled if self._stated_task == usual_task and not self._roles else None
        self.skipped = own.get("skip", [])
        self.variants = [variant for variant in self.settings["variants"] if variant != "original"]
        seeds = self.settings["seeds"]
        self.seeds = sorted(seeds) if isinstance(seeds, list) else list(range(seeds))
        self.entries = entries_of(self.settings, "real")
        self.batches = batches(self.entries)
        self.reference = self.settings["reference"] or next((e.name for e in self.entries), "")
        audit = self.settings["audit"]
        listed = audit["variants"] or self.variants
        self.audited_variants = [variant for variant in listed if VARIANTS[variant].creates]
        self.audited_seeds = self.seeds[: audit["seeds"]] if self.audited_variants else []

    def check(self) -> None:
        """Refuse settings that don't fit together. The table isn't read."""
        planted = self.settings.get("planted", {}).get("variants", ())
        real = {entry.name for entry in self.entries}
        try:
            for name in VARIANTS:
                if name in (*self.variants_of(self.seeds[0]), *planted):
                    check_parameters(self.search(name), VARIANTS[name].method)
            for entry in entries_of(self.settings, "planted"):
                if entry.name not in real and not (real and "planted" in self.settings):
                    raise InputError(
                        f"the selector {entry.target} is for planted problems alone: it needs a "
                        "`planted` block, and another selector beside it"
                    )
        except InputError as error:
            raise InputError(f"config: dataset {self.name!r}: {error}") from None
        if self._stated_task:
            self._check_task(self._stated_task)

    def variants_of(self, seed: int) -> list[str]:
        """Return the variants that are made with a seed, for the selectors or for the audit."""
        audited = self.audited_variants if seed in self.audited_seeds else []
        return list(dict.fromkeys([*self.variants, *audited]))

    @cached_property
    def file(self) -> TableFile:
        """The table's file."""
        if not self.path.is_file():
            raise InputError(f"dataset {self.name!r}: there is no file {self.path}")
        options = {key: self.settings[key] for key in ("split", "leftover")} | self._roles
        options |= {"task": self._stated_task, "exclude": self.block.get("exclude", [])}
        target = self.block.get("target")
        return TableFile(self.name, self.path, checksum(self.path), target, options)

    @cached_property
    def source(self) -> "Source":
        """The checked table. One that can't be used is refused here, before any job."""
        return self.file.source()

    @cached_property
    def task(self) -> str:
        """The task that is stated, or else the one that the target implies."""
        if not self._stated_task:
            self._check_task(self.source.table.task)
        return self._stated_task or self.source.table.task

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        if self._as_is:
            return self._as_is.rows, self._as_is.columns
        return self.source.original.table.shape

    @property
    def notes(self) -> list[str]:
        """What the console says of the table."""
        if not self._as_is:
            return self.source.table.notes
        allowed_for = self._as_is.repeated_rows and self.settings["split"] != "random"
        return [self._as_is.leak_note] if self._as_is.leak and not allowed_for else []

    def search(self, variant: str) -> Settings:
        """Return the settings that can change a variant, and no others."""
        return VARIANTS[variant].arguments(self.settings)

    def scoring(self) -> Settings:
        """Return the keywords of a `SplitProblem` that the config sets."""
        chosen = {key: self.settings[key] for key in ("max_features", "classifier")}
        return {"task": self.task, **chosen, "metric": self._metric(self.task)}

    @cached_property
    def origin(self) -> Settings:
        """All that decides the original table."""
        origin = {"checksum": self.file.checksum, "target": self.file.target}
        origin |= {key: self.file.options[key] for key in ("exclude", "leftover")}
        origin |= {key: value for key, value in self._roles.items() if key != "as_features"}
        origin |= {} if self.task == "classification" else {"task": self.task}
        return origin | self._reading()

    @cached_property
    def split_key(self) -> int | str:
        """What decides a seed's split, beside `origin`. It is 1 if no rows must stay together."""
        if self.settings["split"] == "random":
            return 1
        if self._as_is:
            return "identical rows" if self._as_is.repeated_rows else 1
        groups = self.source.table.groups
        return 1 if groups is None else digest(groups.tolist())

    def recipe_name(self, variant: str, seed: int) -> str:
        """Return the name of a recipe in the cache."""
        return self.keys(seed, [variant]).recipes[variant]

    def keys(self, seed: int, variants: list[str]) -> SeedKeys:
        """Return the keys of a seed's results on some variants."""
        selecting = {"task": self.task, "max_features": self.settings["max_features"]}
        selecting |= {"split": self.split_key, "protocol": PROTOCOL_VERSION}
        # Only the second paper's tables, and users', have gaps and categories to be treated.
        if not self._as_is or self._as_is.paper == 2:
            selecting["table"] = TABLE_VERSION
        measures = [measure.name for measure in measures_of("real")]
        scoring = [settings_fingerprint(selecting | self.scoring()), SCORES_VERSION, measures]
        audit = {"dataset": self.name, "variants": variants, "version": AUDIT_VERSION}
        return SeedKeys(
            self.name,
            seed,
            digest(self.origin),
            {variant: self._recipe_key(variant, seed) for variant in variants},
            selecting,
            scoring,
            self.skipped,
            digest(["audit_columns", audit | {"source": self.origin}, []]),
        )

    def describe(self) -> Settings:
        """Return this dataset's part of the run's record."""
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
        } | self.scoring()
        versions = {variant: VARIANTS[variant].version for variant in self.variants}
        versions |= versions_of(self.entries)
        record = {
            "title": self.block.get("title", self.bundled.title if self.bundled else self.name),
            "bundled": self.bundled is not None,
            "file": self.path.name,
            "checksum": self.file.checksum,
            "target": self.file.target,
            **{key: self.block.get(key, []) for key in ("exclude", *_ROLES)},
            "groups": self.block.get("groups"),
            "seeds": self.seeds,
            "settings": settings,
            "entries": {name: own for name, own in self.settings["selectors"].items() if own},
            "versions": versions | {"protocol": PROTOCOL_VERSION, "scores": SCORES_VERSION},
        }
        # Parameters may have numbers for keys, as class weights do.
        return json.loads(json.dumps(record, default=str))

    def _recipe_key(self, variant: str, seed: int) -> str:
        causes = self.origin | self.search(variant)
        causes |= {"variant": variant, "seed": seed, "version": VARIANTS[variant].version}
        if causes["fit_rows"] == "train" or VARIANTS[variant].reads_labels:
            causes["split"] = self.split_key
        return digest(["augment_table", causes, []])

    def _reading(self) -> dict[str, str]:
        """Return a digest of the table, unless its file leaves only one way to read it."""
        if self.bundled:
            return {}
        import pandas as pd

        table, X = self.source.table, self.source.X
        plain = self.path.suffix.lower() != ".xlsx" and not table.source.attrs.get("notes")
        numbers = X.select_dtypes("number")
        if plain and numbers.equals(table.source[list(X)].select_dtypes("number")):
            return {}
        hashes = [pd.util.hash_pandas_object(part).tolist() for part in (X, table.y)]
        return {"reading": digest([list(X), hashes])}

    def _metric(self, task: str) -> str:
        usual = self.settings["metric"] == TASKS["classification"].default_metric
        inherited = usual and "metric" not in self.block
        return TASKS[task].default_metric if inherited else self.settings["metric"]

    def _check_task(self, task: str) -> None:
        """Refuse a metric, a model, a variant or a selector that makes no sense for the task."""
        place = f"config: dataset {self.name!r}:"
        for key, value, known in (
            ("metric", self._metric(task), TASKS[task].metrics),
            ("classifier", self.settings["classifier"], TASKS[task].models),
        ):
            if isinstance(value, str) and value not in known:
                raise InputError(
                    f"{place} `{key}: {value}` is not for {task}. "
                    f"In this dataset's block, choose from {', '.join(known)}"
                )
        for name in self.variants_of(self.seeds[0]):
            if task not in VARIANTS[name].tasks:
                raise InputError(
                    f"{place} the variant {name} is not for {task}. "
                    "Give this dataset its own `variants`"
                )
        for entry in self.entries:
            if entry.name not in self.skipped and not entry.suits(task):
                raise InputError(
                    f"{place} the selector {entry.target} is not for {task}. "
                    f"Give this dataset `skip: [{entry.name}]`"
                )


def layered(base: Settings, own: Settings) -> Settings:
    """Lay a dataset's settings over the rest. One method's value leaves the other's as it was."""
    merged = base | own
    for key, value in own.items():
        if key in ("gp", "audit"):
            merged[key] = layered(base[key], value)
        elif key != "selectors" and isinstance(value, dict) and set(value) <= set(METHODS):
            merged[key] = by_method(base[key]) | value
    return merged


def by_method(value: Any) -> dict[str, Any]:
    """Return a setting as one value for each method."""
    return value if isinstance(value, dict) else dict.fromkeys(METHODS, value)


def entries_of(settings: Mapping[str, Any], kind: str) -> list[Entry]:
    """Return the selectors that can run on a kind of problem."""
    entries = []
    for name, block in settings["selectors"].items():
        built_in = None if "function" in block else BUILT_IN.get(str(block.get("class") or name))
        limit = {} if built_in else {"time_limit": settings["time_limit"]}
        entry = Entry.from_config(name, limit | block, repeats=settings["repeats"])
        if built_in is None or kind in built_in.problems:
            entries.append(entry)
    return entries


def batches(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Share selectors among jobs. Most built-in ones take less time than starting a job."""
    shared: dict[str, list[Entry]] = {}
    for entry in entries:
        batch = "built-in" if entry.target in BUILT_IN else f"own-{slug(entry.name)}"
        shared.setdefault(batch, []).append(entry)
    return shared


def versions_of(entries: Iterable[Entry]) -> dict[str, int]:
    """Return the versions of the built-in selectors among some."""
    return {e.target: BUILT_IN[e.target].version for e in entries if e.target in BUILT_IN}
