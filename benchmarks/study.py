"""A whole run's CPU time, side by side with another version's."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import yaml

SMALL = {
    "run": "study",
    "datasets": ["iris", "wine"],
    "seeds": 5,
    "repeats": 2,
    "population_size": 128,
    "generations": 15,
}


def small_study(python: str) -> Iterator[pd.DataFrame]:
    """Run two datasets and five seeds here and under `python`, taking turns on one core.

    Run it twice if either version has yet to compile its kernels.
    """
    if sys.platform == "linux":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with ThreadPoolExecutor(2) as pool:
        (other, theirs), (this, ours) = pool.map(_run, (python, sys.executable))
    table = pd.DataFrame({"other s": other, "this s": this})
    yield table.assign(ratio=table["other s"] / table["this s"])
    shared = theirs.columns.intersection(ours.columns).drop("seconds")
    differing = [name for name in shared if not theirs[name].equals(ours[name])]
    yield pd.DataFrame({"scores that differ": [", ".join(differing) or "none"]})


def _run(python: str) -> tuple[pd.Series, pd.DataFrame]:
    """Return the CPU seconds of each rule and of the whole run, and the scores."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(SMALL))
        command = [python, "-m", "featforge", "run", "--cores", "1", "--quiet", "all"]
        with subprocess.Popen(command, cwd=folder) as run:
            _, status, usage = os.wait4(run.pid, 0)
        if status:
            raise RuntimeError(f"the run under {python} failed")
        results = Path(folder, "results", SMALL["run"])
        seconds = pd.read_csv(results / "jobs.csv").groupby("rule")["cpu_seconds"].sum()
        seconds["all jobs"] = seconds.sum()
        seconds["the whole run"] = usage.ru_utime + usage.ru_stime
        return seconds, pd.read_csv(results / "scores.csv")
