"""Inner scores for any scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from featforge.selection.knn.neighbours import KnnScorer, Split
from featforge.selection.search import Scorer, Subset

_KNN = {"classification": KNeighborsClassifier, "regression": KNeighborsRegressor}
_COMPILED = {"classification": (None, "accuracy", "balanced_accuracy"), "regression": (None, "r2")}


def default_estimator(estimator: Any, task: str = "classification") -> Any:
    """Return `estimator`, or the paper's 3-NN in place of None."""
    return _KNN[task](3) if estimator is None else estimator


def make_scorer(
    estimator: Any, X: Any, y: np.ndarray, splits: Sequence[Split], scoring: Any, task: str
) -> Scorer:
    """Return the compiled scorer where it computes the same thing, and else the general one."""
    rows = np.arange(len(X))  # splits may be lists or masks
    splits = [(rows[train], rows[test]) for train, test in splits]
    if task == "regression" and scoring == "accuracy":
        scoring = "r2"
    if (
        is_plain_knn(estimator, task)
        and scoring in _COMPILED[task]
        and all(len(train) >= estimator.n_neighbors and len(test) for train, test in splits)
        and np.abs(X, dtype=float).max() < 1e150  # squares stay finite
    ):
        y = y if task == "regression" else np.unique(y, return_inverse=True)[1]
        return KnnScorer(X, y, splits, estimator.n_neighbors, scoring == "balanced_accuracy", task)
    return _FittingScorer(estimator, X, y, splits, scoring)


def is_plain_knn(estimator: Any, task: str) -> bool:
    """Say whether this is Euclidean KNN with uniform weights."""
    return bool(
        type(estimator) is _KNN[task]
        and isinstance(estimator.n_neighbors, int | np.integer)
        and estimator.n_neighbors >= 1
        and estimator.weights in ("uniform", None)
        and not estimator.metric_params
        and (
            estimator.metric in ("euclidean", "l2")
            or (estimator.metric == "minkowski" and estimator.p == 2)
        )
    )


class _FittingScorer:
    """Cross-validates the estimator on each subset, once: floating searches meet some again."""

    def __init__(
        self, estimator: Any, X: Any, y: np.ndarray, splits: Sequence[Split], scoring: Any
    ) -> None:
        self._estimator, self._X, self._y = estimator, X, y
        self._options = {"cv": splits, "scoring": scoring, "error_score": "raise"}
        self._known: dict[bytes, float] = {}

    def adding(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        return np.array([self._score({*subset, column}) for column in columns])

    def removing(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        return np.array([self._score({*subset} - {column}) for column in columns])

    def _score(self, columns: set[int]) -> float:
        mask = np.zeros(self._X.shape[1], dtype=bool)
        mask[list(columns)] = True
        key = np.packbits(mask).tobytes()
        if key not in self._known:
            X = self._X.iloc[:, mask] if hasattr(self._X, "iloc") else self._X[:, mask]
            folds = cross_val_score(self._estimator, X, self._y, **self._options)
            defined = folds[~np.isnan(folds)]
            self._known[key] = defined.mean() if defined.size else -np.inf
        return self._known[key]
