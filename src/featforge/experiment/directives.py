"""The directives that every rule shares: its settings file, its requests, and its command."""

import json
import os
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import ancient

import featforge
from featforge.experiment import launch
from featforge.experiment.flow import Flow, refusing_plainly
from featforge.experiment.stages.job import Job

_PRIVATE = Path(".snakemake", "featforge")


class Directives:
    """One rule's, as functions of the job that its wildcards name."""

    def __init__(self, flow: Flow, rule: str) -> None:
        self._flow, self._rule = flow, rule
        limits = flow.config["limits"]
        self.retries = flow.config["attempts"] - 1
        self.priority = lambda wildcards: round(self._job(wildcards).cost.seconds)
        self.resources = {
            "mem_mb": lambda wildcards, attempt: self._job(wildcards).cost.request_mb(
                attempt, limits
            ),
            "runtime": lambda wildcards, attempt: self._job(wildcards).cost.request_minutes(
                attempt, limits
            ),
            # A resource is the only way to tell a script which attempt it is. As text, it is
            # not summed over a group.
            "attempt": lambda wildcards, attempt: f"#{attempt}",
        }

    @refusing_plainly
    def settings(self, wildcards: Any) -> str:
        """Return the input file that holds the job's settings and versions.

        It is newer than the job's outputs just when its stamp says that they were made with other
        settings, or have been damaged since.
        """
        job, flow = self._job(wildcards), self._flow
        path = _PRIVATE / flow.config["run"] / job.rule / f"{job.name}.{job.key}"
        if not flow.snakemake.is_controller:
            return str(path)
        head = {"results": str(job.results), "rule": job.rule, "name": job.name, "key": job.key}
        body = {"wildcards": dict(wildcards.items()), "settings": job.settings}
        text = json.dumps(head | body) + "\n"
        if not (path.is_file() and path.read_text().startswith(text)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        changed = 1.0
        if flow.is_retried(job) or not job.is_done():
            # Snakemake passes over a newer file that has the same checksum.
            with path.open("a") as stream:
                print(f"Out of date at {time.time()}", file=stream)
            changed = max(time.time(), job.stamp.newest_time() + 1e-3)
        os.utime(path, (changed, changed))
        return str(path)

    def table(self, wildcards: Any) -> Any:
        """Return the dataset's file. Its checksum is among the settings, so its time is ignored."""
        path = self._flow.experiment.datasets[wildcards.dataset].path
        self._job(wildcards)
        # Snakemake can't take these as inputs.
        unfit = set(str(path)) & set("{}<>") or path.stat().st_mtime > time.time()
        return [] if unfit else ancient(str(path))

    def group(self, wildcards: Any) -> str | None:
        """Put short jobs in a group, with their own dataset's alone, since it fails as a whole."""
        job, shared, config = self._job(wildcards), f"short_{self._rule}", self._flow.config
        if not job.cost.is_short:
            return None
        # A group asks for the sum of its jobs' times, which must fit the cap at the last start too.
        starts = config["attempts"] + self._rule.startswith("evaluate_")
        most = job.cost.fitting(starts, config["limits"])
        own = f"{shared}_{job.name.partition('/')[0]}"
        return own if self._flow.snakemake.size_group(own, like=shared, most=most) else None

    def _job(self, wildcards: Any) -> Job:
        return self._flow.job(self._rule, wildcards)


def command(flow: Flow, folder: Any, script: str) -> str:
    """Return the shell command for a script of the workflow in `folder`.

    `script:` would cost each job a third of a second, and fails if Python's path has a space.
    """
    python = shlex.quote(sys.executable)
    if flow.snakemake.uses_conda:
        python = f"FEATFORGE_CONDA=1 PYTHONPATH={shlex.quote(str(_lend_package()))} python"
    # -P: a user's random.py in the working folder must not replace Python's.
    start = f"{python} -P -m {launch.__name__} {shlex.quote(str(Path(folder, script)))}"
    return (
        start.replace("{", "{{").replace("}", "}}")
        + " {threads} {input.settings:q} {resources.attempt:q} {log:q} {input:q} -- {output:q}"
    )


def _lend_package() -> Path:
    """Return a folder with this featforge alone, for a conda environment that has the rest."""
    package = Path(featforge.__file__).parent
    link = (_PRIVATE / ".package" / "featforge").absolute()
    if link.resolve() != package.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(package)
    return link.parent
