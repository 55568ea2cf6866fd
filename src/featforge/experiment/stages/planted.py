"""The jobs of planted problems: evolve a dataset's recipes, and run selectors on some problems."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from featforge._cache import Cache, checksum, digest
from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.entries import Entry
from featforge.experiment.datasets import slug
from featforge.experiment.stages import costs
from featforge.experiment.stages.job import CachedJob, Job, batches, forget_selections, is_scored
from featforge.experiment.stages.plantings import OfDataset, Planting, batch_size
from featforge.problems.frozen import planted_scorer


class Evolution(CachedJob):
    """Evolves the recipe that a dataset's problems of one variant share."""

    def __init__(self, results: Path, planting: OfDataset, variant: str) -> None:
        self.planting, self.variant, self.shelf = planting, variant, planting.slug
        settings = {
            "origin": planting.origin(),
            "search": planting.dataset.search(variant),
            "variant": variant,
            "version": VARIANTS[variant].version,
        }
        super().__init__(results, "evolve_planted", f"{planting.slug}/{variant}", settings)
        self.cached = f"{planting.slug}/planted/{variant}.{self.key}.recipe.json"

    @cached_property
    def cost(self) -> costs.Cost:
        columns = len(self.planting.population.columns)
        seconds, memory = VARIANTS[self.variant].cost(400, columns, self.settings["search"])
        return costs.Cost(costs.START_SECONDS + seconds, memory, 0.1)

    def shares(self) -> dict[tuple[str, str], float]:
        return {("Evolving for planted problems", "lower `generations` or `population_size`"): 1}


class Evaluation(Job):
    """Runs and scores a batch of selectors on some consecutive problems."""

    def __init__(self, results: Path, planting: Planting, batch: str, first: int) -> None:
        self.planting, self.shelf = planting, planting.slug
        self.entries = batches(planting.entries)[batch]
        self.places = range(first, min(first + batch_size(batch), planting.count))
        self.folder = f"{planting.slug}/planted"
        self.selections = len(self.entries) * len(self.places)
        settings = {
            "name": planting.name,
            "problems": planting.identity(),
            "places": [self._label(place) for place in self.places],
            "selectors": {e.name: [e.fingerprint(), e.time_limit] for e in self.entries},
            "scorer": planted_scorer(planting.settings["planted"].get("suite", ""), planting.track),
        }
        super().__init__(results, "evaluate_planted", f"{planting.slug}/{batch}/{first}", settings)

    @cached_property
    def cost(self) -> costs.Cost:
        return self._cost(self.entries)

    def selection_name(self, entry: Entry, place: int, recipes: Mapping[str, str]) -> str:
        """Return the name of one selection in the cache, given the recipes' text."""
        causes = [self.settings["problems"], entry.fingerprint(), _sums(recipes)]
        return f"{self._own(entry)}/{self._label(place)}.{digest(causes)}"

    def scores_name(self, entry: Entry, recipes: Mapping[str, str]) -> str:
        """Return the name of a selector's rows in the cache."""
        own = {"selectors": [entry.name, self.settings["selectors"][entry.name]]}
        key = digest([self.settings | own, _sums(recipes)])
        return f"{self._own(entry)}/from-{self.places.start}/scores.{key}.json"

    def seconds_left(self, cache: Cache) -> float:
        return self._cost(self._unscored(cache)).seconds

    def is_cached(self, cache: Cache) -> bool:
        return not self._unscored(cache)

    def shares(self) -> dict[tuple[str, str], float]:
        remedy = "leave it out, or plant fewer `problems`"
        return {
            (f"{entry.name} on planted problems", remedy): self._cost([entry]).seconds
            for entry in self.entries
        }

    def forget(self, cache: Cache, *, failures_only: bool = False) -> None:
        for entry in self.entries:
            for start in (
                f"from-{self.places.start}/",
                *(f"{self._label(p)}." for p in self.places),
            ):
                forget_selections(cache, f"{self._own(entry)}/{start}", failures_only)

    def _own(self, entry: Entry) -> str:
        # Not by job: a twin moves to another when more problems are planted.
        return f"{self.folder}/{slug(entry.name)}"

    def _label(self, place: int) -> str:
        """Name a problem by what stays the same if more are planted: twins come last."""
        block = self.planting.settings["planted"]
        before = block.get("problems", self.planting.count)
        return str(place) if place < before else f"twin-{place - before}"

    def _unscored(self, cache: Cache) -> list[Entry]:
        planting = self.planting
        found = {
            name: cache.get(Evolution(self.results, planting, name).cached) or {"recipe": ""}
            for name in planting.evolved
            if isinstance(planting, OfDataset)
        }
        recipes = {name: each["recipe"] for name, each in found.items()}
        return [e for e in self.entries if not is_scored(cache, e, self.scores_name(e, recipes))]

    def _cost(self, entries: Sequence[Entry]) -> costs.Cost:
        planting = self.planting
        return costs.planted(entries, planting.shape(), len(self.places), planting.settings)


def _sums(recipes: Mapping[str, str]) -> dict[str, str]:
    return {variant: checksum(text) for variant, text in recipes.items()}
