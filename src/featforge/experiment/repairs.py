"""Putting right what wrong clocks, killed jobs and a run that stops short leave in the results."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from featforge.experiment.internals import Scheduled
from featforge.experiment.merging import merge
from featforge.experiment.stages.job import Job
from featforge.experiment.stamps import write_usage


def redate(inputs: Iterable[Path], began: float) -> None:
    """Bring back the files that are dated in the future, for which Snakemake would fail a job."""
    for path in inputs:
        if path.is_file() and path.stat().st_mtime > began:
            os.utime(path)


def catch_up(results: Path, jobs: Iterable[Job]) -> None:
    """Show what is finished in the merged files, if the run stopped short of them."""
    ran = {job.rule for job in jobs if job.stamp.holds()}
    with suppress(OSError):  # A full disk has been reported by the job that met it.
        write_usage(results)
        if ran & {"store_scores", "store_suite"} and "merge_stores" not in ran:
            merge(results)


def accept_touched(jobs: Mapping[Job, Scheduled]) -> None:
    """Under --touch, the files that exist count as made with today's settings."""
    for job, scheduled in jobs.items():
        files = [*scheduled.inputs, *scheduled.outputs]
        if scheduled.outputs and all(path.is_file() for path in files):
            job.stamp.finish(files, **job.stamp.read())


def remove_scratch(results: Path, began: float) -> None:
    """Delete the half-written files of jobs that were killed in earlier runs."""
    for scratch in results.rglob(".partial-*"):
        with suppress(FileNotFoundError):
            if scratch.stat().st_mtime < began:
                scratch.unlink()
