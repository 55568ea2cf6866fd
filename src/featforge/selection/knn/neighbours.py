"""K nearest neighbours on one subset of columns, or on every subset one step from it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from featforge.selection.knn.kernels import find_nearest
from featforge.selection.knn.steps import Block, Moves, classify, shift
from featforge.selection.search import Subset

# A pair of rows takes 16 bytes. Past the first limit, distances are summed anew at each step.
MAX_KEPT_PAIRS = 16_000_000
BLOCK_PAIRS = 500_000

Split = tuple[np.ndarray, np.ndarray]


def nearest_rows(X_train: np.ndarray, X_test: np.ndarray, k: int) -> np.ndarray:
    """Return the k nearest training rows of each test row; the earlier row wins a tie."""
    found = np.empty((len(X_test), min(k, len(X_train))), dtype=np.int64)
    find_nearest(_floats(X_test), _floats(X_train.T), np.empty(len(X_train)), found)
    return found


def predict(X_train: np.ndarray, labels: np.ndarray, X_test: np.ndarray, k: int = 3) -> np.ndarray:
    """Classify the test rows; a tied vote goes to the lowest label."""
    votes = labels[nearest_rows(X_train, X_test, k)]
    return (votes[:, :, None] == np.arange(labels.max() + 1)).sum(axis=1).argmax(axis=1)


class Neighbours:
    """Classifies the test rows of each split under many subsets, just as `predict` would.

    It keeps the distances of the last subset that it was asked about, so a walk in small steps
    is cheap.
    """

    _subset: Subset
    _additions: int  # columns added to or taken from the distances since they were zero
    _ceiling: float  # the largest distance possible in that time
    _widest: int  # the largest subset in that time

    def __init__(
        self, X: np.ndarray, labels: np.ndarray, splits: Sequence[Split], k: int = 3
    ) -> None:
        self._X, self._labels = _floats(X), np.asarray(labels, dtype=np.int64)
        self._splits, self._k = splits, int(k)
        self._spans = np.ptp(self._X, axis=0) ** 2  # the most that a column adds to a distance
        self._keeps = sum(len(train) * len(test) for train, test in splits) <= MAX_KEPT_PAIRS
        self._restart(())

    def predict(self, subset: Subset, columns: Sequence[int], add: bool) -> list[np.ndarray]:
        """Return, for each split, the classes with each of `columns` added or removed in turn."""
        self._move_to(subset)
        moved = _indices(columns)
        # One addition errs by half an epsilon of its result at most. The running distance took
        # `_additions` + 1 of them and a fresh one takes no more than that.
        ceilings = self._ceiling + self._spans[moved] * add
        slack = 4 * np.finfo(float).eps * (self._additions + 2) * ceilings
        moves = Moves(_indices(subset), moved, 1.0 if add else -1.0, slack)
        n_classes = int(self._labels.max()) + 1
        groups: Iterable[Iterable[Block]] = self._kept or (
            self._blocks(split, subset) for split in self._splits
        )
        return [
            np.concatenate([classify(block, moves, self._k, n_classes) for block in blocks])
            for blocks in groups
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
        voters, labels = self._X[train], self._labels[train]
        height = max(1, BLOCK_PAIRS // len(train))
        for start in range(0, len(test), height):
            queries = self._X[test[start : start + height]]
            shape = (len(queries), len(voters))
            block = Block(queries, voters, labels, np.zeros(shape), np.zeros(shape))
            shift(block, _indices(subset), 1.0)
            yield block


class KnnScorer:
    """Inner scores of KNN: the mean over folds of the accuracy, or of the balanced accuracy."""

    def __init__(
        self,
        X: np.ndarray,
        labels: np.ndarray,
        splits: Sequence[Split],
        k: int = 3,
        balanced: bool = False,
    ) -> None:
        self._neighbours = Neighbours(X, labels, splits, k)
        self._truths = [labels[test] for _, test in splits]
        self._balanced = balanced

    def adding(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` added in turn."""
        return self._scores(self._neighbours.predict(subset, columns, add=True))

    def removing(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` removed in turn."""
        return self._scores(self._neighbours.predict(subset, columns, add=False))

    def _scores(self, predictions: list[np.ndarray]) -> np.ndarray:
        folds = []
        for predicted, truth in zip(predictions, self._truths, strict=True):
            right = predicted == truth[:, None]
            if self._balanced:
                folds.append(_mean([right[truth == c].mean(axis=0) for c in np.unique(truth)]))
            else:
                folds.append(np.count_nonzero(right, axis=0) / len(truth))
        return _mean(folds)


def _mean(parts: list[np.ndarray]) -> np.ndarray:
    # Along rows, NumPy adds in the order that it does for one subset's scores.
    return np.column_stack(parts).mean(axis=1)


def _floats(values: np.ndarray) -> np.ndarray:
    return np.array(values, dtype=np.float64, order="C")


def _indices(values: Sequence[int]) -> np.ndarray:
    return np.array(values, dtype=np.int64)
