"""SFS, SBS, SFFS and SFBS. With the default KNN they don't import scikit-learn."""

from functools import partial
from itertools import pairwise
from typing import Any

from featforge.selection.contract import Choice, Given
from featforge.selection.cut import depth, knn_scorer
from featforge.selection.search import search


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
        scorer = knn_scorer(given)
    else:
        from featforge.selection.scorers import default_estimator, make_scorer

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
