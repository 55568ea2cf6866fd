"""The sequential searches SFS, SBS, SFFS and SFBS, over any way of scoring subsets.

With the default KNN they run without importing scikit-learn, which would take longer than most
searches do.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from featforge._errors import InputError
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import Scorer, Step, Subset, best_of, depth, knn_scorer
from featforge.selection.knn_search import KnnScorer, Split


def sequential_path(
    scorer: Scorer, n_columns: int, *, forward: bool, floating: bool, stop: int | None = None
) -> dict[int, Step]:
    """Walk from no columns to all, or back, and return the best subset met at each size.

    It ends early once it has `stop` columns and no step back helps.

    References
    ----------
    Pudil, Novovicova and Kittler (1994). Floating search methods in feature selection. Pattern
    Recognition Letters 15(11).
    """
    everything = tuple(range(n_columns))
    path: dict[int, Step] = {}
    start: Subset = () if forward else everything
    if not forward:
        path[n_columns] = Step(start, float(scorer.adding(start[:-1], start[-1:])[0]))

    def best_step(subset: Subset, add: bool, spared: int = -1) -> tuple[Step, int]:
        held = set(subset)
        # The first of tied candidates wins: add the lowest index, remove the highest.
        pool = [c for c in everything if c not in held] if add else subset[::-1]
        columns = [c for c in pool if c != spared]
        scores = scorer.adding(subset, columns) if add else scorer.removing(subset, columns)
        best = int(np.argmax(scores))
        return Step(tuple(sorted(held ^ {columns[best]})), float(scores[best])), columns[best]

    def beats_record(step: Step) -> bool:
        return len(step.subset) not in path or step.score > path[len(step.subset)].score

    subset = start
    last = min(stop, n_columns) if stop else n_columns if forward else 1
    while len(subset) != last:
        step, moved = best_step(subset, add=forward)
        if beats_record(step):
            path[len(step.subset)] = step
        # Within two columns of the start, a step back can't find anything new.
        while floating and abs(len(step.subset) - len(start)) > 2:
            back, _ = best_step(step.subset, add=not forward, spared=moved)
            if back.score <= step.score or not beats_record(back):
                break
            step = path[len(back.subset)] = back
        subset = step.subset
    return dict(sorted(path.items()))


def search(
    scorer: Scorer,
    n_columns: int,
    *,
    forward: bool,
    floating: bool,
    k: int | None = None,
    max_features: int | None = None,
) -> tuple[Step, dict[int, Step]]:
    """Return the subset of size `k`, or else the best of any size, and the path that was walked."""
    if k and not floating:  # a floating search may come back to this size with a better subset
        stop: int | None = k
    else:
        stop = max(max_features, k or 0) if forward and max_features else None
    path = sequential_path(scorer, n_columns, forward=forward, floating=floating, stop=stop)
    chosen = path[min(k, n_columns)] if k else best_of(path)
    if chosen.score == -np.inf:
        raise InputError(
            "no subset has a score: the scoring is undefined on every fold, "
            "as ROC AUC is on one class and R2 on one row"
        )
    return chosen, path


# --- The built-in selectors ---


def _sequential(
    forward: bool,
    floating: bool,
    given: Given,
    seed: int,
    *,
    estimator: Any = None,
    scoring: Any = "accuracy",
) -> Choice:
    if estimator is None and scoring == "accuracy":
        scorer: Scorer = knn_scorer(given)
    else:
        estimator = default_estimator(estimator, given.task)
        scorer = make_scorer(estimator, given.X, given.y, given.folds, scoring, given.task)
    chosen, path = search(
        scorer,
        given.X.shape[1],
        forward=forward,
        floating=floating,
        k=given.k,
        max_features=given.max_features,
    )
    if floating or 1 not in path:
        return Choice(chosen.subset)
    # Each subset holds the one before it, which puts the columns in an order.
    subsets = [set(), *(set(step.subset) for step in path.values())]
    order = [(larger - smaller).pop() for smaller, larger in pairwise(subsets)]
    return Choice(chosen.subset, order[: depth(given)])


sfs = partial(_sequential, True, False)
sbs = partial(_sequential, False, False)
sffs = partial(_sequential, True, True)
sfbs = partial(_sequential, False, True)


# --- Inner scores for any scikit-learn estimator ---

_COMPILED = {"classification": (None, "accuracy", "balanced_accuracy"), "regression": (None, "r2")}


def default_estimator(estimator: Any, task: str = "classification") -> Any:
    """Return `estimator`, or the paper's 3-NN in place of None."""
    return _knn_class(task)(3) if estimator is None else estimator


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
        type(estimator) is _knn_class(task)
        and isinstance(estimator.n_neighbors, int | np.integer)
        and estimator.n_neighbors >= 1
        and estimator.weights in ("uniform", None)
        and not estimator.metric_params
        and (
            estimator.metric in ("euclidean", "l2")
            or (estimator.metric == "minkowski" and estimator.p == 2)
        )
    )


def _knn_class(task: str) -> Any:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    return KNeighborsRegressor if task == "regression" else KNeighborsClassifier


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
        from sklearn.model_selection import cross_val_score

        mask = np.zeros(self._X.shape[1], dtype=bool)
        mask[list(columns)] = True
        key = np.packbits(mask).tobytes()
        if key not in self._known:
            X = self._X.iloc[:, mask] if hasattr(self._X, "iloc") else self._X[:, mask]
            folds = cross_val_score(self._estimator, X, self._y, **self._options)
            defined = folds[~np.isnan(folds)]
            self._known[key] = defined.mean() if defined.size else -np.inf
        return self._known[key]
