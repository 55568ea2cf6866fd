"""The ground truth about a variant's columns, and the scores that use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from featforge._seeds import derive_seed
from featforge.problems.splits.protocol import Prepared
from featforge.selection.cut import Subset
from featforge.selection.knn_predict import means

if TYPE_CHECKING:
    from featforge.augment.recipe import Recipe

SURPLUS_DRAWS = 1000
RECOVERY_DRAWS = 100  # each needs a regression for every group
RECOVERY_NEIGHBOURS = 5


class Column(NamedTuple):
    """Where a column came from. A group is named after its first source."""

    name: str
    kind: str  # source, created or other
    group: str
    reads: tuple[str, ...]
    formula: str = ""


@dataclass(frozen=True, eq=False)
class VariantTable:
    """A table without its target, and the recipe that made it. The original has no recipe."""

    table: pd.DataFrame
    recipe: "Recipe | None" = None

    @cached_property
    def columns(self) -> list[Column]:
        """The truth about each column, in the table's order."""
        known = {}
        for group in self.recipe.groups if self.recipe else ():
            first = group.sources[0]
            for name in group.sources:
                known[name] = Column(name, "source", first, (name,))
            for made in group.created:
                known[made.name] = Column(
                    made.name, "created", first, tuple(made.reads), made.formula
                )
        names = map(str, self.table.columns)
        return [known.get(name, Column(name, "other", name, (name,))) for name in names]

    @cached_property
    def places(self) -> dict[str, int]:
        """Each column's position in the table, by its name."""
        return {column.name: place for place, column in enumerate(self.columns)}

    @cached_property
    def missing(self) -> dict[str, float]:
        """The share of each column's rows that have no value, by its name."""
        return dict(zip(self.places, self.table.isna().mean().tolist(), strict=True))


class Redundancy:
    """Measures subsets of one prepared table. Columns are given by their position in it."""

    def __init__(self, columns: Sequence[Column], data: Prepared, seed: int) -> None:
        self._data, self._seed = data, seed
        self.created = np.array([column.kind == "created" for column in columns])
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
        # A column that alone reads its one source is always matched, and wide tables have many.
        self._contested = self._reads @ self._reads.sum(axis=0) != 1
        self._random_surplus: dict[int, float] = {}
        self._random_recovery: dict[int, np.ndarray] = {}
        self._r2: dict[Subset, dict[int, float]] = {}

    def surplus(self, subset: Subset) -> float:
        """Count the columns that are left when each source is matched to one that reads it."""
        return self._mean_surplus(np.array([subset], dtype=np.int64))

    def random_surplus(self, size: int) -> float:
        """Return the mean surplus of random subsets."""
        if size not in self._random_surplus:
            self._random_surplus[size] = self._mean_surplus(self._orders[:, :size])
        return self._random_surplus[size]

    def recovery(self, subset: Subset, wanted: Sequence[int]) -> float:
        """Return how well a subset predicts the `wanted` sources, on average."""
        return _defined_mean(self._recovery(np.array(subset, dtype=np.int64), wanted))

    def random_recovery(self, size: int, wanted: Sequence[int]) -> float:
        """Return the mean recovery of random subsets."""
        # Infinity marks a source that hasn't been asked for yet.
        known = self._random_recovery.setdefault(size, np.full(len(self._groups), np.inf))
        new = [source for source in wanted if np.isinf(known[source])]
        if new:
            draws = [self._recovery(order[:size], new) for order in self._orders[:RECOVERY_DRAWS]]
            known[new] = [_defined_mean(values) for values in np.transpose(draws)]
        return _defined_mean(known[list(wanted)])

    @cached_property
    def _orders(self) -> np.ndarray:
        """Shuffles of the columns. Their beginnings are the random subsets of every selector."""
        random = np.random.default_rng(derive_seed(self._seed, "random subsets"))
        return random.permuted(np.tile(np.arange(len(self._groups)), (SURPLUS_DRAWS, 1)), axis=1)

    def _mean_surplus(self, subsets: np.ndarray) -> float:
        """Match all the subsets in one call, by giving each its own copy of the sources."""
        n_subsets, n_sources = len(subsets), self._reads.shape[1]
        owners, places = np.nonzero(self._contested[subsets])
        if not owners.size:
            return 0.0
        rows = self._reads[subsets[owners, places]]
        copies = rows.indices + np.repeat(owners, np.diff(rows.indptr)) * n_sources
        graph = csr_array(
            (rows.data, copies, rows.indptr), shape=(len(owners), n_subsets * n_sources)
        )
        partners = maximum_bipartite_matching(graph, perm_type="column")
        return np.count_nonzero(partners < 0) / n_subsets

    def _recovery(self, chosen: np.ndarray, wanted: Sequence[int]) -> np.ndarray:
        sources, chosen = np.array(wanted, dtype=np.int64), np.sort(chosen)
        held, groups = np.zeros((2, len(self._groups)), dtype=bool)
        held[chosen] = groups[self._groups[chosen]] = True
        recovery = held[sources].astype(float)
        for place in np.flatnonzero(~held[sources] & groups[self._groups[sources]]):
            predictors = chosen[self._groups[chosen] == self._groups[sources[place]]]
            recovery[place] = self._predicted(tuple(predictors.tolist()))[sources[place]]
        return recovery

    def _predicted(self, predictors: Subset) -> dict[int, float]:
        """Return the test R2 with which some columns of a group predict each of its sources."""
        if predictors not in self._r2:
            X_train, _, X_test, _ = self._data
            in_group = self._groups == self._groups[predictors[0]]
            sources = np.flatnonzero(in_group & ~self.created)
            voters, queries = X_train[:, predictors], X_test[:, predictors]
            truth = X_test[:, sources]
            predicted = means(voters, X_train[:, sources], queries, RECOVERY_NEIGHBOURS)
            errors = ((predicted - truth) ** 2).sum(axis=0)
            spreads = ((truth - truth.mean(axis=0)) ** 2).sum(axis=0)
            # R2 is undefined for a source that is constant on the test rows.
            spreads[np.ptp(truth, axis=0) == 0] = np.nan
            r2 = np.clip(1 - errors / spreads, 0, 1)
            self._r2[predictors] = dict(zip(sources.tolist(), r2.tolist(), strict=True))
        return self._r2[predictors]


def _defined_mean(values: np.ndarray) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan
