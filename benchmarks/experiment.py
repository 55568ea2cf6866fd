"""What the first paper's whole experiment costs, from the jobs of a real run."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import yaml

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
    """Scale the mean cost of a run's seeds to config.yaml's."""
    jobs = pd.read_csv(results / "jobs.csv")
    jobs = jobs[jobs["rule"].isin(["augment_table", "evaluate_selectors"])].copy()
    jobs["dataset"] = jobs["job"].str.split("/").str[0]
    jobs["seed"] = jobs["job"].str.extract(r"/seed-(\d+)")
    # Not the jobs' times, which include starting Python and writing the table.
    evolved = pd.read_csv(results / "generation.csv")
    seconds = evolved.pivot_table("seconds", "dataset", "variant")[list(methods)]
    evaluated = jobs[jobs["rule"] == "evaluate_selectors"]
    per_seed = evaluated.groupby(["dataset", "seed"])["cpu_seconds"].sum()
    seconds["evaluation"] = per_seed.groupby("dataset").mean()
    hours = seconds * _CONFIG["seeds"] / 3600
    hours.loc["all"] = hours.sum()
    table = hours.add_suffix(" core-hours")
    table["largest job MB"] = jobs.groupby("dataset")["memory_mb"].max()
    table.loc["all", "largest job MB"] = jobs["memory_mb"].max()
    yield table
