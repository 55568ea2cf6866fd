"""Where a config's planted problems come from: its datasets, or the frozen suite."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._errors import InputError
from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.entries import Entry, baselines
from featforge.experiment.datasets import Dataset
from featforge.experiment.settings import entries_of
from featforge.experiment.stages.job import batches, versions_of
from featforge.problems.frozen import find_track
from featforge.selection.catalogue import BUILT_IN

if TYPE_CHECKING:
    from featforge.problems.planting.copula import Copula
    from featforge.problems.planting.problem import PlantedProblem


def batch_size(batch: str) -> int:
    """Return how many problems a job has. One of the user's selectors may be slow."""
    return 20 if batch == "built-in" else 10


class Planting:
    """Planted problems and the selectors to run on them: a dataset's, or a track's."""

    name: str
    slug: str
    settings: Mapping[str, Any]
    task: str
    count: int  # with the twins
    left_out: Sequence[str]
    kind = "planted"
    track = ""
    evolved: Sequence[str] = ()  # the variants that need a recipe
    refusal = ""  # why there are no problems

    @cached_property
    def entries(self) -> list[Entry]:
        """The config's selectors that suit these problems, and the baselines."""
        listed = [replace(entry, repeats=1) for entry in entries_of(self.settings, self.kind)]
        return [
            entry
            for entry in (*listed, *baselines(listed, self.kind))
            if entry.name not in self.left_out
            if entry.target not in BUILT_IN or self.task in BUILT_IN[entry.target].tasks
        ]

    def jobs(self) -> list[dict[str, Any]]:
        """Return the batch of selectors and the first problem of each job."""
        return [
            {"batch": batch, "first": first}
            for batch in (batches(self.entries) if not self.refusal else ())
            for first in range(0, self.count, batch_size(batch))
        ]

    def describe(self) -> dict[str, Any]:
        """Return the planted part of a store's record."""
        from featforge.problems.planting.sequence import PLANTED_VERSION

        block = self.settings["planted"]
        record = {"settings": block, "selectors": [entry.name for entry in self.entries]}
        record["versions"] = versions_of(self.entries) | {"planted": PLANTED_VERSION}
        record |= {"suite": block["suite"]} if "suite" in block else {}
        return record | ({"skipped": self.refusal} if self.refusal else {})

    def identity(self) -> list[Any]:
        """Return all that decides the problem at each place, besides the recipes."""
        raise NotImplementedError

    def shape(self) -> tuple[int, int]:
        """Return about how many rows and columns a problem has."""
        raise NotImplementedError

    def problems(self, recipes: Mapping[str, Path]) -> Sequence["PlantedProblem"]:
        """Return the problems, given each variant's recipe."""
        raise NotImplementedError


class OfDataset(Planting):
    """Problems that look like one of the config's datasets."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.name, self.slug = dataset, dataset.name, dataset.slug
        self.settings, self.task, self.left_out = dataset.settings, dataset.task, dataset.skipped
        self.block = block = dataset.settings["planted"]
        self.wide, self.count = block["wide"], block["problems"] * (2 if block["twins"] else 1)
        # Problems go through the shapes before they move on to the next variant.
        self.variants = block["variants"][: -(-block["problems"] // len(block["shapes"]))]
        try:
            self.population  # noqa: B018
            self.evolved = [name for name in self.variants if name in VARIANTS]
        except (InputError, OSError) as error:  # A missing file is refused by the other jobs.
            self.refusal = str(error)

    @cached_property
    def population(self) -> "Copula":
        """What the problems' rows are drawn from."""
        from featforge.data.roles import find_columns
        from featforge.problems.planting.copula import Copula

        X = self.dataset.table[0]
        excluded = find_columns(X, self.dataset.exclude, "excluded column")
        return Copula.fit(X.drop(columns=list(excluded)), self.block["seed"])

    def origin(self) -> list[Any]:
        """Return all that decides the population."""
        from featforge.problems.planting.sequence import PLANTED_VERSION

        source = {key: value for key, value in self.dataset.source().items() if key != "leftover"}
        return [source, self.block["seed"], PLANTED_VERSION]

    def identity(self) -> list[Any]:
        return [self.origin(), self.task, self.wide, self.variants, self.block["shapes"]]

    def shape(self) -> tuple[int, int]:
        sources = len(self.population.columns)
        widths = (VARIANTS[name].width(sources, self.dataset.search(name)) for name in self.evolved)
        return (200, 1000) if self.wide else (400, 2 * max(widths, default=sources))

    def problems(self, recipes: Mapping[str, Path]) -> Sequence["PlantedProblem"]:
        from featforge.augment.recipe import Recipe
        from featforge.problems.planting.bed import ORIGINAL, Bed
        from featforge.problems.planting.sequence import plant

        beds = [
            Bed(self.name, name, self.population, Recipe.load(recipes[name]))
            if name in recipes
            else Bed(self.name, ORIGINAL, self.population, None)
            for name in self.variants
        ]
        options = {key: self.block[key] for key in ("shapes", "wide", "twins")}
        return plant(beds, self.block["problems"], self.task, self.block["seed"], **options)


class OfTrack(Planting):
    """A track of the frozen suite."""

    def __init__(self, config: Mapping[str, Any], name: str) -> None:
        track = find_track(config["planted"]["suite"], name)
        self.track, self.settings = name, config
        self.name = self.slug = f"suite.{name}"  # No dataset's slug has a dot.
        self.task, self.count = track.task, track.size + track.twins
        self.kind, self.left_out, self._shape = track.kind, track.too_costly, track.shape

    def identity(self) -> list[Any]:
        return [self.settings["planted"]["suite"], self.track]

    def shape(self) -> tuple[int, int]:
        return self._shape

    def problems(self, recipes: Mapping[str, Path]) -> Sequence["PlantedProblem"]:
        from featforge.problems.frozen.suite import suite

        return suite(self.settings["planted"]["suite"], self.track)
