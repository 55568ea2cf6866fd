"""KNN as searches use it: on every subset one step from the current one.

The distance of two rows is their squared differences, summed from the first column to the last.
Among equally distant rows the earlier one is nearer, and a tied vote goes to the lowest class.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from featforge._errors import InputError
from featforge.selection.costs import MAX_KEPT_PAIRS
from featforge.selection.knn.blocks import Block, new_block, shift
from featforge.selection.knn.lanes import padded
from featforge.selection.knn.means import average
from featforge.selection.knn.steps import Moves
from featforge.selection.knn.votes import classify
from featforge.selection.search import Subset

BLOCK_PAIRS = 500_000

Split = tuple[np.ndarray, np.ndarray]


class Neighbours:
    """Predicts the test rows of each split under many subsets.

    It keeps the distances of the last subset that it was asked about, so a walk in small steps
    is cheap.
    """

    _subset: Subset
    _additions: int  # columns added to or taken from the distances since they were zero
    _ceiling: float  # the largest distance possible in that time
    _widest: int  # the largest subset in that time

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        splits: Sequence[Split],
        k: int = 3,
        task: str = "classification",
    ) -> None:
        self._X = _floats(X)
        self._predict = average if task == "regression" else classify
        y = _floats(y) if task == "regression" else np.asarray(y, dtype=np.int64)
        self._targets = [y[train] for train, _ in splits]
        self._splits, self._k = splits, int(k)
        self._spans = np.ptp(self._X, axis=0) ** 2  # the most that a column adds to a distance
        self._keeps = sum(len(train) * len(test) for train, test in splits) <= MAX_KEPT_PAIRS
        self._restart(())

    def predict(self, subset: Subset, columns: Sequence[int], add: bool) -> list[np.ndarray]:
        """Return, for each split, predictions with each of `columns` added or removed in turn."""
        self._move_to(subset)
        asked = len(columns)
        moved = np.resize(_indices(columns), padded(asked))
        # One addition errs by half an epsilon of its result at most. The running distance took
        # `_additions` + 1 of them and a fresh one takes no more than that.
        ceilings = self._ceiling + self._spans[moved] * add
        slack = 4 * np.finfo(float).eps * (self._additions + 2) * ceilings
        moves = Moves(_indices(subset), moved, 1.0 if add else -1.0, slack)
        groups: Iterable[Iterable[Block]] = self._kept or (
            self._blocks(split, subset) for split in self._splits
        )
        return [
            np.vstack([self._predict(block, y, moves, self._k) for block in blocks])[:, :asked]
            for blocks, y in zip(groups, self._targets, strict=True)
        ]

    def _move_to(self, subset: Subset) -> None:
        added = _indices(sorted(set(subset) - set(self._subset)))
        removed = _indices(sorted(set(self._subset) - set(subset)))
        span = self._spans[_indices(subset)].sum()
        self._additions += len(added) + len(removed)
        self._ceiling = max(self._ceiling, span)
        self._widest = max(self._widest, len(subset))
        self._subset = subset
        # Starting again changes no result. It tightens the slack and the floors.
        loose = self._additions * self._ceiling > 1000 * len(subset) * span
        if loose or 2 * len(subset) <= self._widest - 1:
            self._restart(subset)
            return
        for blocks in self._kept:
            for block in blocks:
                # Removing first keeps every partial sum under the ceiling.
                shift(block, removed, -1.0)
                shift(block, added, 1.0)

    def _restart(self, subset: Subset) -> None:
        self._subset = subset
        self._additions = self._widest = len(subset)
        self._ceiling = self._spans[_indices(subset)].sum()
        self._kept: list[list[Block]] = []  # frees the old distances first
        if self._keeps:
            self._kept = [list(self._blocks(split, subset)) for split in self._splits]

    def _blocks(self, split: Split, subset: Subset) -> Iterator[Block]:
        train, test = split
        voters = self._X[train]
        height = max(1, BLOCK_PAIRS // len(train))
        for start in range(0, len(test), height):
            block = new_block(self._X[test[start : start + height]], voters)
            shift(block, _indices(subset), 1.0)
            yield block


class KnnScorer:
    """Inner scores of KNN: the mean over folds of the accuracy, balanced accuracy or R2."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        splits: Sequence[Split],
        k: int = 3,
        balanced: bool = False,
        task: str = "classification",
    ) -> None:
        self._metric = _balanced_accuracy if balanced else _accuracy
        if task == "regression":
            self._metric = _r2
            splits = [split for split in splits if len(split[1]) > 1]  # one row has no R2
            if not splits:
                raise InputError("no subset has a score: R2 needs a fold of two rows or more")
            y = _floats(y)
            y = np.ldexp(y, -np.frexp(np.abs(y).max())[1])  # exact, and squares stay finite
        self._neighbours = Neighbours(X, y, splits, k, task)
        self._truths = [y[test] for _, test in splits]

    def adding(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` added in turn."""
        return self._scores(self._neighbours.predict(subset, columns, add=True))

    def removing(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` removed in turn."""
        return self._scores(self._neighbours.predict(subset, columns, add=False))

    def _scores(self, predictions: list[np.ndarray]) -> np.ndarray:
        return _mean(list(map(self._metric, predictions, self._truths)))


def _accuracy(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.count_nonzero(predicted == truth[:, None], axis=0) / len(truth)


def _balanced_accuracy(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return _mean([(predicted[truth == c] == c).mean(axis=0) for c in np.unique(truth)])


def _r2(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    # Summed along rows, a subset's error doesn't depend on how many are scored with it.
    errors = ((_floats(predicted.T) - truth) ** 2).sum(axis=1)
    if not np.ptp(truth):  # scikit-learn's rule for a constant fold
        return np.where(errors, 0.0, 1.0)
    return 1 - errors / ((truth - truth.mean()) ** 2).sum()


def _mean(parts: list[np.ndarray]) -> np.ndarray:
    # Along rows, NumPy adds in the order that it does for one subset's scores.
    return np.column_stack(parts).mean(axis=1)


def _floats(values: np.ndarray) -> np.ndarray:
    return np.array(values, dtype=np.float64, order="C")


def _indices(values: Sequence[int]) -> np.ndarray:
    return np.array(values, dtype=np.int64)
