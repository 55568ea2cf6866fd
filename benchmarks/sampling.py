"""GPMVRFC with `sample_rows` against its full search, in pairs that share a group and a seed.

    python -m benchmarks.sampling PAIRS.csv

Each pair is added to the file as it ends, so a study that is stopped goes on where it was.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.search import AUTHORS, fit
from benchmarks.yardstick import yardstick
from featforge import load_dataset
from featforge._files import write_text
from featforge.augment.catalogue import SUGGESTED_SAMPLE
from featforge.augment.parameters import default_group_size

# Longer tables have fewer. Satimage evolves on 5,000 of its rows, as `max_rows` has it.
PAIRS = {"wdbc": 40, "vehicle": 44, "segmentation": 12, "satimage": 4}


def pair(dataset: str, seed: int) -> dict:
    """Run both searches at the full budget. The seeds take the dataset's groups in turn."""
    X, _ = load_dataset(dataset)
    X = X.loc[:, X.nunique() > 1]
    size = default_group_size(X.shape[1])
    group = seed % (X.shape[1] // size)
    X = X.iloc[:, group * size : (group + 1) * size]
    fit("gpmvrfc", X[:100], population_size=64, generations=2, sample_rows=20)  # loads the kernels
    row = {"dataset": dataset, "seed": seed, "group": group}
    for name, rows in (("full", None), ("sampled", SUGGESTED_SAMPLE)):
        seconds, recipe = fit("gpmvrfc", X, sample_rows=rows, random_state=seed)
        row |= {f"{name}_seconds": seconds, f"{name}_fitness": recipe.groups[0].fitness}
    return row


def summarise(pairs: pd.DataFrame) -> pd.DataFrame:
    """Compare time and exact fitness by dataset, and fitness over all pairs."""
    # Fitness has another scale on each dataset.
    scale = pairs.groupby("dataset")["full_fitness"].transform("mean")
    pairs = pairs.assign(full=pairs["full_fitness"] / scale, ours=pairs["sampled_fitness"] / scale)
    rows = {name: _fitness(some) | _speed(name, some) for name, some in pairs.groupby("dataset")}
    return pd.DataFrame.from_dict(rows | {"all": _fitness(pairs)}, orient="index")


def _fitness(pairs: pd.DataFrame) -> dict[str, float]:
    ratio = pairs["ours"].mean()
    error = (pairs["ours"] - ratio * pairs["full"]).sem()
    return {"pairs": len(pairs), "fitness ratio": ratio, "its standard error": error}


def _speed(dataset: str, pairs: pd.DataFrame) -> dict[str, float]:
    full, sampled = pairs[["full_seconds", "sampled_seconds"]].mean()
    row = {"full s": full, "sampled s": sampled, "times as fast": full / sampled}
    # The authors' cost is extrapolated, and is that of a dataset's first group.
    if authors := AUTHORS["cost_in_yardsticks"]["gpmvrfc"].get(dataset):
        first = pairs[pairs["group"] == 0]
        for name in ("full", "sampled"):
            ours = (first[f"{name}_seconds"] / first["yardstick_seconds"]).mean()
            row[f"{name}: times the authors"] = authors / ours
    return row


def _missing(done: set[tuple[str, int]], most: int | None) -> Iterator[tuple[str, int]]:
    """Yield the pairs to run, so that every dataset is about as far along at any time."""
    every = [(name, seed) for name, count in PAIRS.items() for seed in range(count)[:most]]
    every.sort(key=lambda each: each[1] / PAIRS[each[0]])
    return (each for each in every if each not in done)


@click.command(help=__doc__)
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--most", type=click.IntRange(min=0), help="Run no more pairs of a dataset than this."
)
def main(path: Path, most: int | None) -> None:
    rows = pd.read_csv(path).to_dict("records") if path.exists() else []
    with threadpool_limits(1):
        unit = yardstick()
        for dataset, seed in _missing({(row["dataset"], row["seed"]) for row in rows}, most):
            rows.append(pair(dataset, seed) | {"yardstick_seconds": unit})
            write_text(path, pd.DataFrame(rows).to_csv(index=False))
    if rows:
        click.echo(summarise(pd.DataFrame(rows)).round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
