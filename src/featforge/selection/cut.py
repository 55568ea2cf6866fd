"""From a ranking to a selection."""

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.search import Scorer, best_of, ranking_path


def cut(given: Given, ranking: list[int]) -> Choice:
    if given.k is not None:
        return Choice(ranking[: given.k], ranking)
    return Choice(best_of(ranking_path(knn_scorer(given), ranking)).subset, ranking)


def knn_scorer(given: Given) -> Scorer:
    from featforge.selection.knn.neighbours import KnnScorer

    return KnnScorer(given.X, given.y, given.folds)


def load_kernels() -> None:
    from featforge.selection.knn.neighbours import KnnScorer

    rows = np.arange(3)
    KnnScorer(np.eye(3), rows, [(rows, rows)]).adding((0,), [1])
