"""One invocation of Snakemake: its config, what its jobs ask for, and its hooks.

Only this module uses parts of Snakemake that aren't documented: its list of jobs and its settings.
pyproject.toml allows only the versions on which they are tested.
"""

import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import yaml
from filelock import Timeout
from snakemake.logging import logger
from snakemake.shell import shell
from snakemake.utils import update_config

import featforge
from featforge._cache import Cache, digest, read_json
from featforge._errors import InputError
from featforge._files import file_lock, write_text
from featforge.evaluation.needs import hold, state
from featforge.experiment import progress
from featforge.experiment.config import Experiment, resolve, retyped
from featforge.experiment.costs import SHORT_SECONDS, JobCost, job_cost
from featforge.experiment.merging import merge
from featforge.experiment.progress import Planned
from featforge.experiment.store import as_csv, records_of, store_paths

_COSTS = ("finished", "seconds", "cpu_seconds", "memory_mb", "attempt")


@contextmanager
def refusing_plainly() -> Iterator[None]:
    """End with the message alone on bad input, where Snakemake would print a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


class Invocation:
    """What the Snakefile calls. It completes `config` in place."""

    #: The last one made, for the commands that run Snakemake in their own process.
    latest: ClassVar["Invocation | None"] = None
    #: What the user typed, if that was not `snakemake`.
    command: ClassVar[str] = ""

    @refusing_plainly()
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self._workflow, self._began, self._held = workflow, time.time(), ExitStack()
        update_config(config, retyped(workflow.config_settings.config))
        self.config = resolve(config, workflow.overwrite_configfiles)
        self.results = Path("results", self.config["run"])
        if not workflow.is_main_process:  # A cluster's node: the user may have edited the config.
            self.config = yaml.safe_load((self.results / "config.yaml").read_bytes())
        config.clear()
        config |= self.config | {
            "command": self.command or shlex.join(["snakemake", *sys.argv[1:]])
        }
        self.experiment = Experiment(self.config)
        self.needs_key = cache(self._needs_key)
        #: The jobs that are to run, once the run has started.
        self.left: list[Planned] = []
        self.errors: list[str] = []

        # Without its own folder, as in a copy, Snakemake can't see that params have changed. This
        # input is then newer than every result, so each job starts and looks in the cache.
        private = Path(".snakemake", "featforge", self.config["run"])
        self.first_seen, self.redrawn = private / "first_seen", private / "redrawn"
        if workflow.is_main_process:
            self._touch_files_from_the_future()
            if not self.first_seen.exists():
                write_text(self.first_seen, "")

        sys.executable = shlex.quote(sys.executable)  # `script:` hands it to a shell as it is.
        methods = workflow.deployment_settings.deployment_method
        self._uses_conda = any(method.name == "CONDA" for method in methods)
        if self._uses_conda:
            path = shlex.quote(str(_lend_package())).replace("{", "{{").replace("}", "}}")
            shell.prefix(f"set -euo pipefail; export PYTHONPATH={path}; ")
        # No hook runs for these two. Without `flock`, a killed run leaves that file.
        if "--unlock" in sys.argv:
            (self.results / "work" / "run.lock.held").unlink(missing_ok=True)
        if "--delete-all-output" in sys.argv and self.results.is_dir():
            self._lock()
        Invocation.latest = self

    @property
    def targets(self) -> set[str]:
        """Those on the command line, which are known once the Snakefile has been read."""
        return set(self._workflow.dag_settings.targets)

    @property
    def only_redraws(self) -> bool:
        """Whether all the targets are views of scores that are stored already."""
        stored = store_paths(self.results) or (self.results / "combined").is_dir()
        views = tuple(f"{self.results}/{name}" for name in ("figures/", "tables/", "report.html"))
        files = self.targets - {"figures", "report"}
        return bool(self.targets) and all(stored and file.startswith(views) for file in files)

    def asked_at(self) -> Path:
        """Return an input that is newer than any result, for a rule that runs whenever asked."""
        write_text(path := self.first_seen.with_name("asked_at"), f"{self._began}\n")
        return path

    def resources(self, rule: str) -> dict[str, Callable[..., Any]]:
        """Return a rule's requests of a scheduler, which grow with each attempt."""
        cost, limits = partial(self.cost, rule), self.config["limits"]
        return {
            "mem_mb": lambda wildcards, attempt: cost(wildcards).request_mb(attempt, limits),
            "runtime": lambda wildcards, attempt: cost(wildcards).request_minutes(attempt, limits),
            # A resource is the only way to tell a script which attempt it is. As text, it is not
            # summed over a group.
            "attempt": lambda wildcards, attempt: f"#{attempt}",
        }

    def priority(self, rule: str) -> Callable[[Any], int]:
        """Return a rule's priority, which starts long jobs first."""
        return lambda wildcards: round(self.cost(rule, wildcards).seconds)

    def group(self, rule: str, starts: int) -> Callable[[Any], str | None]:
        """Put a rule's short jobs in groups, each of one dataset, since a group fails as a whole.

        The profile gives the size of `short_RULE`. A group asks for the sum of its jobs' times,
        which must fit the user's cap at the last of its `starts` too.
        """

        def name(wildcards: Any) -> str | None:
            cost, limits = self.cost(rule, wildcards), self.config["limits"]
            settings = self._workflow.group_settings
            if settings is None or max(cost.seconds, cost.allowed) >= SHORT_SECONDS:
                return None
            group, sizes = f"short_{rule}_{wildcards.dataset}", settings.group_components
            size = sizes.get(group, sizes.get(f"short_{rule}", 1))
            if limits["hours"]:
                size = min(size, 60 * limits["hours"] // cost.request_minutes(starts, limits))
            settings.group_components = {**sizes, group: max(1, int(size))}
            return group

        return name

    @refusing_plainly()
    def cost(self, rule: str, wildcards: Any) -> JobCost:
        """Estimate a job."""
        return job_cost(self.experiment, rule, dict(wildcards.items()))

    def jobs(self, left: bool = False) -> list[Planned]:
        """Return the jobs that run a script, or those of them that Snakemake finds `left` to do."""
        dag = self._workflow.dag
        jobs = [job for job in (dag.needrun_jobs() if left else dag.jobs) if job.log]
        datasets = {job.wildcards.get("dataset") for job in jobs if left} - {None}
        kept = Cache(self.results, self.experiment.stored(datasets))
        return [Planned(job, self.cost(job.rule.name, job.wildcards), kept) for job in jobs]

    @refusing_plainly()
    def start(self) -> None:
        """Take the lock, record the config, and ready the cache."""
        self._lock()
        # Under any limit of jobs a second, each finished job leaves a timer that goes through all
        # the waiting ones, which soon takes half a core. No flag turns the default limit off.
        limit = self._workflow.scheduling_settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            self._workflow.scheduler.job_rate_limiter = None
        if not self.only_redraws:
            text = yaml.safe_dump(self.config, sort_keys=False, allow_unicode=True)
            write_text(self.results / "config.yaml", text)
        if self._workflow.touch:
            return
        self.left = self.jobs(left=True)
        if self.left:
            self.left[0].cache.refill()
        # Snakemake also forces the jobs that a kill cut short, and their work must be kept.
        asked = self._workflow.dag_settings
        user_forces = asked.forceall or asked.forcerun or asked.forcetargets
        for planned in self.left:
            if user_forces and self._workflow.dag.reason(planned.job).forced:
                planned.forget()
            elif "retry_failed" in self.targets:
                planned.forget_failures()
        notes = self.experiment.notes({planned.dataset for planned in self.left})
        for line in (*notes, *progress.describe_savings(self.experiment, self.left)):
            logger.warning(line)

    def finish(self, succeeded: bool) -> None:
        """Complete the results, and say what failed."""
        ran = [planned for planned in self.left if planned.has_run_since(self._began)]
        done = [planned for planned in ran if "finished" in planned.record]
        rules = {planned.rule for planned in done}
        with self._held, suppress(OSError):  # A full disk has been reported by the job that met it.
            if rules & {"figures", "report", "redraw"}:
                write_text(self.redrawn, f"{time.time()}\n")
            if done and not self.only_redraws:
                self._write_costs()
            if rules & {"store_scores", "store_suite"} and "merge_stores" not in rules:
                try:  # The run stopped short, so show what it finished.
                    merge(self.results)
                except InputError as error:
                    logger.warning(str(error))
            for scratch in self.results.rglob(".partial-*") if succeeded else ():
                scratch.unlink()  # left by a job that was killed
        self.errors = list(progress.describe_errors(ran, ended=True))
        warnings = (text for planned in done for text in planned.record["warnings"])
        for line in (*progress.at_most(5, warnings), *self.errors, *self.closing(succeeded)):
            logger.warning(line)

    def closing(self, succeeded: bool) -> Iterator[str]:
        """Say which selectors failed, and where the results are."""
        jobs = self.jobs()
        yield from progress.describe_failures(self.results, jobs, limit=5)
        if not succeeded:
            return
        for store in store_paths(self.results):
            if store not in self.experiment.stores and not self.only_redraws:
                yield f"{store} is not in the config. Delete it to drop its rows."
        if any(planned.rule in ("write_report", "report") for planned in jobs):
            yield f"The report is {self.results / 'report.html'}"
        else:
            yield f"The results are in {self.results}/"

    def _needs_key(self, file: str) -> str:
        """Return a param that changes when a job's selectors must run again, given its outcome.

        The job writes the param back into that file, so it stays the same while their needs hold.
        """
        outcome = read_json(self.results / file) or {"key": "", "needs": {}, "failures": []}
        # A job's conda environment has packages of its own.
        unseen = ("package ",) if self._uses_conda else ()
        needs = {n: was for n, was in outcome["needs"].items() if not n.startswith(unseen)}
        if outcome["failures"] and "retry_failed" in self.targets:
            return digest(self._began)
        return outcome["key"] if hold(needs) else digest([outcome["key"], *map(state, needs)])

    def _lock(self) -> None:
        """Allow one run in a folder. Snakemake's own lock lets in one that makes other files."""
        (self.results / "work").mkdir(parents=True, exist_ok=True)
        try:
            self._held.enter_context(file_lock(self.results / "work" / "run.lock", wait=False))
        except Timeout:
            raise InputError(
                f"another run is using {self.results}/. Wait for it, or choose another `run`. "
                "If it was killed, add --unlock to the command once"
            ) from None

    def _touch_files_from_the_future(self) -> None:
        """An archive from another time zone holds such files, and Snakemake fails on them."""
        folders = ("augmented", "combined", "figures", "recipes", "rows", "store", "tables")
        files = [file for name in folders for file in (self.results / name).rglob("*")]
        times = {}
        for file in (*files, *self.results.glob("*.*"), self.first_seen, self.redrawn):
            with suppress(FileNotFoundError):  # A run may be going on.
                times[file] = file.stat().st_mtime
        if late := [file for file in times if times[file] > time.time() + 60]:
            for file in late:
                file.touch()
            time.sleep(0.1)
            write_text(self.first_seen, f"{time.time()}\n")

    def _write_costs(self) -> None:
        """Bring jobs.csv up to date. A job that read the cache must not hide what its work cost."""
        path = self.results / "jobs.csv"
        earlier = records_of(path.read_bytes().decode() if path.exists() else "")
        rows = {(row["rule"], row["job"]): row for row in earlier if row.get("attempt")}
        for planned in self.jobs():  # Some may be from a run that was killed.
            row, before = planned.record, rows.get((planned.rule, planned.name))
            if "finished" not in row:
                continue
            if before and row["reused"]:
                row["memory_mb"] = max(row["memory_mb"], int(before["memory_mb"]))
                if not row["cost_is_known"] and float(before["cpu_seconds"]) > row["cpu_seconds"]:
                    row = before
            rows[planned.rule, planned.name] = row
        cells = ([*job, *(rows[job][name] for name in _COSTS)] for job in sorted(rows))
        write_text(path, as_csv([("rule", "job", *_COSTS), *cells]))


def _lend_package() -> Path:
    """Return a folder with this featforge alone, for a conda environment that has the rest."""
    package = Path(featforge.__file__).parent
    link = Path(".snakemake", "featforge", ".package", "featforge").absolute()
    if link.resolve() != package.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(package)
    return link.parent
