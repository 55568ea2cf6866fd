"""What a run has left to do, and what has gone wrong, in words."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from tabulate import tabulate

from featforge._cache import Cache, read_json
from featforge.augment.catalogue import VARIANTS, suggest_sampling
from featforge.experiment.config import Experiment
from featforge.experiment.costs import START_SECONDS, JobCost
from featforge.experiment.job import record_path
from featforge.experiment.store import failed_rows, kept_rows

LONG_SECONDS = 3600
# What a rule's jobs are called, and what would make them cheaper.
_SMALLER_SEARCH = "lower `generations` or `population_size`"
_SECOND_PAPER = ("The second paper", "set `combined: {{nested: false}}`, or drop the block")
_REMEDIES = {
    "augment_table": ("Evolving {dataset}", f"set `gp.max_groups`, or {_SMALLER_SEARCH}"),
    "evaluate_selectors": (
        "{selector} on {dataset}",
        "give it `skip: [{selector}]`, or set `max_features` or `gp.max_groups`",
    ),
    "audit_columns": ("The audit", "set `audit: {{seeds: 0}}`"),
    "evolve_planted": ("Evolving for planted problems", _SMALLER_SEARCH),
    "evaluate_planted": ("{selector} on planted problems", "leave it out, or use fewer `{size}`"),
    "combined_select": _SECOND_PAPER,
    "combined_validate": _SECOND_PAPER,
}


class Planned:
    """One of Snakemake's jobs, with its expected cost.

    A rule whose work is cached has the param `cached`: the name of its entry, or the keys that give
    names once the recipes are known.
    """

    def __init__(self, job: Any, cost: JobCost, cache: Cache) -> None:
        self.job, self.cost, self.cache = job, cost, cache
        self.rule, self.log = job.rule.name, str(job.log[0])
        self.dataset, self.variant = (job.wildcards.get(n, "") for n in ("dataset", "variant"))
        self.name = self.log.rpartition(f"/logs/{self.rule}/")[2].removesuffix(".log")

    @property
    def record(self) -> dict[str, Any]:
        """How it ended when it last ran."""
        return read_json(record_path(self.log)) or {}

    def has_run_since(self, moment: float) -> bool:
        """Say whether it has started since then."""
        record = record_path(self.log)
        return record.is_file() and record.stat().st_mtime >= moment

    @cached_property
    def parts_left(self) -> dict[str, float]:
        """The parts of its cost that the cache doesn't spare it."""
        names = self._names()
        selectors = {entry.name: entry for entry in self.job.params.get("selectors", ())}

        def is_cached(part: str) -> bool:
            if part in selectors and selectors[part].targets():
                return bool(kept_rows(self.cache, names[part]))
            return part in names and names[part] in self.cache

        return {part: seconds for part, seconds in self.cost.parts.items() if not is_cached(part)}

    @property
    def seconds_left(self) -> float:
        """Its expected time, given what the cache holds."""
        return START_SECONDS + sum(self.parts_left.values())

    def forget(self) -> None:
        """Drop its entries from the cache, so that its work is done again."""
        if self.rule == "audit_columns":
            self.cache.drop(f"{self.job.params.cached.folder}/audit.*.json")
        elif isinstance(name := self.job.params.get("cached"), str):
            self.cache.drop(name)
        for prefix in self._prefixes():
            self.cache.drop(f"{prefix}*.json")

    def forget_failures(self) -> None:
        """Drop its failed selections from the cache, and the rows that hold any."""
        for prefix in self._prefixes():
            self.cache.drop(f"{prefix}*.failed.json")
            for path in self.cache.folder.glob(f"{prefix}scores.*.json"):
                if failed_rows(read_json(path) or {}):
                    path.unlink()

    def _prefixes(self) -> list[str]:
        """Return how the names of its selections begin."""
        params = self.job.params
        return [each for e in params.get("selectors", ()) for each in params.cached.prefixes(e)]

    def _names(self) -> dict[str, str]:
        """Return the name in the cache of each part of its work."""
        params = self.job.params
        if isinstance(keys := params.get("cached", ""), str):
            return {"": keys} if keys else {}
        kept = {variant: self.cache.get(name) for variant, name in keys.recipes.items()}
        recipes = {variant: each["recipe"] if each else "" for variant, each in kept.items()}
        if self.rule == "audit_columns":
            return {"": keys.audited(recipes)}
        return {entry.name: keys.scores(entry, recipes) for entry in params.selectors}


