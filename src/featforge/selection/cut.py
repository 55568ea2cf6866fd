"""From a ranking to a selection."""

from collections.abc import Sequence

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.search import Scorer, best_of, ranking_path


def depth(given: Given) -> int:
    """Return how many columns a ranker must order: `max_features` at most, unless k is more."""
    n_columns = given.X.shape[1]
    return min(n_columns, max(given.max_features or n_columns, given.k or 0))


def cut(given: Given, ranking: Sequence[int]) -> Choice:
    """Keep the top k of a ranking, or else the top n with the best inner score."""
    ranking = [int(column) for column in ranking[: depth(given)]]
    if given.k is not None:
        return Choice(ranking[: given.k], ranking)
    return Choice(best_of(ranking_path(knn_scorer(given), ranking)).subset, ranking)


def by_merit(given: Given, merits: np.ndarray) -> Choice:
    """Rank from the highest merit down, and cut. NaN comes last, and ties keep their order."""
    return cut(given, np.argsort(-merits, kind="stable").tolist())


def kept_by_model(given: Given, kept: np.ndarray, merits: np.ndarray) -> Choice:
    """Return the columns that a sparse model uses, with their order. Told k, rank by merit."""
    if given.k is not None:
        return by_merit(given, merits)
    ranking = kept[np.argsort(-merits[kept], kind="stable")][: depth(given)]
    return Choice(kept.tolist(), ranking.tolist() or None)


def knn_scorer(given: Given) -> Scorer:
    """Return the inner score of 3-NN: its accuracy, or its R2."""
    from featforge.selection.knn.neighbours import KnnScorer

    return KnnScorer(given.X, given.y, given.folds, task=given.task)


def load_kernels() -> None:
    """Compile or load what `knn_scorer` runs."""
    rows = np.arange(3)
    for task in ("classification", "regression"):
        knn_scorer(Given(np.eye(3), rows, [(rows, rows)], task)).adding((0,), [1])
