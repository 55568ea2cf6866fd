"""The panel beside the lasso and LightGBM's recursive elimination (RFE), on real tables.

    python -m benchmarks.real_tables FOLDER [--splits 4] [--cache DIR]

The folder has an `index.csv` with each table's `name` and `task`, and a file NAME.csv.gz or
NAME.csv for each. A table has a column `target`, and may have a column `group` for rows that belong
together. docs/panel.md has the method. With a cache, a stopped run goes on.
"""

import json
import time
import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LassoCV, lasso_path
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from featforge._files import write_text
from featforge.selection import PanelSelector, trees
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Given
from featforge.selection.panel.sampler import load_kernels

TOLD = (3, 6, 12)
TRAINING_SHARE, MOST_TRAINING, MOST_TEST = 0.6, 800, 2000
MOST_COLUMNS, MOST_CLASSES, LEAST_CLASS = 2000, 6, 10
FEW_ROWS = 500


class Split:
    """A table cut to size, with its `n` training rows first.

    `X` is as it was read, `numbers` has gaps but no text, and `scores` are finite normal scores.
    `targets` are y's amounts, or its classes' indicators.
    """

    def __init__(self, path: Path, task: str, seed: int) -> None:
        self.task, random = task, np.random.default_rng(seed)
        table = pd.read_csv(path, low_memory=False).drop_duplicates().dropna(subset="target")
        if task == "classification":
            counts = table["target"].value_counts()
            table = table[table["target"].isin(counts.index[counts >= LEAST_CLASS][:MOST_CLASSES])]
        groups = pd.factorize(table.pop("group"))[0] if "group" in table else None
        train, test = _divided(np.arange(len(table)) if groups is None else groups, random)
        self.n = n = len(train)
        self.groups = None if groups is None else groups[train]
        table = table.iloc[np.concatenate([train, test])]

        if task == "classification":
            table = table[table["target"].isin(table["target"][:n])]
            self.y = pd.factorize(table["target"])[0]
            self.classes = self.y.max() + 1
            self.targets = np.eye(self.classes)[self.y][:, 1 if self.classes == 2 else 0 :]
        else:
            y = table["target"].to_numpy(float)
            y = y.clip(*np.quantile(y[:n], [0.01, 0.99]))
            self.y, self.classes = (y - y[:n].mean()) / y[:n].std(), 0
            self.targets = self.y[:, None]
        self.mean = self.targets[:n].mean(axis=0)

        X = table.drop(columns="target").reset_index(drop=True)
        X = X.loc[:, X[:n].nunique(dropna=False) > 1]
        self.X = X.iloc[:, random.permutation(X.shape[1])[:MOST_COLUMNS]]
        self.numbers = np.column_stack([self._encoded(column) for _, column in self.X.items()])
        self.scores = np.apply_along_axis(self._normal_scores, 0, self.numbers)

    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return three folds of the training rows, which keep groups whole."""
        fold = (np.arange(self.n) if self.groups is None else pd.factorize(self.groups)[0]) % 3
        return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]

    def score(self, columns) -> float:
        """Return the share of the test rows' variance that three learners explain, on average."""
        columns, n = sorted(map(int, columns)), self.n
        if not columns:
            return 0.0
        numbers, scores = self.numbers[:, columns], self.scores[:, columns]
        boosted = trees.fit_lightgbm(numbers[:n], self.y[:n], self.classes, seed=0)
        share = 0.33 if len(columns) > 6 else 1.0
        forest = ExtraTreesRegressor(50, min_samples_leaf=2, max_features=share, random_state=0)
        forest.fit(scores[:n], self.targets[:n].squeeze())
        truth = self.targets[n:]
        errors = [
            np.square(truth - guesses.reshape(truth.shape)).sum()
            for guesses in (
                boosted.predict(numbers[n:], num_threads=1),
                forest.predict(scores[n:]),
                self._kernel_ridge(scores),
            )
        ]
        return float(1 - np.mean(errors) / np.square(truth - self.mean).sum())

    def _kernel_ridge(self, scores: np.ndarray) -> np.ndarray:
        """Predict the test rows, with the width and the ridge that do best left out one by one."""
        n, centred, tried = self.n, self.targets[: self.n] - self.mean, {}
        landmarks = scores[: min(n, 160)]
        for sharpness in (0.05, 0.2, 0.7):
            kernel = rbf_kernel(scores, landmarks, gamma=sharpness / scores.shape[1])
            sizes, axes = np.linalg.eigh(kernel[: len(landmarks)])
            firm = sizes > 1e-6 * sizes.max()
            design = kernel @ axes[:, firm] / np.sqrt(sizes[firm])
            sizes, axes = np.linalg.eigh(design[:n].T @ design[:n])
            design = design @ axes
            for ridge in (0.01, 0.1, 0.5, 3):
                shrunk = design[:n] / (sizes + ridge)
                fit, leverage = design @ (shrunk.T @ centred), (shrunk * design[:n]).sum(axis=1)
                tried[np.square((centred - fit[:n]).T / (1 - leverage)).sum()] = fit[n:] + self.mean
        return tried[min(tried)].clip(0, 1) if self.classes else tried[min(tried)]

    def _encoded(self, column: pd.Series) -> np.ndarray:
        """Replace text by the mean of the target, or of the class that it says most about."""
        if column.dtype.kind in "biuf":
            return column.to_numpy(float)
        text, n, tried = column.fillna("?").to_numpy(object)[:, None], self.n, []
        for target in self.targets[:n].T:
            encoder = TargetEncoder(target_type="continuous", smooth=5, cv=KFold())
            crossed = encoder.fit_transform(text[:n], target).ravel()
            means = encoder.transform(text).ravel()
            if column.nunique() > 12:  # each category has so few rows that its mean would leak
                means[:n] = crossed
            tried.append((target.var() - np.square(crossed - target).mean(), means))
        return max(tried, key=lambda pair: pair[0])[1]

    def _normal_scores(self, values: np.ndarray) -> np.ndarray:
        values = np.where(np.isfinite(values), values, np.nanmedian(values[: self.n]))
        training = np.sort(values[: self.n])
        below, up_to = (np.searchsorted(training, values, side) for side in ("left", "right"))
        scores = ndtri((below + up_to + 1) / 2 / (self.n + 1))
        scores -= scores[: self.n].mean()
        return (scores / max(scores[: self.n].std(), 0.25)).clip(-4, 4)


