"""Whether each track of suite v2 orders the selectors as real labels do.

    python -m benchmarks.agreement FOLDER...

Each CSV file is a table with a column `target`, and may have a column `group` for rows that belong
together. A file `index.csv` may give each table's `name` and `task`. A stopped run goes on.
"""

import hashlib
import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from tqdm import tqdm

from featforge import benchmark, problems
from featforge._files import whole_file
from featforge.rivals import RIVALS
from featforge.selection.catalogue import BUILT_IN

TRACKS = ("classification", "regression", "varied", "own_size", "real")
# The quick ones among those that take a k and are stored on every track.
SELECTORS = (
    *("anova", "ranking", "jmi", "cmim", "mrmr", "cfs", "foci", "hsic_lasso", "l1svc", "tree"),
    *("fastcan", "panel", "abess", "sfs", "sffs", "relieff", "rfe", "lasso", "boosted_rfe"),
    "treeshap",
)
K, SPLITS, RESAMPLES = 6, 2, 2000
MOST_ROWS, MOST_COLUMNS, MOST_CLASSES, LEAST_CLASS = 600, 500, 6, 10


def tables_in(folder):
    """Yield each table's file, and its task if the index gives one."""
    index = folder / "index.csv"
    tasks = pd.read_csv(index, index_col="name")["task"] if index.exists() else {}
    for file in sorted({*folder.glob("*.csv"), *folder.glob("*.csv.gz")} - {index}):
        yield file, tasks.get(file.name.partition(".csv")[0])


def problems_of(file, task):
    """Return the splits of a table, cut at random to a size that every selector can afford."""
    table = pd.read_csv(file, low_memory=False).drop_duplicates().dropna(subset="target")
    table = table.sample(frac=1, random_state=0)
    if task is None:
        amounts = pd.api.types.is_numeric_dtype(table["target"]) and table["target"].nunique() > 20
        task = "regression" if amounts else "classification"
    if task == "classification":
        common = table["target"].value_counts().index[:MOST_CLASSES]
        table = table[table["target"].isin(common)][:MOST_ROWS]
        table = table[table.groupby("target")["target"].transform("size") >= LEAST_CLASS]
    table = table[:MOST_ROWS]
    y, groups = table.pop("target"), table.pop("group") if "group" in table else None
    X = table.loc[:, table.nunique() > 1]
    X = X.sample(min(MOST_COLUMNS, X.shape[1]), axis=1, random_state=0)
    scoring = {"classifier": "blend", "metric": "r2" if task == "regression" else "roc_auc"}
    settings = {"k": K, "max_features": K, "groups": groups, "as_features": list(X), **scoring}
    return problems.real(X, y, SPLITS, task=task, **settings)


def scores_on(file, task, selectors, folder):
    """Return each selector's mean score on a table. They are kept in `folder`."""
    folder = folder / hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    files = {name: folder / f"{name}-{(BUILT_IN | RIVALS)[name].version}.csv" for name in selectors}
    if due := [name for name in selectors if not files[name].exists()]:
        rows = benchmark(due, problems_of(file, task), verbose=False).scores
        for name in due:
            with whole_file(files[name]) as scratch:
                rows[rows["selector"] == name].to_csv(scratch, index=False)
    return {name: pd.read_csv(own)["score"].mean(skipna=False) for name, own in files.items()}


def correlation(one, other, random):
    """Return the rank correlation of two frames' means, and its 95% interval over their rows."""
    both = one.to_numpy(), other.to_numpy()
    again = [
        spearmanr(*(random.choice(rows, len(rows)).mean(axis=0) for rows in both))[0]
        for _ in range(RESAMPLES)
    ]
    return [spearmanr(one.mean(), other.mean())[0], *np.quantile(again, [0.025, 0.975])]


def agreement(ranks):
    """Return how each track's order agrees with the real tables', with the panel and without."""
    random, found = np.random.default_rng(0), {}
    for track in TRACKS:
        rows = benchmark({}, problems.suite("v2", track), verbose=False).scores
        means = rows[~rows["twin"]].pivot_table("score", "table", "selector")
        shared = ranks.columns.intersection(means.columns)
        for who, names in (("all", shared), ("but the panel", shared.difference(["panel"]))):
            found[track, who] = [len(names), *correlation(means[names], ranks[names], random)]
    return pd.DataFrame(found, ["selectors", "correlation", "low", "high"]).T


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--selector", "-s", "selectors", multiple=True, default=SELECTORS)
@click.option("--keep", type=Path, default="results/agreement", help="Where scores are kept.")
def main(folders, selectors, keep):
    warnings.simplefilter("ignore")
    tables = [table for folder in folders for table in tables_in(folder)]
    scores = pd.DataFrame([scores_on(*table, selectors, keep) for table in tqdm(tables)])
    # Tables' scores have unlike scales, so each ranks the selectors. One that failed comes last.
    ranks = scores.rank(axis=1, na_option="top")
    click.echo(f"Mean rank on {len(ranks)} tables, where higher is better:")
    click.echo(ranks.mean().sort_values(ascending=False).round(1).to_string())
    click.echo(f"{scores.isna().sum().sum()} of {scores.size} scores are failures.")
    halves = spearmanr(ranks[::2].mean(), ranks[1::2].mean())[0]
    click.echo(f"Two halves of the tables have a rank correlation of {halves:.2f}.")
    click.echo(agreement(ranks).round(2).to_string())


if __name__ == "__main__":
    main()
