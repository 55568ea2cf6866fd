"""What the rules can't say of a job: the settings behind its result, and what it will cost."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from featforge._cache import Cache, digest, read_json
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import hold
from featforge.experiment.datasets import slug
from featforge.experiment.rows import failed_rows, kept_piece
from featforge.experiment.stages.costs import Cost
from featforge.experiment.stamps import Stamp
from featforge.selection.catalogue import BUILT_IN


class Job:
    """One run of a rule's script. Subclasses are those whose work is cached.

    Parameters
    ----------
    results : Path
        The results folder.
    rule : str
    name : str
        Tells the job from the rule's others. It is used as a relative path.
    settings : dict
        The settings and algorithm versions that the result depends on, beyond the input files.
    """

    #: The folder of the cache that it reads, or whose stored entries it replaces.
    shelf = ""
    #: How many selections its rows are from.
    selections = 0

    def __init__(self, results: Path, rule: str, name: str, settings: dict[str, Any]) -> None:
        self.results, self.rule, self.name, self.settings = results, rule, name, settings
        self.key = digest([rule, settings, []])  # Stored recipes are known by this very form.
        self.stamp = Stamp(results, rule, name, self.key)

    @cached_property
    def cost(self) -> Cost:
        """What it is expected to take with an empty cache."""
        return Cost(*_SUMMARIES.get(self.rule, (1, 100, 0)))

    def is_done(self) -> bool:
        """Say whether it has finished, and nothing that its result depends on has changed."""
        return self.stamp.holds() and hold(dict(self.stamp.notes("needs")))

    def seconds_left(self, cache: Cache) -> float:
        """Return the CPU time that it is expected to take, given what the cache holds."""
        return self.cost.seconds

    def is_cached(self, cache: Cache) -> bool:
        """Say whether the cache holds all of its costly work."""
        return False

    def shares(self) -> dict[tuple[str, str], float]:
        """Weigh the parts of its work. Each is named, with what would make it cheaper."""
        return {}

    def forget(self, cache: Cache, *, failures_only: bool = False) -> None:
        """Drop its entries from the cache, so that its work is done again."""


class CachedJob(Job):
    """One whose costly result is one entry of the cache."""

    cached: str

    def seconds_left(self, cache: Cache) -> float:
        return self.cost.overhead if self.is_cached(cache) else self.cost.seconds

    def is_cached(self, cache: Cache) -> bool:
        return self.cached in cache

    def forget(self, cache: Cache, *, failures_only: bool = False) -> None:
        cache.drop(self.cached)


def describe_reuse(jobs: Collection[Job], since: float) -> Iterator[str]:
    """Say how many selections a run that began then did not have to make."""
    total = sum(job.selections for job in jobs if job.stamp.notes("made"))  # those that have run
    made = sum(sum(job.stamp.notes("made")) for job in jobs if job.stamp.is_since(since))
    if made < total:
        yield (
            f"Reused {total - made} of {total} selections. "
            "--forcerun evaluate_selectors evaluate_planted makes them again."
        )


def batches(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Share selectors among jobs. Most built-in ones take less time than starting a job."""
    shared: dict[str, list[Entry]] = {}
    for entry in entries:
        batch = "built-in" if entry.target in BUILT_IN else f"own-{slug(entry.name)}"
        shared.setdefault(batch, []).append(entry)
    return shared


def is_scored(cache: Cache, entry: Entry, name: str) -> bool:
    """Say whether the cache has a selector's rows. A built-in's needn't be read to tell."""
    return bool(kept_piece(cache, name)) if entry.targets() else name in cache


def versions_of(entries: Iterable[Entry]) -> dict[str, int]:
    """Return the versions of the built-in selectors among some."""
    return {
        each.target: BUILT_IN[each.target].version for each in entries if each.target in BUILT_IN
    }


def forget_selections(cache: Cache, prefix: str, failures_only: bool) -> None:
    """Drop a selector's entries whose names start so, or those in which it failed."""
    cache.drop(f"{prefix}*.failed.json" if failures_only else f"{prefix}*.json")
    for path in cache.folder.glob(f"{prefix}scores.*.json"):
        if failed_rows(read_json(path) or {}):
            path.unlink()


# Seconds, and MB of memory and of disk. The memory is a rough figure for both papers in full.
_SUMMARIES = {
    "draw_figures": (8, 500, 2),
    "draw_mappings": (3, 200, 0.2),
    "draw_overview": (6, 400, 1),
    "write_tables": (6, 1100, 1),
    "write_report": (20, 1200, 4),
    "figures": (30, 1200, 0),
    "report": (30, 1200, 0),
    "combined_tables": (3, 200, 0.1),
    "combined_figure": (4, 200, 0.2),
}
