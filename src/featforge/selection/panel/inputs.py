"""The forms that the panel needs its rows, target and categories in."""

import numpy as np

from featforge._errors import InputError
from featforge.selection.panel.terms import normal_scores

MOST_ROWS, MOST_CLASSES = 5000, 200
FEWEST_IN_CLASS = 5  # a smaller class is weighed as if it had this many rows
FOLDS = 10
_LONGEST_ODDS = 3  # of the commonest class against the rest
_PRIOR_ROWS = 5  # that pull a category's mean towards the table's


def sampled_rows(y: np.ndarray, task: str, random: np.random.Generator) -> np.ndarray:
    """Return `MOST_ROWS` rows at most, taken from each class in turn so that rare ones stay."""
    classes = y if task == "classification" else np.zeros(len(y), dtype=int)
    shuffled = random.permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:MOST_ROWS]])


def dealt(groups: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Deal whole groups into `FOLDS` folds at most, and return each fold's rows."""
    names, numbers = np.unique(groups, return_inverse=True)
    folds = random.permutation(len(names))[numbers] % FOLDS
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def as_targets(y: np.ndarray, task: str) -> np.ndarray:
    """Return centred columns to regress: y's normal scores, or one fewer than it has classes."""
    if task != "classification":
        return normal_scores(y)[:, None]
    counts = np.bincount(y)
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"the target has {len(counts)} classes, and the panel takes {MOST_CLASSES}"
        )
    roots = np.sqrt(np.maximum(counts, FEWEST_IN_CLASS) / len(y))
    basis = np.linalg.qr(roots[:, None], "complete")[0][:, 1:]
    return ((np.eye(len(counts)) - counts / len(y)) / roots @ basis).astype(np.float32)[y]


def row_weights(y: np.ndarray, task: str) -> np.ndarray:
    """Weigh down a class that swamps the rest, or least squares would fit rare rows one by one."""
    weights = np.ones(len(y), dtype=np.float32)
    if task == "classification" and y.min() < y.max():
        common = y == np.bincount(y).argmax()
        weights[common] = min(1, _LONGEST_ODDS * (~common).sum() / common.sum())
    return weights


def category_means(codes: np.ndarray, targets: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """Put unordered categories in an order: give each row its category's mean in the other folds.

    Of several targets, it takes the direction in which the categories differ most.
    """
    codes = np.unique(codes, return_inverse=True)[1]
    counts = np.bincount(codes)
    sums = np.column_stack([np.bincount(codes, target) for target in targets.T])
    direction = np.linalg.svd(sums / np.sqrt(counts)[:, None], full_matrices=False)[2][0]
    target, means = targets @ direction, np.zeros(len(codes))
    for fold in folds:
        others, known = np.delete(codes, fold), np.delete(target, fold)
        # Centred anew, since the mean of the other folds gives this one's away.
        totals = np.bincount(others, known - known.mean(), len(counts))
        means[fold] = (totals / (np.bincount(others, None, len(counts)) + _PRIOR_ROWS))[codes[fold]]
    # Where each category is balanced, its other rows foretell a row's target by their opposite.
    return means if means @ target > 0 else np.zeros(len(codes))
