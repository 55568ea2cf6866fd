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
_COMPILING = SMALL | {"datasets": ["iris"], "seeds": 1}


def small_study(python: str) -> Iterator[pd.DataFrame]:
    """Run two datasets and five seeds here and under `python`, taking turns on one core."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        sides = [Path(folder, name) for name in ("other", "this")]
        other, this = pool.map(_time, (python, sys.executable), sides)
        table = pd.DataFrame({"other s": other, "this s": this})
        yield table.assign(ratio=table["other s"] / table["this s"])
        differences = _differences(*(side / "results" / "study" for side in sides))
        yield pd.Series(differences, name="differing").to_frame()


def _time(python: str, folder: Path) -> pd.Series:
    """Return the CPU seconds of each rule and of the whole run, once the kernels are compiled."""
    _run(python, folder.with_suffix(".cold"), _COMPILING, "--until", "store_scores")
    whole = _run(python, folder, SMALL)
    seconds = pd.read_csv(folder / "results/study/jobs.csv").groupby("rule")["cpu_seconds"].sum()
    seconds["all jobs"] = seconds.sum()
    seconds["the whole run"] = whole
    return seconds


def _run(python: str, folder: Path, config: dict, *options: str) -> float:
    folder.mkdir()
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [python, "-m", "featforge", "run", *options, "--cores", "1", "--quiet", "all"]
    with subprocess.Popen(command, cwd=folder) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise RuntimeError(f"the run under {python} failed")
    return usage.ru_utime + usage.ru_stime


def _differences(other: Path, this: Path) -> dict[str, str]:
    files = [path.relative_to(this) for path in this.glob("augmented/*/*/*")]
    changed = sum((other / file).read_bytes() != (this / file).read_bytes() for file in files)
    theirs, ours = (pd.read_csv(side / "scores.csv") for side in (other, this))
    shared = theirs.columns.intersection(ours.columns).drop("seconds")
    columns = [name for name in shared if not theirs[name].equals(ours[name])]
    return {"tables and recipes": f"{changed} of {len(files)}", "scores": ", ".join(columns)}
