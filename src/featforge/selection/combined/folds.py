"""WEKA's stratified folds, so that its results can be compared row for row."""

from collections.abc import Iterator

import numpy as np

from featforge._jit import kernel

_MULTIPLIER = 0x5DEECE66D
_MASK = 2**48 - 1


@kernel
def _shuffle(rows: np.ndarray, state: int) -> int:
    for last in range(len(rows) - 1, 0, -1):
        bound = last + 1
        while True:
            state = (state * _MULTIPLIER + 11) & _MASK
            bits = state >> 17
            other = bits % bound if bound & last else (bound * bits) >> 31
            if not bound & last or bits - other + last < 2**31:
                break
        rows[last], rows[other] = rows[other], rows[last]
    return state


@kernel
def _gather_classes(rows: np.ndarray, labels: np.ndarray) -> None:
    free = 0
    while free < len(rows):
        label = labels[rows[free]]
        for place in range(free, len(rows)):
            if labels[rows[place]] == label:
                rows[free], rows[place] = rows[place], rows[free]
                free += 1


class JavaRandom:
    """Shuffles by the generator that Java's documentation specifies for `java.util.Random`."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def shuffled(self, rows: np.ndarray) -> np.ndarray:
        """Return a shuffled copy."""
        rows = np.array(rows, np.int64)
        self._state = _shuffle(rows, self._state)
        return rows


def splits(
    labels: np.ndarray, n_folds: int, random: JavaRandom
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's shuffled training rows and its test rows."""
    rows = random.shuffled(np.arange(len(labels)))
    _gather_classes(rows, np.array(labels, np.int64))
    tests = [rows[fold::n_folds] for fold in range(n_folds)]
    for fold, test in enumerate(tests):
        yield random.shuffled(np.concatenate(tests[:fold] + tests[fold + 1 :])), test


def stratified_folds(labels: np.ndarray, n_folds: int, random: JavaRandom) -> np.ndarray:
    """Return each row's test fold."""
    folds = np.empty(len(labels), np.int64)
    for fold, (_, test) in enumerate(splits(labels, n_folds, random)):
        folds[test] = fold
    return folds
