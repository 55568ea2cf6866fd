"""What to ask a scheduler for."""

import math

from featforge.experiment.jobs import Job

SHORT_SECONDS = 120  # A job expected to take less shares a submission with others.

_SNAKEMAKE_MB = 400  # A submission runs two Snakemake processes around the job.
_SLACK_SECONDS = 300  # for a cold kernel cache and a slow file system


def is_short(job: Job) -> bool:
    """Say whether the job is too short to be worth a submission of its own."""
    return max(job.seconds, job.time_limit) < SHORT_SECONDS


def memory_mb(job: Job, attempt: int) -> int:
    """Return half as much again as expected, doubled at each retry."""
    return math.ceil((1.5 * job.memory_mb + _SNAKEMAKE_MB) / 100) * 100 * 2 ** (attempt - 1)


def minutes(job: Job, attempt: int) -> int:
    """Return three times as long as expected, tripled at each retry, or what the config allows."""
    expected = (3 * job.seconds + _SLACK_SECONDS) * 3 ** (attempt - 1)
    allowed = job.time_limit * attempt + _SLACK_SECONDS
    return math.ceil(max(expected, allowed) / 60)
