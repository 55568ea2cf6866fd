"""The scores that use the ground truth, and their means over random subsets."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from featforge._seeds import derive_seed
from featforge.problems.splits.protocol import Prepared
from featforge.problems.splits.truth import Column
from featforge.selection.knn.neighbours import nearest_rows
from featforge.selection.search import Subset

SURPLUS_DRAWS = 1000
RECOVERY_DRAWS = 100  # each needs a regression for every group
RECOVERY_NEIGHBOURS = 5


class Redundancy:
    """Measures subsets of one prepared table. Columns are given by their position in it."""

    def __init__(self, columns: Sequence[Column], data: Prepared, seed: int) -> None:
        self._data, self._seed = data, seed
        self._created = np.array([column.kind == "created" for column in columns])
        self._groups = np.unique([column.group for column in columns], return_inverse=True)[1]
        # A source keeps its number even if the table has lost it.
        numbers: dict[str, int] = {}
        pairs = [
            (place, numbers.setdefault(source, len(numbers)))
            for place, column in enumerate(columns)
            for source in column.reads
        ]
        edges = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        shape = (len(columns), max(len(numbers), 1))
        self._reads = csr_array((np.ones(len(pairs), dtype=bool), tuple(edges)), shape=shape)
        self._random_surplus: dict[int, float] = {}
        self._random_recovery: dict[int, np.ndarray] = {}
        self._r2: dict[Subset, dict[int, float]] = {}

    def measures(self, subset: Subset, wanted: Sequence[int]) -> dict[str, float]:
        """Return each measure and its random baseline. `wanted` are the sources to recover."""
        size, chosen = len(subset), np.array(subset, dtype=np.int64)
        if size not in self._random_surplus:
            self._random_surplus[size] = self._mean_surplus(self._orders[:, :size])
        return {
            "surplus": self._mean_surplus(chosen[None]),
            "surplus_random": self._random_surplus[size],
            "recovery": _defined_mean(self._recovery(chosen, wanted)),
            "recovery_random": _defined_mean(self._mean_recovery(size, wanted)),
            "created_share": float(self._created[chosen].mean()) if size else np.nan,
            "created_share_random": float(self._created.mean()) if size else np.nan,
        }

    @cached_property
    def _orders(self) -> np.ndarray:
        """Shuffles of the columns. Their beginnings are the random subsets of every selector."""
        random = np.random.default_rng(derive_seed(self._seed, "random subsets"))
        return random.permuted(np.tile(np.arange(len(self._groups)), (SURPLUS_DRAWS, 1)), axis=1)

    def _mean_surplus(self, subsets: np.ndarray) -> float:
        """Match all the subsets in one call, by giving each its own copy of the sources."""
        n_subsets, size = subsets.shape
        if size == 0:
            return 0.0
        n_sources = self._reads.shape[1]
        rows = self._reads[subsets.ravel()]
        copy = np.repeat(np.arange(n_subsets), np.diff(rows.indptr[::size]))
        graph = csr_array(
            (rows.data, rows.indices + copy * n_sources, rows.indptr),
            shape=(subsets.size, n_subsets * n_sources),
        )
        partners = maximum_bipartite_matching(graph, perm_type="column")
        return np.count_nonzero(partners < 0) / n_subsets

    def _mean_recovery(self, size: int, wanted: Sequence[int]) -> np.ndarray:
        """Return each wanted source's mean recovery over random subsets of this size."""
        # Infinity marks a source that hasn't been asked for yet.
        known = self._random_recovery.setdefault(size, np.full(len(self._groups), np.inf))
        new = [source for source in wanted if np.isinf(known[source])]
        if new:
            draws = [self._recovery(order[:size], new) for order in self._orders[:RECOVERY_DRAWS]]
            known[new] = [_defined_mean(values) for values in np.transpose(draws)]
        return known[list(wanted)]

    def _recovery(self, chosen: np.ndarray, wanted: Sequence[int]) -> np.ndarray:
        held = set(chosen.tolist())
        by_group: dict[int, list[int]] = {}
        for column in sorted(held):
            by_group.setdefault(self._groups[column], []).append(column)
        recovery = np.zeros(len(wanted))
        for place, source in enumerate(wanted):
            if source in held:
                recovery[place] = 1.0
            elif self._groups[source] in by_group:
                recovery[place] = self._predicted(tuple(by_group[self._groups[source]]))[source]
        return recovery

    def _predicted(self, predictors: Subset) -> dict[int, float]:
        """Return the test R2 with which some columns of a group predict each of its sources."""
        if predictors not in self._r2:
            X_train, _, X_test, _ = self._data
            in_group = self._groups == self._groups[predictors[0]]
            sources = np.flatnonzero(in_group & ~self._created)
            rows = nearest_rows(X_train[:, predictors], X_test[:, predictors], RECOVERY_NEIGHBOURS)
            truth = X_test[:, sources]
            errors = ((X_train[:, sources][rows].mean(axis=1) - truth) ** 2).sum(axis=0)
            spreads = ((truth - truth.mean(axis=0)) ** 2).sum(axis=0)
            # R2 is undefined for a source that is constant on the test rows.
            spreads[np.ptp(truth, axis=0) == 0] = np.nan
            r2 = np.clip(1 - errors / spreads, 0, 1)
            self._r2[predictors] = dict(zip(sources.tolist(), r2.tolist(), strict=True))
        return self._r2[predictors]


def _defined_mean(values: np.ndarray) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan
