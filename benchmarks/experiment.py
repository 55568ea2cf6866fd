"""What the first paper's whole experiment costs, from the jobs of a real run."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.yardstick import STANDARD_SECONDS, yardstick

_CONFIG = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_text())


def one_seed(datasets: Sequence[str], methods: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Run one whole seed of config.yaml through the workflow."""
    config = {key: value for key, value in _CONFIG.items() if key != "combined"}
    config["datasets"] = {name: _CONFIG["datasets"][name] for name in datasets}
    config |= {"seeds": 1, "variants": list(methods)}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "featforge", "run", "--cores", "1", "--quiet", "all"]
        subprocess.run(command, cwd=folder, check=True)
        yield from of_results(Path(folder, "results", config["run"]), methods)


def of_results(results: Path, methods: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Scale the mean cost of a run's seeds to config.yaml's, imports and start-up included."""
    rows = []
    for path in results.glob("jobs/*/**/seed-*.json"):
        stamp = json.loads(path.read_text())
        dataset, *what, seed = stamp["name"].split("/")
        generating = stamp["rule"] == "augment_table"
        if stamp["rule"].startswith("audit") or (generating and what[0] not in methods):
            continue
        stage = what[0] if generating else "evaluation"
        rows.append({"dataset": dataset, "stage": stage, "seed": seed} | stamp["usage"])
    jobs = pd.DataFrame(rows)
    per_seed = jobs.groupby(["dataset", "stage", "seed"])["cpu_seconds"].sum()
    hours = per_seed.groupby(["dataset", "stage"]).mean().unstack() * _CONFIG["seeds"] / 3600
    hours *= STANDARD_SECONDS / yardstick()
    hours.loc["all"] = hours.sum()
    table = hours.add_suffix(" core-hours")
    table["largest job MB"] = jobs.groupby("dataset")["memory_mb"].max()
    table.loc["all", "largest job MB"] = jobs["memory_mb"].max()
    yield table
