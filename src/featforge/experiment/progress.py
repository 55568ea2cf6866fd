"""What a run has left to do, and what has gone wrong, in words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from tabulate import tabulate

from featforge._cache import Cache
from featforge.augment.catalogue import VARIANTS
from featforge.augment.costs import saved_by_sampling, suggest_sampling
from featforge.experiment.stages.job import Job
from featforge.experiment.stages.real import Augmentation
from featforge.experiment.store import store_paths

LONG_SECONDS = 3600


def describe_plan(jobs: Collection[Job], cache: Cache) -> Iterator[str]:
    """Tabulate the jobs that would run, with their estimated cost."""
    if not jobs:
        yield "Nothing to do: the results are up to date."
        return
    left = {job: job.seconds_left(cache) for job in jobs}
    cached = {job for job in jobs if job.is_cached(cache)}
    rows = [
        (
            rule,
            len(some),
            len(cached.intersection(some)),
            sum(left[job] for job in some) / 3600,
            max(left[job] for job in some) / 60,
            round(max(job.cost.memory_mb for job in some), -1),
            sum(job.cost.disk_mb for job in some),
        )
        for rule, some in _by_rule(jobs)
    ]
    header = ("rule", "jobs", "cached", "core-hours", "longest (min)", "memory (MB)", "disk (MB)")
    yield tabulate(rows, header, floatfmt=("", "", "", ".2f", ".1f", ".0f", ".1f"))
    if cached:
        yield "A cached job evolves and selects nothing."
    yield "These are estimates. The time of a selector that isn't built in is a guess."
    yield from describe_savings(left)


def describe_savings(left: Mapping[Job, float]) -> Iterator[str]:
    """If a run is long, say where its time goes and what would shorten it."""
    total = sum(left.values())
    saved = sum(_sampling_share(job) * seconds for job, seconds in left.items())
    yield from suggest_sampling("`gp: {{sample_rows: {}}}`", saved, total)
    if total <= LONG_SECONDS:
        return
    parts: Counter[tuple[str, str]] = Counter()
    for job, seconds in left.items():
        shares = job.shares()
        for part, share in shares.items():
            parts[part] += seconds * share / sum(shares.values())  # type: ignore[assignment]
    yield f"This run will take about {total / 3600:,.1f} core-hours. To make it cheaper:"
    for (what, remedy), seconds in parts.most_common(3):
        yield f"  {what} is {seconds / total:.0%} of it: {remedy}"
    yield "  Fewer `seeds` shorten it in proportion. A run that is stopped goes on where it was."


def _sampling_share(job: Job) -> float:
    """Return the share of a job's time that `sample_rows` would save."""
    if not isinstance(job, Augmentation):
        return 0
    variant, search = VARIANTS[job.variant], job.dataset.search(job.variant)
    return saved_by_sampling(variant, *job.dataset.shape, search) / job.cost.seconds


def describe_status(jobs: Collection[Job], left: Mapping[Job, float]) -> Iterator[str]:
    """Tabulate the jobs that are done, and list the failures."""
    rows = []
    for rule, some in _by_rule(jobs):
        stamps = [job.stamp.read() for job in some if job in left]
        failed = sum("error" in stamp for stamp in stamps)
        started = sum("log" in stamp for stamp in stamps) - failed
        waiting = len(stamps) - started - failed
        rows.append((rule, len(some) - len(stamps), started, failed, waiting, len(some)))
    yield tabulate(rows, ("rule", "done", "started", "failed", "waiting", "jobs"))
    seconds = sum(left.values())
    share = 1 - seconds / max(1, sum(job.cost.seconds for job in jobs))
    yield f"{share:.0%} of the work is done; about {seconds / 3600:.2f} core-hours are left."
    yield from describe_errors(left)
    yield from describe_failures(jobs)


def describe_errors(jobs: Iterable[Job], *, ended: bool = False) -> Iterator[str]:
    """List the jobs that failed. Once a run has `ended`, those that didn't finish were killed."""
    found: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for job in jobs:
        stamp = job.stamp.read()
        if "error" in stamp or (ended and "log" in stamp):
            cause = stamp.get("error", "it was killed or stopped")
            found[job.rule, cause].append((job.name, stamp["log"]))
    for (rule, cause), ((name, log), *others) in found.items():
        more = f" and {len(others)} more" if others else ""
        yield f"{rule} {name}{more} failed: {cause} (see {log})"


def describe_failures(jobs: Iterable[Job], limit: int | None = None) -> Iterator[str]:
    """List the selectors that failed, once for each dataset and cause."""
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for job in jobs:
        for row in job.stamp.notes("failures"):
            cause = (row["selector"], row["dataset"], row["status"], row["message"])
            found[cause].append(str(job.results / row["log"]))
    for (selector, dataset, status, message), logs in sorted(found.items())[:limit]:
        count = f"{len(logs)} row{'s' * (len(logs) > 1)}"
        yield f"{selector} on {dataset}: {status} in {count}: {message} (see {min(logs)})"
    if limit is not None and len(found) > limit:
        yield f"`featforge status` lists {len(found) - limit} more."
    if found:
        yield "The target `retry_failed` runs the failed rows again."


def describe_strays(results: Path, configured: Collection[Path]) -> Iterator[str]:
    """List the stores whose rows are still merged, although the config has dropped them."""
    for store in store_paths(results):
        if store not in configured:
            yield f"{store} is not in the config. Delete it to drop its rows."


def describe_place(results: Path, jobs: Iterable[Job]) -> str:
    """Say where to look now."""
    if any(job.rule in ("write_report", "report") for job in jobs):
        return f"The report is {results / 'report.html'}"
    return f"The results are in {results}/"


def at_most(limit: int, notes: Iterable[str]) -> list[str]:
    """Return the first few distinct notes, and count the rest."""
    distinct = list(dict.fromkeys(notes))
    rest = len(distinct) - limit
    return distinct[:limit] + ([f"The jobs' logs have {rest} more notes."] if rest > 0 else [])


def _by_rule(jobs: Collection[Job]) -> list[tuple[str, Collection[Job]]]:
    rules = defaultdict(list)
    for job in jobs:
        rules[job.rule].append(job)
    return [*sorted(rules.items()), ("total", jobs)]
