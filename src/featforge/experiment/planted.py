"""A config's planted problems, which look like one of its datasets or are a track of a suite."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from featforge._cache import checksum, digest
from featforge._errors import InputError
from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.entries import Entry, baselines
from featforge.experiment.datasets import (
    Dataset,
    Settings,
    TableFile,
    batches,
    entries_of,
    slug,
    versions_of,
)
from featforge.problems.frozen import find_track, track_scorer

if TYPE_CHECKING:
    from featforge.problems.planting.model import Copula
    from featforge.problems.problem import Problem
    from featforge.problems.splits.sequence import Source


def copula_of(source: "Source", seed: int) -> "Copula":
    """Return what the rows of a table's planted problems are drawn from."""
    from featforge.problems.planting.model import Copula

    return Copula.fit(source.X.drop(columns=source.exclude), seed)


class Design(NamedTuple):
    """How problems are made: the config's `planted` block, with a table or a suite's track."""

    block: Settings
    table: TableFile | None = None
    track: str = ""

    def problems(self, recipes: Mapping[str, str]) -> Sequence["Problem"]:
        """Return the problems and then their twins, given the file of each variant's recipe."""
        from featforge import problems
        from featforge.augment.recipe import Recipe
        from featforge.problems.planting.model import ORIGINAL, TableModel
        from featforge.problems.planting.sequence import plant

        block = self.block
        if self.table is None:
            return problems.suite(block["suite"], self.track)
        source = self.table.source()
        copula = copula_of(source, block["seed"])
        models = [
            TableModel(self.table.name, variant, copula, Recipe.load(recipes[variant]))
            if variant in recipes
            else TableModel(self.table.name, ORIGINAL, copula, None)
            for variant in block["variants"]
        ]
        options = {key: block[key] for key in ("shapes", "wide", "twins")}
        return plant(models, block["problems"], source.table.task, block["seed"], **options)


class PlantedKeys(NamedTuple):
    """What names one job's selections and rows in the cache, beside the recipes' text."""

    name: str
    folder: str
    #: All that decides the problem at each place.
    problems: list[Any]
    #: The job's places, each with a label that stays the same if more problems are planted.
    places: dict[int, str]
    scorer: list[int | str]
    #: The name of each variant's recipe.
    recipes: dict[str, str]

    def prefixes(self, entry: Entry) -> list[str]:
        """Return how the names of a selector's rows, and then of its selections, begin."""
        starts = [f"from-{min(self.places)}/", *(f"{label}." for label in self.places.values())]
        return [f"{self.folder}/{slug(entry.name)}/{start}" for start in starts]

    def selection(self, entry: Entry, place: int, recipes: Mapping[str, str]) -> str:
        """Return the name of one selection, without its suffix."""
        key = digest([self.problems, entry.fingerprint(), _checksums(recipes)])
        return f"{self.folder}/{slug(entry.name)}/{self.places[place]}.{key}"

    def scores(self, entry: Entry, recipes: Mapping[str, str]) -> str:
        """Return the name of a selector's rows."""
        causes = {
            "name": self.name,
            "problems": self.problems,
            "places": list(self.places.values()),
            "selectors": [entry.name, [entry.fingerprint(), entry.time_limit]],
            "scorer": self.scorer,
        }
        return f"{self.prefixes(entry)[0]}scores.{digest([causes, _checksums(recipes)])}.json"


