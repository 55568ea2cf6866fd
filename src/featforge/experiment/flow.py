"""One invocation of Snakemake: its config, its jobs, and the steps before and after them."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any, ClassVar

import yaml
from snakemake.logging import logger
from snakemake.utils import update_config

from featforge._errors import InputError
from featforge._files import write_text
from featforge.experiment import locking, progress, repairs
from featforge.experiment.config import as_yaml, resolve, retyped
from featforge.experiment.fork_server import fork_server
from featforge.experiment.internals import Scheduled, Snakemake
from featforge.experiment.stages import Experiment
from featforge.experiment.stages.costs import START_SECONDS
from featforge.experiment.stages.job import Job, describe_reuse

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
        self.snakemake = Snakemake(workflow)
        update_config(config, retyped(self.snakemake.overrides))
        self.config = resolve(config, self.snakemake.configfiles)
        self.results = Path("results", self.config["run"])
        if not self.snakemake.is_controller:  # The user may have edited the config since.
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
            locking.unlock(self.results)
        if "--delete-all-output" in sys.argv and self.results.is_dir():
            self._held.enter_context(locking.lock(self.results))
        Flow.latest = self

    @property
    def asked(self) -> set[str]:
        """The targets on the command line."""
        return self.snakemake.targets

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
        for name in self.config["datasets"]:
            if self.snakemake.is_rule(name):
                raise InputError(f"config: a dataset can't be called {name!r}, which is a rule")
        return list(self.config["datasets"])

    def is_retried(self, job: Job) -> bool:
        """Say whether the job has failed rows that are to be run again."""
        return "retry_failed" in self.asked and bool(job.stamp.notes("failures"))

    def scheduled(self) -> dict[Job, Scheduled]:
        """Return the jobs that Snakemake will run."""
        return {self.job(each.rule, each.wildcards): each for each in self.snakemake.scheduled()}

    @refusing_plainly
    def start(self) -> None:
        """Take the lock, record the config, and ready the cache."""
        snakemake = self.snakemake
        self._held.enter_context(locking.lock(self.results))
        snakemake.lift_default_rate_limit()
        self._scheduled = self.scheduled()
        if not self._only_redraws():
            write_text(self.results / "config.yaml", as_yaml(self.config))
        self.experiment.cache({job.shelf for job in self._scheduled}).restock()
        cache = self.experiment.cache()
        for job, scheduled in self._scheduled.items():
            repairs.redate(scheduled.inputs, self._began)
            if (scheduled.forced or self.is_retried(job)) and not snakemake.touches:
                job.stamp.path.unlink(missing_ok=True)
                job.forget(cache, failures_only=not scheduled.forced)
        left = {job: job.seconds_left(cache) for job in self._scheduled}
        self.work = {scheduled.number: left[job] for job, scheduled in self._scheduled.items()}
        if snakemake.touches:
            return
        for line in (*self.experiment.notes(left), *progress.describe_savings(left)):
            logger.warning(line)
        # The server pays for itself once two jobs would import the libraries.
        pays = sum(seconds >= START_SECONDS for seconds in left.values()) > 1
        if pays and snakemake.runs_locally and not snakemake.uses_conda:
            self._held.enter_context(fork_server())

    def conclude(self, succeeded: bool) -> None:
        """Complete the results, and say what failed."""
        with self._held:
            if self.snakemake.touches:
                repairs.accept_touched(self._scheduled)
            elif not self._only_redraws():
                try:
                    repairs.catch_up(self.results, self._scheduled)
                except InputError as error:
                    logger.warning(str(error))
            if succeeded:
                repairs.remove_scratch(self.results, self._began)
        if not succeeded:
            recent = (job for job in self._scheduled if job.stamp.is_since(self._began))
            self.failed = list(progress.describe_errors(recent, ended=True))
        warnings = (text for job in self._scheduled for text in job.stamp.notes("warnings"))
        for line in (*progress.at_most(5, warnings), *self.failed, *self.closing(succeeded)):
            logger.warning(line)

    def closing(self, succeeded: bool) -> Iterator[str]:
        """Say which selectors failed, and where the results are."""
        yield from describe_reuse(self.jobs.values(), self._began) if succeeded else ()
        yield from progress.describe_failures(self.jobs.values(), limit=5)
        if succeeded:
            if not self._only_redraws():
                yield from progress.describe_strays(self.results, self.experiment.stores)
            yield progress.describe_place(self.results, self.jobs.values())

    def _only_redraws(self) -> bool:
        return bool(self.asked) and self.asked <= REDRAWING
