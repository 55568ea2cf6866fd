"""One invocation of Snakemake: its config, its lock, and what happens before and after the jobs.

This and `directives.py` are all that touch Snakemake's `workflow` object.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import wraps
from pathlib import Path
from typing import Any, ClassVar

import yaml
from filelock import Timeout
from snakemake.logging import logger
from snakemake.utils import update_config

from featforge._errors import InputError
from featforge._files import write_text
from featforge._locks import file_lock
from featforge.experiment import progress
from featforge.experiment.config import as_yaml, resolve, retyped
from featforge.experiment.merging import merge
from featforge.experiment.stages import Experiment
from featforge.experiment.stages.job import Job
from featforge.experiment.stamps import write_usage
from featforge.experiment.store import store_paths

REDRAWING = {"figures", "report"}


def refusing_plainly(function: Callable[..., Any]) -> Callable[..., Any]:
    """End with the message alone on bad input, where Snakemake would print a traceback."""

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except (InputError, OSError) as error:
            sys.exit(f"Error: {error}")

    return wrapper


class Flow:
    """What the Snakefile calls."""

    #: The last one made, for the commands that run Snakemake in their own process.
    latest: ClassVar["Flow | None"] = None

    @refusing_plainly
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.workflow = workflow
        update_config(config, retyped(workflow.config_settings.config))
        self.config = resolve(config, workflow.overwrite_configfiles)
        self.results = Path("results", self.config["run"])
        if not workflow.is_main_process:  # A cluster's node reads this again, after any edit.
            self.config = yaml.safe_load((self.results / "config.yaml").read_bytes())
        self.experiment = Experiment(self.config)
        self.jobs: dict[tuple[str, ...], Job] = {}
        #: Expected seconds by Snakemake's job number, once the run has started.
        self.work: dict[int, float] = {}
        self.failed: list[str] = []
        self._began = time.time()
        self._held = ExitStack()
        # No hook runs for these two.
        if "--unlock" in sys.argv:
            (self.results / "work" / "run.lock.held").unlink(missing_ok=True)
        if "--delete-all-output" in sys.argv and self.results.is_dir():
            self._lock()
        Flow.latest = self

    @property
    def asked(self) -> set[str]:
        """The targets on the command line, which are known once the Snakefile has been read."""
        return set(self.workflow.dag_settings.targets)

    @refusing_plainly
    def job(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        """Return one job. Building it checks the user's files, before anything runs."""
        identity = (rule, *sorted(f"{name}={value}" for name, value in wildcards.items()))
        if identity not in self.jobs:
            self.jobs[identity] = self.experiment.job(rule, dict(wildcards.items()))
            self.jobs[identity].cost  # noqa: B018 (reads the table's shape)
        return self.jobs[identity]

    @refusing_plainly
    def dataset_targets(self) -> list[str]:
        """Name the datasets, which can't share a name with a rule."""
        for name in filter(self.workflow.is_rule, self.config["datasets"]):
            raise InputError(f"config: a dataset can't be called {name!r}, which is a rule")
        return list(self.config["datasets"])

    def is_retried(self, job: Job) -> bool:
        """Say whether the job has failed rows that are to be run again."""
        return "retry_failed" in self.asked and bool(job.stamp.notes("failures"))

    def scheduled(self) -> dict[Job, Any]:
        """Return the jobs that Snakemake will run, each with Snakemake's own object for it."""
        theirs = (each for each in self.workflow.dag.needrun_jobs() if each.is_shell)
        return {self.job(each.rule.name, each.wildcards): each for each in theirs}

    @refusing_plainly
    def start(self) -> None:
        """Take the lock, record the config, and ready the cache."""
        self._lock()
        _lift_default_rate_limit(self.workflow)
        self._scheduled = self.scheduled()
        if not self._only_redraws():
            write_text(self.results / "config.yaml", as_yaml(self.config))
        self.experiment.cache({job.shelf for job in self._scheduled}).restock()
        cache = self.experiment.cache()
        for job, theirs in self._scheduled.items():
            # Snakemake fails a job whose input is dated in the future.
            for path in map(Path, theirs.input):
                if path.is_file() and path.stat().st_mtime > self._began:
                    os.utime(path)
            forced = self.workflow.dag.reason(theirs).forced
            if (forced or self.is_retried(job)) and not self.workflow.touch:
                job.stamp.path.unlink(missing_ok=True)
                job.forget(cache, failures_only=not forced)
        left = {job: job.seconds_left(cache) for job in self._scheduled}
        self.work = {theirs.jobid: left[job] for job, theirs in self._scheduled.items()}
        if not self.workflow.touch:
            for line in (*self.experiment.notes(left), *progress.describe_savings(left)):
                logger.warning(line)

    def conclude(self, succeeded: bool) -> None:
        """Complete the results, and say what failed."""
        if self.workflow.touch:
            self._accept_touched()
        elif not self._only_redraws():
            self._catch_up()
        for scratch in self.results.rglob(".partial-*") if succeeded else ():
            with suppress(FileNotFoundError):
                if scratch.stat().st_mtime < self._began:  # left by a job that was killed
                    scratch.unlink()
        self._held.close()
        if not succeeded:
            recent = (job for job in self._scheduled if job.stamp.is_since(self._began))
            self.failed = list(progress.describe_errors(recent, ended=True))
        warnings = (text for job in self._scheduled for text in job.stamp.notes("warnings"))
        for line in (*progress.at_most(5, warnings), *self.failed, *self.closing(succeeded)):
            logger.warning(line)

    def closing(self, succeeded: bool) -> Iterator[str]:
        """Say which selectors failed, and where the results are."""
        yield from progress.describe_failures(self.jobs.values(), limit=5)
        if not succeeded:
            return
        for store in store_paths(self.results) if not self._only_redraws() else ():
            if store not in self.experiment.stores:
                yield f"{store} is not in the config. Delete it to drop its rows."
        if any(job.rule in ("write_report", "report") for job in self.jobs.values()):
            yield f"The report is {self.results / 'report.html'}"
        else:
            yield f"The results are in {self.results}/"

    def _lock(self) -> None:
        """Keep out other runs. Snakemake's own lock lets in one that makes other files."""
        (self.results / "work").mkdir(parents=True, exist_ok=True)
        try:
            self._held.enter_context(file_lock(self.results / "work" / "run.lock", wait=False))
        except Timeout:
            raise InputError(
                f"another run is using {self.results}/. Wait for it, or choose another `run`. "
                "If it was killed, add --unlock to the command once"
            ) from None

    def _catch_up(self) -> None:
        """Show what is finished in the merged files, if the run stopped short of them."""
        ran = {job.rule for job in self._scheduled if job.stamp.holds()}
        with suppress(OSError):  # A full disk has been reported by the job that met it.
            write_usage(self.results)
            if ran & {"store_scores", "store_suite"} and "merge_stores" not in ran:
                try:
                    merge(self.results)
                except InputError as error:
                    logger.warning(str(error))

    def _accept_touched(self) -> None:
        """Under --touch, the files that exist count as made with today's settings."""
        for job, theirs in self._scheduled.items():
            files = [Path(name) for name in (*theirs.input, *theirs.output)]
            if theirs.output and all(path.is_file() for path in files):
                job.stamp.finish(files, **job.stamp.read())

    def _only_redraws(self) -> bool:
        return bool(self.asked) and self.asked <= REDRAWING


def _lift_default_rate_limit(workflow: Any) -> None:
    """Drop Snakemake's limit of 100 jobs a second, which no flag can turn off.

    Under any limit, each finished job leaves one more timer that goes through all the waiting jobs
    every second. A hundred jobs into a long run, that takes half a core.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
