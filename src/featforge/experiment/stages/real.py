"""The jobs of one dataset with its real labels: augment it, evaluate selectors, store the rows."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from featforge._cache import Cache, Stored, checksum, digest, read_json
from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.audit import AUDIT_VERSION
from featforge.evaluation.entries import Entry, settings_fingerprint
from featforge.evaluation.needs import hold
from featforge.experiment.datasets import Dataset, slug
from featforge.experiment.stages import costs
from featforge.experiment.stages.job import CachedJob, Job, batches, forget_selections, is_scored
from featforge.experiment.stamps import is_as
from featforge.problems.measures import SCORES_VERSION, measures_of


def audited(dataset: Dataset) -> tuple[list[int], list[str]]:
    """Return the seeds and the variants whose created columns are audited."""
    audit = dataset.settings["audit"]
    listed = audit["variants"] or dataset.variants
    variants = [name for name in listed if name in VARIANTS and VARIANTS[name].creates]
    return dataset.seeds[: audit["seeds"]] if variants else [], variants


def made(dataset: Dataset) -> list[dict[str, Any]]:
    """Return the variant and the seed of each table, whether for the selectors or the audit."""
    seeds, variants = audited(dataset)
    return [
        {"variant": variant, "seed": seed}
        for seed in dataset.seeds
        for variant in dict.fromkeys([*dataset.variants, *(variants if seed in seeds else ())])
    ]


class Augmentation(CachedJob):
    """Makes one variant of a dataset with one seed."""

    def __init__(self, results: Path, dataset: Dataset, variant: str, seed: int) -> None:
        self.dataset, self.variant, self.seed, self.shelf = dataset, variant, seed, dataset.slug
        settings = dataset.source() | dataset.search(variant)
        settings |= {"variant": variant, "seed": seed, "version": VARIANTS[variant].version}
        if settings["fit_rows"] == "train" or VARIANTS[variant].reads_labels:
            settings["split"] = dataset.split_key
        name = f"{dataset.slug}/{variant}/seed-{seed}"
        super().__init__(results, "augment_table", name, settings)
        self.cached = _recipe_name(name, self.key)

    @cached_property
    def cost(self) -> costs.Cost:
        return costs.augmentation(self.dataset, self.variant)

    def shares(self) -> dict[tuple[str, str], float]:
        remedy = "set `gp.max_groups`, or lower `generations`, `population_size` or `gp.max_rows`"
        return {(f"Evolving {self.dataset.name}", remedy): 1}


def stamped_recipes(results: Path, shelf: str) -> Stored:
    """Return the recipes in `augmented/` whose stamps say what made them."""

    def load(name: str, stamp: Mapping[str, Any]) -> dict[str, Any] | None:
        if not is_as(results / name, stamp["files"][name]):
            return None
        return {"recipe": (results / name).read_bytes().decode(), "notes": stamp["notes"]}

    stamps = map(read_json, (results / "jobs/augment_table" / shelf).glob("*/seed-*.json"))
    return {
        _recipe_name(stamp["name"], stamp["key"]): partial(load, recipe, stamp)
        for stamp in stamps
        if stamp and stamp.get("notes")
        if (results / (recipe := f"augmented/{stamp['name']}.recipe.json")).is_file()
    }


def _recipe_name(job: str, key: str) -> str:
    shelf, variant, seed = job.split("/")
    return f"{shelf}/{seed}/{variant}.{key}.recipe.json"


class _OnTables(Job):
    """Reads some variants of a dataset, made with one seed."""

    dataset: Dataset
    seed: int
    variants: list[str]

    @property
    def folder(self) -> str:
        """The seed's folder in the cache."""
        return f"{self.dataset.slug}/seed-{self.seed}"

    def digests(self, recipes: Mapping[str, str]) -> dict[str, str]:
        """Return a digest of each table, the original's first, given the recipes' text."""
        return {"original": digest(self.dataset.source())} | {
            variant: digest([self._table(variant).key, checksum(text)])
            for variant, text in recipes.items()
        }

    def cached_digests(self, cache: Cache) -> dict[str, str]:
        """Return the digests of the tables whose recipes the cache holds."""
        found = {variant: cache.get(self._table(variant).cached) for variant in self.variants}
        return self.digests({name: each["recipe"] for name, each in found.items() if each})

    def _table(self, variant: str) -> Augmentation:
        return Augmentation(self.results, self.dataset, variant, self.seed)