def _divided(units: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the training and the test rows. No unit has rows of both."""
    turns = random.permutation(units.max() + 1)[units]
    order = np.argsort(turns, kind="stable")
    trains = turns[order] < turns[order[int(TRAINING_SHARE * len(order))]]
    train, test = random.permutation(order[trains]), random.permutation(order[~trains])
    return train[:MOST_TRAINING], test[:MOST_TEST]


def all_columns(split: Split, k: int | None) -> np.ndarray:
    return np.arange(split.X.shape[1])


def lasso(split: Split, k: int | None) -> np.ndarray:
    """Cross-validate the penalty or, told k, take the k weightiest once 1.5 k have a weight."""
    X, targets = split.scores[: split.n], (split.targets[: split.n] - split.mean).T
    if k is None:
        model = LassoCV(alphas=15, eps=0.02, tol=3e-3, cv=split.folds())
        return np.flatnonzero(np.any([model.fit(X, target).coef_ for target in targets], axis=0))
    paths = [lasso_path(X, target, alphas=30, eps=0.01, tol=1e-3)[1] for target in targets]
    weights = np.abs(paths).sum(axis=0).T
    enough = (own for own in weights if np.count_nonzero(own) >= 1.5 * k)
    return np.argsort(-next(enough, weights[-1]))[:k]


def boosted_rfe(split: Split, k: int | None) -> list[int]:
    given = Given(split.numbers[: split.n], split.y[: split.n], split.folds(), split.task, k)
    return list(trees.boosted_rfe(given, seed=0).columns)


def panel(split: Split, k: int | None) -> np.ndarray:
    selector = PanelSelector(k, task=split.task)
    return selector.fit(split.X[: split.n], split.y[: split.n], split.groups).get_support(True)


def measured(split: Split, selector) -> list[dict]:
    """Return a row for the selector's own size, where k is 0, and for each size that it is told."""
    rows = []
    for k in (0,) if selector is all_columns else (0, *TOLD):
        start = time.process_time()
        columns = selector(split, k or None)
        seconds = time.process_time() - start
        rows.append({"k": k, "size": len(columns), "seconds": seconds, "rows": split.n})
        rows[-1]["score"] = split.score(columns)
    return rows


def compare(folder: Path, splits: int, cache: Path | None = None) -> pd.DataFrame:
    """Return the rows of `measured` for each table, split and selector."""
    load_kernels()
    index, found = pd.read_csv(folder / "index.csv"), []
    for seed, table in tqdm([(s, t) for s in range(splits) for t in index.itertuples()]):
        split = None
        for selector in (all_columns, lasso, boosted_rfe, panel):
            name = selector.__name__
            version = BUILT_IN[name].version
            file = cache and cache / f"{table.name}-{seed}-{name}-{version}.json"
            if file and file.exists():
                rows = json.loads(file.read_text())
            else:
                split = split or Split(next(folder.glob(f"{table.name}.csv*")), table.task, seed)
                rows = measured(split, selector)
                if file:
                    write_text(file, json.dumps(rows))
            found += [{"table": table.name, "selector": name, **row} for row in rows]
    return pd.DataFrame(found)


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each selector's figures. Every table counts equally."""
    own, told = rows[rows["k"] == 0], rows[rows["k"] > 0]

    def means(part: pd.DataFrame, value: str) -> pd.DataFrame:
        return part.pivot_table(value, "table", "selector")

    scores, sizes = means(own, "score"), means(own, "size").clip(lower=1)
    losses = scores.rsub(scores["all_columns"], axis=0)
    ratios = sizes.div(sizes["boosted_rfe"], axis=0)
    figures = {
        "mean loss": losses.mean(),
        "worst loss": losses.max(),
        "tables losing over 0.05": (losses > 0.05).sum(),
        "columns over RFE's": np.exp(np.log(ratios).mean()),
        "CPU s": means(own, "seconds").mean(),
        "score told k": means(told, "score").mean(),
        f"under {FEW_ROWS} rows": means(told[told["rows"] < FEW_ROWS], "score").mean(),
    }
    return pd.DataFrame(figures).drop("all_columns")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--splits", default=4)
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path, splits: int, cache: Path | None) -> None:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        click.echo(summary(compare(folder, splits, cache)).round(4).to_string())


if __name__ == "__main__":
    main()
