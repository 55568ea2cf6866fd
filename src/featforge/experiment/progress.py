"""What a run has left to do, and what has gone wrong, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tabulate import tabulate

from featforge.experiment.jobs import Job, pending, with_needs


def describe_plan(targets: Sequence[Job]) -> Iterator[str]:
    """Tabulate the jobs that would run, with their estimated cost."""
    jobs = pending(targets)
    if not jobs:
        yield "Nothing to do: the results are up to date."
        return
    rows = [
        (
            rule,
            len(some),
            sum(job.seconds for job in some) / 3600,
            max(job.seconds for job in some) / 60,
            round(max(job.memory_mb for job in some), -1),
            sum(job.disk_mb for job in some),
        )
        for rule, some in (*_by_rule(jobs).items(), ("total", jobs))
    ]
    header = ("rule", "jobs", "core-hours", "longest (min)", "memory (MB)", "disk (MB)")
    yield tabulate(rows, header, floatfmt=("", "", ".2f", ".1f", ".0f", ".1f"))
    yield "These are estimates. The time of a selector that isn't built in is a guess."


def describe_status(targets: Sequence[Job]) -> Iterator[str]:
    """Tabulate the jobs that are done, and list the failures."""
    jobs, left = with_needs(targets), set(pending(targets))
    failed = [job for job in jobs if job in left and job.error_path.exists()]
    rows = []
    for rule, some in (*_by_rule(jobs).items(), ("total", jobs)):
        waiting = [job for job in some if job in left]
        errors = sum(job in failed for job in waiting)
        started = sum(job.log.exists() and job not in failed for job in waiting)
        done = len(some) - len(waiting)
        rows.append((rule, done, started, errors, len(waiting) - started - errors, len(some)))
    yield tabulate(rows, ("rule", "done", "started", "failed", "waiting", "jobs"))
    seconds = sum(job.seconds for job in left)
    share = 1 - seconds / max(1, sum(job.seconds for job in jobs))
    yield f"{share:.0%} of the work is done; about {seconds / 3600:.2f} core-hours are left."
    for job in failed:
        yield f"{job.rule} {job.name} failed: {job.error_path.read_text().strip()} (see {job.log})"
    yield from describe_failures(jobs)


def describe_failures(jobs: Iterable[Job], limit: int | None = None) -> Iterator[str]:
    """List the selectors that failed, once for each dataset and cause."""
    found: dict[tuple[str, ...], dict[tuple[int, str], str]] = defaultdict(dict)
    for job in jobs:
        for row in job.failures():
            cause = (row["selector"], row["dataset"], row["status"], row["message"])
            found[cause][row["seed"], row["variant"]] = str(job.results / row["log"])
    for (selector, dataset, status, message), logs in sorted(found.items())[:limit]:
        count = f"{len(logs)} row{'s' * (len(logs) > 1)}"
        yield f"{selector} on {dataset}: {status} in {count}: {message} (see {logs[min(logs)]})"
    if limit is not None and len(found) > limit:
        yield f"`featforge status` lists {len(found) - limit} more."
    if found:
        yield "The target `retry_failed` runs the failed rows again."


def _by_rule(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    rules = defaultdict(list)
    for job in jobs:
        rules[job.rule].append(job)
    return rules