class Evaluation(_OnTables):
    """Runs and scores a batch of selectors on every variant of a dataset with one seed."""

    def __init__(self, results: Path, dataset: Dataset, seed: int, batch: str) -> None:
        self.dataset, self.seed, self.shelf = dataset, seed, dataset.slug
        self.variants, self.entries = dataset.variants, batches(dataset.entries)[batch]
        self.selections = len(self._running()) * (1 + len(self.variants))
        prints = {
            entry.name: "skipped" if entry.name in dataset.skipped else dataset.fingerprint(entry)
            for entry in self.entries
        }
        settings = {
            "dataset": dataset.name,
            "source": dataset.source(),
            "variants": self.variants,
            "selectors": {each.name: [prints[each.name], each.time_limit] for each in self.entries},
            "scoring": [
                settings_fingerprint(dataset.score_settings()),
                SCORES_VERSION,
                [measure.name for measure in measures_of("real")],
            ],
            # One batch also gives the rows that describe the tables.
            "describes": batch == next(iter(batches(dataset.entries))),
            "examples": seed == dataset.seeds[0],
        }
        super().__init__(results, "evaluate_selectors", f"{self.folder}/{batch}", settings)

    @cached_property
    def cost(self) -> costs.Cost:
        return costs.evaluation(self.dataset, self._running())

    def selection_name(self, entry: Entry, variant: str, digests: Mapping[str, str]) -> str:
        """Return the name of one selection in the cache, without its suffix."""
        key = digest([self.settings["selectors"][entry.name][0], digests[variant]])
        return f"{self.folder}/{slug(entry.name)}/{variant}.{key}"

    def scores_name(self, entry: Entry, digests: Mapping[str, str]) -> str:
        """Return the name of a selector's rows in the cache."""
        own = [entry.name, self.settings["selectors"][entry.name], self.settings["scoring"]]
        key = digest([self.dataset.name, own, list(digests.items())])
        return f"{self.folder}/{slug(entry.name)}/scores.{key}.json"

    def tables_name(self, digests: Mapping[str, str]) -> str:
        """Return the name of the rows that describe the tables."""
        causes = [self.dataset.name, list(digests.items()), self.settings["examples"]]
        return f"{self.folder}/tables.{digest([causes, SCORES_VERSION])}.json"

    def seconds_left(self, cache: Cache) -> float:
        digests = self.cached_digests(cache)
        unscored = self._unscored(digests, cache)
        if not unscored:
            return costs.CACHED_SECONDS
        chosen = set(self._chosen(unscored, digests, cache))
        return costs.evaluation(self.dataset, unscored, chosen).seconds

    def is_cached(self, cache: Cache) -> bool:
        digests = self.cached_digests(cache)
        unscored = self._unscored(digests, cache)
        chosen = list(self._chosen(unscored, digests, cache))
        return len(chosen) == len(unscored) * (1 + len(self.variants))

    def shares(self) -> dict[tuple[str, str], float]:
        return {
            (
                f"{entry.name} on {self.dataset.name}",
                f"give it `skip: [{entry.name}]`, or set `max_features` or `gp.max_groups`",
            ): costs.evaluation(self.dataset, [entry]).seconds
            for entry in self._running()
        }

    def forget(self, cache: Cache, *, failures_only: bool = False) -> None:
        for entry in self.entries:
            forget_selections(cache, f"{self.folder}/{slug(entry.name)}/", failures_only)

    def _running(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.name not in self.dataset.skipped]

    def _unscored(self, digests: Mapping[str, str], cache: Cache) -> list[Entry]:
        return [e for e in self._running() if not is_scored(cache, e, self.scores_name(e, digests))]

    def _chosen(
        self, entries: list[Entry], digests: Mapping[str, str], cache: Cache
    ) -> Iterator[tuple[str, str]]:
        for entry in entries:
            for variant in digests:
                kept = cache.get(f"{self.selection_name(entry, variant, digests)}.json") or ()
                if any(hold(selection["needs"]) for selection in kept):
                    yield entry.name, variant


class Audit(_OnTables):
    """Measures how hard the created columns of one seed's variants are."""

    def __init__(self, results: Path, dataset: Dataset, seed: int) -> None:
        self.dataset, self.seed, self.shelf = dataset, seed, dataset.slug
        self.variants = audited(dataset)[1]
        settings = {"dataset": dataset.name, "variants": self.variants, "version": AUDIT_VERSION}
        settings["source"] = dataset.source()
        super().__init__(results, "audit_columns", self.folder, settings)

    @cached_property
    def cost(self) -> costs.Cost:
        return costs.audit(self.dataset, self.variants)

    def rows_name(self, digests: Mapping[str, str]) -> str:
        """Return the name of its rows in the cache."""
        return f"{self.folder}/audit.{digest([self.key, digests])}.json"

    def seconds_left(self, cache: Cache) -> float:
        return costs.CACHED_SECONDS if self.is_cached(cache) else self.cost.seconds

    def is_cached(self, cache: Cache) -> bool:
        return self.rows_name(self.cached_digests(cache)) in cache

    def shares(self) -> dict[tuple[str, str], float]:
        return {("The audit", "set `audit: {seeds: 0}`"): 1}

    def forget(self, cache: Cache, *, failures_only: bool = False) -> None:
        cache.drop(f"{self.folder}/audit.*.json")


class Storage(Job):
    """Gathers a dataset's rows into its store."""

    def __init__(self, results: Path, dataset: Dataset, settings: dict[str, Any]) -> None:
        self.dataset, self.shelf = dataset, dataset.slug
        super().__init__(results, "store_scores", dataset.slug, settings)

    @cached_property
    def cost(self) -> costs.Cost:
        return costs.storage(self.dataset)
