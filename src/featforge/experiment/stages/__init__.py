"""The job behind each rule and its wildcards. How jobs connect is in the rules alone."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from featforge import __version__
from featforge._cache import Cache, Stored
from featforge.augment.catalogue import VARIANTS
from featforge.experiment import store
from featforge.experiment.datasets import Dataset, slug
from featforge.experiment.settings import entries_of
from featforge.experiment.stages import combined, planted, real
from featforge.experiment.stages.job import Job, versions_of
from featforge.experiment.stages.plantings import OfDataset, OfTrack, Planting
from featforge.problems.measures import SCORES_VERSION
from featforge.problems.splits import PROTOCOL_VERSION

_DRAWING = ("draw_", "figures", "report", "write_report", "combined_figure")


class Experiment:
    """A resolved config's jobs.

    They are built on demand, so that redrawing needs none of the user's files, and a job needs
    only its own dataset's.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        self.results = Path("results", config["run"])
        self.datasets = {slug(name): Dataset(name, config) for name in config["datasets"]}
        block = config.get("planted", {})
        self.tracks = {
            t.slug: t for t in (OfTrack(config, name) for name in block.get("tracks", ()))
        }
        self.stores = [self.results / "store" / f"{n}.zip" for n in (*self.datasets, *self.tracks)]
        self._plantings: dict[str, Planting] = dict(self.tracks)

    def job(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        """Return one job."""
        results, name, seed = self.results, wildcards.get("dataset", ""), wildcards.get("seed", 0)
        match rule:
            case "augment_table":
                variant = wildcards["variant"]
                return real.Augmentation(results, self.datasets[name], variant, int(seed))
            case "evaluate_selectors":
                return real.Evaluation(results, self.datasets[name], int(seed), wildcards["batch"])
            case "audit_columns":
                return real.Audit(results, self.datasets[name], int(seed))
            case "evolve_planted" if isinstance(planting := self.planting(name), OfDataset):
                return planted.Evolution(results, planting, wildcards["variant"])
            case "evaluate_planted" if planting := self.planting(name):
                first = int(wildcards["first"])
                return planted.Evaluation(results, planting, wildcards["batch"], first)
            case "combined_select":
                protocol = wildcards["protocol"]
                return combined.Search(results, self.config["combined"], name, protocol)
            case "combined_validate":
                return combined.Validation(results, self.config["combined"], name)
            case "pack_recipes" | "store_scores" | "store_suite":
                return self._keeping(rule, name)
        return self._summary(rule, wildcards)

    def planting(self, name: str) -> Planting | None:
        """Return the planted problems of a dataset or a track, if the config asks for them."""
        if name not in self._plantings and "problems" in self.config.get("planted", ()):
            self._plantings[name] = OfDataset(self.datasets[name])
        return self._plantings.get(name)

    def cache(self, shelves: Iterable[str] = ()) -> Cache:
        """Return the cache, which falls back on the finished results of some of its folders."""
        stored: Stored = {}
        for shelf in filter(None, shelves):
            if shelf == "combined":
                stored |= combined.stored_results(self.results)
                continue
            stored |= store.stored_pieces(self.results / "store" / f"{shelf}.zip")
            stored |= real.stamped_recipes(self.results, shelf)
            stored |= store.packed_recipes(self.results / "recipes" / f"{shelf}.zip")
        return Cache(self.results, stored)

    def notes(self, jobs: Iterable[Job]) -> Iterator[str]:
        """Say what the user should know of the tables that some jobs read."""
        for name in sorted({job.shelf for job in jobs} & set(self.datasets)):
            yield from self.datasets[name].notes
            if (planting := self.planting(name)) and planting.refusal:
                yield f"{planting.name} gets no planted problems: {planting.refusal}"

    @cached_property
    def figure_names(self) -> dict[str, Dataset]:
        """The datasets by the name that Snakemake knows their figures by.

        That is their own, unless it has what Snakemake would read as a wildcard or a variable.
        """
        datasets = self.datasets.values()
        return {each.slug if set(each.name) & set("{}<>") else each.name: each for each in datasets}

    def _keeping(self, rule: str, name: str) -> Job:
        """Return the job that writes a store or a pack."""
        dataset, planting = self.datasets.get(name), self.planting(name)
        record: dict[str, Any] = {"name": dataset.name if dataset else name}
        settings: dict[str, Any] = {"record": record, "format": store.FORMAT}
        if dataset:
            versions = {variant: VARIANTS[variant].version for variant in dataset.variants}
            versions |= versions_of(dataset.entries)
            versions |= {"protocol": PROTOCOL_VERSION, "scores": SCORES_VERSION}
            record["dataset"] = dataset.describe() | {"versions": versions}
            settings["audited"] = real.audited(dataset)
        if planting:
            record["planted"] = planting.describe()
        # A dataset's own selector may have another's name, and is no version of that one.
        shared = "selectors" not in self.config["datasets"].get(record["name"], ())
        entries = entries_of(self.config, "real") + entries_of(self.config, "planted")
        record["fingerprints"] = {
            e.name: replace(e, repeats=1).fingerprint() for e in entries if shared
        }
        if dataset and rule == "pack_recipes":
            settings = {"tables": real.made(dataset), "planted": planting and planting.evolved}
        elif dataset:
            return real.Storage(self.results, dataset, settings)
        job = Job(self.results, rule, name, settings)
        job.shelf = name
        return job

    def _summary(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        settings: dict[str, Any] = {"run": self.config["run"], "version": __version__}
        if rule.startswith(_DRAWING):
            settings["figures"] = self.config["figures"]
        if rule == "draw_figures":
            dataset = self.figure_names[wildcards["figure"]]
            return Job(self.results, rule, dataset.slug, settings | {"dataset": dataset.name})
        if rule == "record_run":
            settings["config"] = repr(self.config)
        return Job(self.results, rule, "all", settings)
