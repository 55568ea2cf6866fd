"""NSGA-II (Deb et al., 2002), by pymoo, as a wrapper around KNN."""

from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.mutation import Mutation
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.optimize import minimize
from scipy.spatial import KDTree

EVALUATIONS, POPULATION, NEIGHBOURS = 2000, 40, 10


class Subsets(ElementwiseProblem):
    """Minimise KNN's leave-one-out squared error and the size, among subsets of at most k."""

    def __init__(self, X: np.ndarray, y: np.ndarray):
        super().__init__(n_var=X.shape[1], n_obj=2, xl=0, xu=1, vtype=bool)
        self.X = X
        self.y = y if y.dtype.kind == "f" else (y[:, None] == np.unique(y)).astype(float)

    def _evaluate(self, mask: np.ndarray, out: dict, *args: Any, **kwargs: Any) -> None:
        rows = self.X[:, mask]
        _, near = KDTree(rows).query(rows, min(NEIGHBOURS + 1, len(rows)))
        # Among equal rows, a row needn't be its own first neighbour, or be listed at all.
        others = near != np.arange(len(rows))[:, None]
        others[others.all(axis=1), -1] = False
        predicted = self.y[near[others].reshape(len(rows), -1)].mean(axis=1)
        out["F"] = [np.mean((predicted - self.y) ** 2), mask.sum()]


class AddAndDrop(Mutation):
    """Add a column, then drop others at random to keep within k.

    With few bits set, flips would nearly always add, and waste the budget on large subsets.
    """

    def __init__(self, k: int):
        super().__init__()
        self.k = k

    def _do(
        self, problem: Subsets, masks: np.ndarray, *, random_state: Any, **_: Any
    ) -> np.ndarray:
        masks = masks.copy()
        for mask in masks:
            new = random_state.integers(len(mask))
            mask[new] = False
            mask[random_state.permutation(np.flatnonzero(mask))[self.k - 1 :]] = False
            mask[new] = True
        return masks


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the subset with the least error on the last front."""
    subsets, columns, sizes = Subsets(X, y), np.arange(X.shape[1]), range(1, k + 1)
    if sum(comb(len(columns), size) for size in sizes) <= 2 * POPULATION:
        # Too few for a population and its offspring, which pymoo would go on trying to breed.
        masks = np.array([np.isin(columns, c) for n in sizes for c in combinations(columns, n)])
        return np.flatnonzero(masks[subsets.evaluate(masks)[:, 0].argmin()])
    rng = np.random.default_rng(random_state)
    first = np.array([rng.permutation(X.shape[1]) < k for _ in range(POPULATION)])
    algorithm = NSGA2(
        POPULATION, sampling=first, crossover=UniformCrossover(), mutation=AddAndDrop(k)
    )
    front = minimize(subsets, algorithm, ("n_eval", EVALUATIONS), seed=random_state)
    return np.flatnonzero(front.X[front.F[:, 0].argmin()])
