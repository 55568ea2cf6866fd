"""Presents the jobs of `featforge.experiment` to Snakemake. The Snakefile includes this file.

Snakemake deletes a job's outputs before it runs, and again if a sibling in its group fails, and
it misses changes once its own records are gone. So results are never declared as outputs. A job's
output is an empty flag, which is set or cleared from the job's stamp as the graph is built.
"""

import os
import sys
import time
from contextlib import suppress
from functools import wraps
from pathlib import Path

from snakemake.logging import logger
from snakemake.utils import update_config

from featforge import InputError
from featforge._files import write_text
from featforge.experiment import progress, requests
from featforge.experiment.config import TARGETS, as_yaml, resolve, retyped
from featforge.experiment.graph import Experiment, Redrawing
from featforge.experiment.jobs import digest
from featforge.experiment.store import store_paths, write_usage

REDRAWING = {"figures", "report"}


def refusing_plainly(function):
    """End with the message alone on bad input, where Snakemake would print a traceback."""

    @wraps(function)
    def wrapper(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except (InputError, OSError) as error:
            sys.exit(f"Error: {error}")

    return wrapper


class Flow:
    """One invocation of the workflow."""

    @refusing_plainly
    def __init__(self, workflow, config):
        self.workflow = workflow
        update_config(config, retyped(workflow.config_settings.config))
        self.config = resolve(config, workflow.overwrite_configfiles)
        self.experiment = Experiment(self.config)
        self.python = sys.executable
        self.scripts = Path(workflow.basedir, "workflow", "scripts")
        self.flags = Path(".snakemake", "featforge", "flags", self.config["run"])
        self.now = time.time()
        self.seen = set()
        # Scripts read this copy, which holds still while the user edits the original.
        text = as_yaml(self.config)
        self.config_copy = Path(".snakemake", "featforge", f"{digest(text)}.yaml")
        if not self.config_copy.exists():
            write_text(self.config_copy, text)

    @property
    def asked(self):
        """The targets on the command line, which are known once the Snakefile has been read."""
        return set(self.workflow.dag_settings.targets)

    def step(self, rule):
        """Return the directives of a rule."""
        return Step(self, rule)

    @refusing_plainly
    def other_targets(self):
        """Name every target but `all`."""
        for name in filter(self.workflow.is_rule, self.experiment.datasets):
            raise InputError(f"config: a dataset can't be called {name!r}, which is a rule")
        return [name for name in (*TARGETS, *self.experiment.datasets) if name != "all"]

    def target(self, name):
        """Return the input function of a target."""
        return lambda wildcards: self.flags_of(self.jobs(name))

    @refusing_plainly
    def jobs(self, target):
        """Return a target's jobs. Building them checks the user's files, before anything runs."""
        return self.experiment.target(target)

    def needs(self, job):
        """Return the flags that a job waits for."""
        if not isinstance(job, Redrawing):
            return self.flags_of(job.needs)
        # As in `snakemake wine report`.
        others = sorted(self.asked - REDRAWING)
        return self.flags_of(each for name in others for each in self.jobs(name))

    def flags_of(self, jobs):
        """Return the jobs' flags, having made each agree with its stamp."""
        flags = {job: self.flags / job.rule / f"{job.name}.{job.key}" for job in jobs}
        for job, flag in flags.items():
            if self.workflow.is_main_process and job not in self.seen:
                self.seen.add(job)
                self._align(job, flag)
        return list(map(str, flags.values()))

    def _is_retried(self, job):
        return "retry_failed" in self.asked and bool(job.failures())

    def _align(self, job, flag):
        # Looking at the flag first spares one that a live run sets in the meantime.
        was_set = flag.exists()
        if job.is_done() and not self._is_retried(job):
            flag.parent.mkdir(parents=True, exist_ok=True)
            flag.touch()
            # With one time for all, no flag is newer than another.
            os.utime(flag, (self.now, self.now))
        elif was_set:
            flag.unlink(missing_ok=True)

    @refusing_plainly
    def start(self):
        """Record the config, and void the stamps of jobs that are to run although done."""
        if not self._only_redraws():
            write_text(self.experiment.results / "config.yaml", as_yaml(self.config))
        dag = self.workflow.dag
        for scheduled in dag.needrun_jobs():
            if scheduled.output:
                job = self.experiment.find(scheduled.rule.name, scheduled.wildcards.name)
                if dag.reason(scheduled).forced:
                    job.forget()
                elif self._is_retried(job):
                    job.forget(failures_only=True)

    def conclude(self, succeeded):
        """Complete the run record, and don't let failed selectors pass unnoticed."""
        results = self.experiment.results
        if (results / "jobs").is_dir():
            with suppress(OSError):  # A full disk has been reported by the job that met it.
                write_usage(results)
        for line in progress.describe_failures(self.seen, limit=5):
            logger.warning(line)
        if not succeeded:
            return
        for scratch in results.rglob(".partial-*"):
            with suppress(FileNotFoundError):
                if scratch.stat().st_mtime < self.now:  # left by a job that was killed
                    scratch.unlink()
        listed = {dataset.slug for dataset in self.experiment.datasets.values()}
        for store in store_paths(results):
            if store.stem not in listed and not self._only_redraws():
                logger.info(f"{store} is not in the config. Delete it to drop its rows.")
        logger.info(f"The results are in {results}/")

    def _only_redraws(self):
        return bool(self.asked) and self.asked <= REDRAWING


class Step:
    """The directives of one rule, as functions of the job that its wildcards name."""

    def __init__(self, flow, rule):
        def job(wildcards):
            return flow.experiment.find(rule, wildcards.name)

        attempts = flow.config["attempts"]
        self.needs = lambda wildcards: flow.needs(job(wildcards))
        self.flag = f"{flow.flags}/{rule}/{{name}}.{{key,[0-9a-f]+}}"
        self.log = f"{flow.experiment.results}/logs/{rule}/{{name}}.{{key}}.log"
        self.retries = attempts - 1
        self.priority = lambda wildcards: round(job(wildcards).seconds)
        self.group = lambda wildcards: (
            f"short_{rule}" if requests.is_short(job(wildcards)) else None
        )
        self.resources = {
            "mem_mb": lambda wildcards, attempt: requests.memory_mb(job(wildcards), attempt),
            "runtime": lambda wildcards, attempt: requests.minutes(job(wildcards), attempt),
            # A resource is the only way to tell a script which attempt it is. As text, it is
            # not summed over a group.
            "attempt": lambda wildcards, attempt: f"#{attempt}",
        }
        # Snakemake evaluates `shell:` as a job starts, so this must be the same for every rule.
        self.command = (
            "{flow.python:q} {flow.scripts:q}/{rule}.py {flow.config_copy:q} {wildcards.name:q} "
            "{wildcards.key} {resources.attempt:q} {threads}"
        )