class Planting:
    """Planted problems and the selectors to run on them."""

    name: str
    slug: str
    settings: Settings
    task: str
    count: int  # with the twins
    shape: tuple[int, int]  # of a typical problem
    left_out: Sequence[str]
    design: Design
    identity: list[Any]  # all that decides the problem at each place, besides the recipes
    kind = "planted"
    recipes: Mapping[str, str] = {}  # the name in the cache of each evolved variant's
    refusal = ""  # why there are no problems

    @cached_property
    def entries(self) -> list[Entry]:
        """The config's selectors that suit these problems, and the baselines."""
        listed = [replace(entry, repeats=1) for entry in entries_of(self.settings, self.kind)]
        running = (*listed, *baselines(listed, self.kind))
        return [e for e in running if e.name not in self.left_out and e.suits(self.task)]

    @cached_property
    def batches(self) -> dict[str, list[Entry]]:
        """The selectors of each job."""
        return {} if self.refusal else batches(self.entries)

    def places(self, batch: str, first: int) -> range:
        """Return the problems of one job. One of the user's selectors may be slow."""
        return range(first, min(first + (20 if batch == "built-in" else 10), self.count))

    def jobs(self) -> list[dict[str, Any]]:
        """Return the batch of selectors and the first problem of each job."""
        return [
            {"batch": batch, "first": first}
            for batch in self.batches
            for first in range(0, self.count, len(self.places(batch, 0)))
        ]

    def keys(self, batch: str, first: int) -> PlantedKeys:
        """Return the keys of one job's results."""
        block = self.design.block
        before = block.get("problems", self.count)
        places = self.places(batch, first)
        labels = {n: str(n) if n < before else f"twin-{n - before}" for n in places}
        scorer = track_scorer(block.get("suite", ""), self.design.track)
        folder = f"{self.slug}/planted"
        return PlantedKeys(self.name, folder, self.identity, labels, scorer, dict(self.recipes))

    def describe(self) -> Settings:
        """Return the planted part of a store's record."""
        from featforge.problems.planting.sequence import PLANTED_VERSION

        block = self.settings["planted"]
        record = {"settings": block, "selectors": [entry.name for entry in self.entries]}
        record["versions"] = versions_of(self.entries) | {"planted": PLANTED_VERSION}
        record |= {"suite": block["suite"]} if "suite" in block else {}
        return record | ({"skipped": self.refusal} if self.refusal else {})


class OfDataset(Planting):
    """Problems that look like one of the config's datasets."""

    def __init__(self, dataset: Dataset) -> None:
        from featforge.problems.planting.sequence import PLANTED_VERSION

        self.name, self.slug = dataset.name, dataset.slug
        self.settings, self.left_out = dataset.settings, dataset.skipped
        block = dataset.settings["planted"]
        try:
            self.task = dataset.task
            self.sources = len(copula_of(dataset.source, block["seed"]).columns)
        except (InputError, OSError) as error:  # The other jobs refuse a table that is unusable.
            self.refusal = str(error)
            return
        # Problems go through the shapes before they move on to the next variant.
        variants = block["variants"][: -(-block["problems"] // len(block["shapes"]))]
        self.design = Design(block | {"variants": variants}, dataset.file)
        self.count = block["problems"] * (2 if block["twins"] else 1)
        table = {key: value for key, value in dataset.origin.items() if key != "leftover"}
        origin = [table, block["seed"], PLANTED_VERSION]
        self.identity = [origin, self.task, block["wide"], variants, block["shapes"]]
        self.recipes, width = {}, self.sources
        for name in (name for name in variants if name in VARIANTS):
            search, variant = dataset.search(name), VARIANTS[name]
            causes = {"origin": origin, "search": search, "variant": name}
            key = digest(["evolve_planted", causes | {"version": variant.version}, []])
            self.recipes[name] = f"{self.slug}/planted/{name}.{key}.recipe.json"
            width = max(width, variant.width(self.sources, search))
        self.shape = (200, 1000) if block["wide"] else (400, 2 * width)


class OfTrack(Planting):
    """A track of a frozen suite."""

    def __init__(self, config: Settings, name: str) -> None:
        suite = config["planted"]["suite"]
        track = find_track(suite, name)
        self.name = self.slug = f"suite.{name}"  # No dataset's slug has a dot.
        # A user's own selector may have the name of one that is too costly.
        named = [entry for entry in entries_of(config, track.kind) if entry.role != "user"]
        self.settings = config
        self.left_out = [entry.name for entry in named if entry.name in track.too_costly]
        self.design, self.identity = Design({"suite": suite}, track=name), [suite, name]
        self.task, self.kind = track.task, track.kind
        self.count, self.shape = track.size + track.twins, track.shape


def _checksums(recipes: Mapping[str, str]) -> dict[str, str]:
    return {variant: checksum(text) for variant, text in recipes.items()}