def describe_plan(experiment: Experiment, left: Collection[Planned]) -> Iterator[str]:
    """Tabulate the jobs that would run, with their estimated cost."""
    if not left:
        yield "Nothing to do: the results are up to date."
        return
    rows = [
        (
            rule,
            len(some),
            sum(not job.parts_left for job in some),
            sum(job.seconds_left for job in some) / 3600,
            max(job.seconds_left for job in some) / 60,
            round(max(job.cost.memory_mb for job in some), -1),
            sum(job.cost.disk_mb for job in some),
        )
        for rule, some in _by_rule(left)
    ]
    header = ("rule", "jobs", "cached", "core-hours", "longest (min)", "memory (MB)", "disk (MB)")
    yield tabulate(rows, header, floatfmt=("", "", "", ".2f", ".1f", ".0f", ".1f"))
    if not all(job.parts_left for job in left):
        yield "A cached job evolves and selects nothing."
    yield "These are estimates. The time of a selector that isn't built in is a guess."
    yield from describe_savings(experiment, left)


def describe_savings(experiment: Experiment, left: Collection[Planned]) -> Iterator[str]:
    """If a run is long, say where its time goes and what would shorten it."""
    total, saved = sum(job.seconds_left for job in left), 0.0
    shares: dict[tuple[str, ...], float] = defaultdict(float)
    size = "tracks" if experiment.tracks else "problems"
    for job in left:
        for part, seconds in job.parts_left.items() if job.rule in _REMEDIES else ():
            names = {"dataset": job.dataset, "selector": part, "size": size}
            shares[tuple(text.format(**names) for text in _REMEDIES[job.rule])] += seconds
        if job.rule == "augment_table" and job.parts_left:
            dataset = experiment.datasets[job.dataset]
            search = dataset.search(job.variant)
            saved += VARIANTS[job.variant].saved_by_sampling(*dataset.shape, search)
    yield from suggest_sampling("`gp: {{sample_rows: {}}}`", saved, total)
    if total <= LONG_SECONDS:
        return
    yield f"This run will take about {total / 3600:,.1f} core-hours. To make it cheaper:"
    for (what, remedy), seconds in sorted(shares.items(), key=lambda item: -item[1])[:3]:
        if seconds >= total / 20:
            yield f"  {what} is {seconds / total:.0%} of it: {remedy}"
    if experiment.datasets:
        yield "  Fewer `seeds` shorten it in proportion."
    yield "  A run that is stopped goes on where it was."


def describe_status(jobs: Collection[Planned], left: Collection[Planned]) -> Iterator[str]:
    """Tabulate the jobs that are done, and list those that failed."""
    rows, logs = [], {job.log for job in left}
    for rule, some in _by_rule(jobs):
        undone = [job for job in some if job.log in logs]
        failed = sum("error" in job.record for job in undone)
        started = sum(job.has_run_since(0) and not job.record for job in undone)
        waiting = len(undone) - started - failed
        rows.append((rule, len(some) - len(undone), started, failed, waiting, len(some)))
    yield tabulate(rows, ("rule", "done", "started", "failed", "waiting", "jobs"))
    seconds = sum(job.seconds_left for job in left)
    share = 1 - seconds / max(1, sum(job.cost.seconds for job in jobs))
    yield f"{share:.0%} of the work is done; about {seconds / 3600:.2f} core-hours are left."
    yield from describe_errors(left)


def describe_errors(jobs: Iterable[Planned], *, ended: bool = False) -> Iterator[str]:
    """List the jobs that failed. Once they have `ended`, those that didn't finish were killed."""
    found: dict[tuple[str, str], list[Planned]] = defaultdict(list)
    for job in jobs:
        if "error" in (record := job.record) or (ended and not record):
            found[job.rule, record.get("error", "it was killed or stopped")].append(job)
    for (rule, cause), (first, *others) in found.items():
        more = f" and {len(others)} more" if others else ""
        yield f"{rule} {first.name}{more} failed: {cause} (see {first.log})"


def describe_failures(
    results: Path, jobs: Iterable[Planned], limit: int | None = None
) -> Iterator[str]:
    """List the selectors that failed, once for each dataset and cause."""
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for file in filter(None, (planned.job.output.get("outcome") for planned in jobs)):
        for row in (read_json(Path(file)) or {}).get("failures", ()):
            cause = (row["selector"], row["dataset"], row["status"], row["message"])
            found[cause].append(str(results / row["log"]))
    for (selector, dataset, status, message), logs in sorted(found.items())[:limit]:
        count = "1 row" if len(logs) == 1 else f"{len(logs)} rows"
        yield f"{selector} on {dataset}: {status} in {count}: {message} (see {min(logs)})"
    if limit is not None and len(found) > limit:
        yield f"`featforge status` lists {len(found) - limit} more."
    if found:
        yield "The target `retry_failed` runs the failed rows again."


def at_most(limit: int, notes: Iterable[str]) -> list[str]:
    """Return the first few distinct notes, and count the rest."""
    distinct = list(dict.fromkeys(notes))
    rest = len(distinct) - limit
    return distinct[:limit] + ([f"The jobs' logs have {rest} more notes."] if rest > 0 else [])


def _by_rule(jobs: Collection[Planned]) -> list[tuple[str, Collection[Planned]]]:
    rules = defaultdict(list)
    for job in jobs:
        rules[job.rule].append(job)
    return [*sorted(rules.items()), ("total", jobs)]
