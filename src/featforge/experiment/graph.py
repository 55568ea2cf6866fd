"""The jobs that a config stands for, target by target."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from featforge import __version__
from featforge._errors import InputError
from featforge.experiment.datasets import Dataset
from featforge.experiment.jobs import Job, with_needs
from featforge.experiment.stages import Storage


class Redrawing(Job):
    """Works from whatever scores are stored, and runs whenever it is asked for."""

    def finish(self, notes: dict[str, Any], usage: dict[str, Any]) -> None:
        """Leave no stamp."""


class Experiment:
    """The jobs of a resolved config.

    They are built on demand, so that redrawing needs none of the user's files, and a job needs
    only its own dataset's.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        self.results = Path("results", config["run"])
        self.datasets = {name: Dataset(name, config) for name in config["datasets"]}
        self._targets: dict[str, list[Job]] = {}
        self._known: dict[tuple[str, str], Job] = {}

    def target(self, name: str) -> list[Job]:
        """Return the jobs that must be done for a target to be."""
        if name not in self._targets:
            if name not in self._builders:
                raise InputError(f"no target is called {name!r}: try {', '.join(self._builders)}")
            self._targets[name] = jobs = self._builders[name]()
            self._known |= {(job.rule, job.name): job for job in with_needs(jobs)}
        return self._targets[name]

    def find(self, rule: str, name: str) -> Job:
        """Return one job, building as few others as possible."""
        if (rule, name) not in self._known:
            for target in self._candidates(name):
                self.target(target)
                if (rule, name) in self._known:
                    break
            else:
                raise InputError(f"the config has no job {rule} {name}: was it edited in the run?")
        return self._known[rule, name]

    def _candidates(self, name: str) -> Iterable[str]:
        yield from ("figures", "report")
        if "combined" in self.config:
            yield "combined"
        first = name.partition("/")[0]
        yield from (dataset.name for dataset in self.datasets.values() if dataset.slug == first)
        yield "all"

    @cached_property
    def _builders(self) -> dict[str, Callable[[], list[Job]]]:
        return {
            "all": self._all,
            "figures": lambda: [self._redrawing("redraw_figures")],
            "report": lambda: [self._redrawing("write_report")],
            "combined": self._combined,
            "retry_failed": lambda: self.target("all"),
            **{name: partial(self._dataset, name) for name in self.datasets},
        }

    @property
    def _style(self) -> dict[str, Any]:
        return {"figures": self.config["figures"], "version": __version__}

    def _redrawing(self, rule: str) -> Job:
        return Redrawing(self.results, rule, "stored", self._style, seconds=45)

    def _dataset(self, name: str) -> list[Job]:
        stored = Storage(self.results, self.datasets[name])
        spec = self._style | {"dataset": name}
        return [stored, Job(self.results, "draw_figures", stored.name, spec, [stored], disk_mb=2)]

    def _combined(self) -> list[Job]:
        from featforge.experiment.combined import combined_jobs

        if "combined" not in self.config:
            raise InputError("the target `combined` needs a `combined:` block in the config")
        return combined_jobs(self.config["combined"], self.results, self.config["figures"])

    def _all(self) -> list[Job]:
        jobs = [job for name in self.datasets for job in self.target(name)]
        jobs += self.target("combined") if "combined" in self.config else []
        if not self.datasets:
            return jobs
        # The report draws its own pictures, so it reads what the plots read and not the plots.
        read = [need for job in jobs for need in (job.needs if "figures" in job.spec else [job])]
        spec = {"version": __version__}
        needs = list(dict.fromkeys(read))
        return [
            *jobs,
            Job(self.results, "draw_mappings", "figure1", self._style, seconds=4),
            Job(self.results, "write_report", "all", spec, needs, 60, 800, disk_mb=5),
        ]
