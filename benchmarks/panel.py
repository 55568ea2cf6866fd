"""The panel's time and memory, its size on made-up tables, and its loss on whole real ones.

    python -m benchmarks.panel [TABLE...]

A table is a CSV file with a column `target`, and perhaps `group`.
"""

import resource
import sys
import time
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GroupShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from featforge.selection import PanelSelector
from featforge.selection.contract import Given
from featforge.selection.panel.sampler import load_kernels
from featforge.selection.trees import boosted_rfe

SHAPES = ((200, 20), (400, 130), (200, 20_000), (5000, 100), (100_000, 100))


def measure(shapes: Sequence[tuple[int, int]] = SHAPES) -> Iterator[pd.DataFrame]:
    """Yield the seconds of a fit at its own size beside RFE's, and then sizes on known tables."""
    load_kernels()
    found = {}
    for rows, columns in shapes:
        random = np.random.default_rng(0)
        X = random.normal(size=(rows, columns))
        signal = X[:, :15] @ np.arange(1, 16) ** -0.5 + X[:, 15] * X[:, 16]
        y = (signal + random.normal(size=rows) > 0).astype(int)
        thirds = np.arange(rows) % 3
        folds = [(np.flatnonzero(thirds != f), np.flatnonzero(thirds == f)) for f in range(3)]
        start = time.process_time()
        size = PanelSelector().fit(X, y).support_.sum()
        middle, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        boosted_rfe(Given(X, y, folds), 0)
        seconds = {"panel": middle - start, "RFE": time.process_time() - middle}
        found[f"{rows:,} x {columns:,}"] = seconds | {"size": size, "peak MB": peak / 1024}
    yield pd.DataFrame.from_dict(found, orient="index")
    yield pd.DataFrame([known(*case) for case in ((120, 2000, 0), (400, 50, 0), (1500, 100, 40))])


def known(rows: int, columns: int, useful: int, tables: int = 20) -> dict[str, float]:
    """Fit tables whose first columns add up to the target. Every other target is cut in two."""
    sizes, hits = [], []
    for seed in range(tables):
        random = np.random.default_rng([rows, seed])
        X = random.normal(size=(rows, columns))
        y = X[:, :useful].sum(axis=1) + 2 * random.normal(size=rows)
        support = PanelSelector().fit(X, y > 0 if seed % 2 else y).support_
        sizes.append(support.sum())
        hits.append(support[:useful].sum())
    shape = {"rows": rows, "columns": columns, "useful": useful, "fewest useful kept": min(hits)}
    return shape | {"tables with one column": sizes.count(1), "largest size": max(sizes)}


def whole(path: str) -> dict[str, float]:
    """Choose on 80% of the rows. The better of LightGBM and a linear model scores the rest."""
    X = pd.read_csv(path, low_memory=False)
    y, groups = X.pop("target"), X.pop("group") if "group" in X else pd.Series(range(len(X)))
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    train, test = next(GroupShuffleSplit(test_size=0.2, random_state=0).split(X, groups=groups))
    start = time.process_time()
    task = "regression" if y.nunique() > 50 else "classification"
    panel = PanelSelector(task=task).fit(X.iloc[train], y.iloc[train], groups.iloc[train])
    seconds, amounts = time.process_time() - start, task == "regression"
    truth = y.to_numpy(float)[:, None] if amounts else pd.get_dummies(y).to_numpy(float)

    def score(table: pd.DataFrame) -> float:
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        text = (
            OneHotEncoder(handle_unknown="ignore"),
            make_column_selector(dtype_include="category"),
        )
        linear = RidgeCV() if amounts else LogisticRegression(max_iter=300)
        boosted = (LGBMRegressor if amounts else LGBMClassifier)(n_jobs=1, verbose=-1)
        errors = []
        for model in (
            boosted,
            make_pipeline(make_column_transformer(text, remainder=numbers), linear),
        ):
            model.fit(table.iloc[train], y.iloc[train])
            guesses = (model.predict if amounts else model.predict_proba)(table.iloc[test])
            errors.append(np.square(truth[test] - guesses.reshape(len(test), -1)).sum())
        return 1 - min(errors) / np.square(truth[test] - truth[train].mean(axis=0)).sum()

    every, chosen = score(X), score(X.loc[:, panel.support_])
    sizes = {"rows": len(X), "columns": X.shape[1], "kept": panel.support_.sum()}
    return sizes | {"CPU s": seconds, "all columns": every, "loss": every - chosen}


if __name__ == "__main__":
    with threadpool_limits(1):
        tables = [pd.DataFrame([whole(path)], index=[path]) for path in sys.argv[1:]]
        for frame in [pd.concat(tables)] if tables else measure():
            print(frame.round(3).to_string())
