"""All that the workflow needs of Snakemake beyond its documented interface.

pyproject.toml allows only the versions on which these are tested.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Scheduled(NamedTuple):
    """A job that Snakemake is going to run."""

    number: int
    rule: str
    wildcards: Mapping[str, str]
    inputs: list[Path]
    outputs: list[Path]
    forced: bool


class Snakemake:
    """Wraps the Snakefile's `workflow` object."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        #: What --config and --configfile gave.
        self.overrides = workflow.config_settings.config
        self.configfiles = workflow.overwrite_configfiles
        #: False on a cluster's node, which reads the Snakefile again.
        self.is_controller: bool = workflow.is_main_process
        self.is_rule = workflow.is_rule
        methods = workflow.deployment_settings.deployment_method
        self.uses_conda = any(method.name == "CONDA" for method in methods)

    @property
    def targets(self) -> set[str]:
        """Those on the command line, which are known once the Snakefile has been read."""
        return set(self._workflow.dag_settings.targets)

    @property
    def touches(self) -> bool:
        """Whether --touch was given."""
        return self._workflow.touch

    @property
    def runs_locally(self) -> bool:
        """Whether jobs run on this machine, with no scheduler."""
        return self._workflow.local_exec

    def scheduled(self) -> Iterator[Scheduled]:
        """Yield the jobs that run a script. The others only gather targets, and keep no log."""
        dag = self._workflow.dag
        for job in dag.needrun_jobs():
            if job.log:
                inputs, outputs = list(map(Path, job.input)), list(map(Path, job.output))
                forced = dag.reason(job).forced
                yield Scheduled(job.jobid, job.rule.name, job.wildcards, inputs, outputs, forced)

    def size_group(self, group: str, like: str, most: float) -> bool:
        """Size a group as the profile sizes `like`, up to `most`. Say if jobs can be grouped."""
        settings = self._workflow.group_settings
        if settings is not None:
            sizes = settings.group_components
            size = min(sizes.get(group, sizes.get(like, 1)), most)
            settings.group_components = {**sizes, group: int(size)}
        return settings is not None

    def lift_default_rate_limit(self) -> None:
        """Drop the limit of 100 jobs a second, which no flag can turn off.

        Under any limit, each finished job leaves one more timer that goes through all the waiting
        jobs every second. A hundred jobs into a long run, that takes half a core.
        """
        limit = self._workflow.scheduling_settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            self._workflow.scheduler.job_rate_limiter = None
