"""The form that the panel needs a table in: a sample of its rows, as normal scores."""

from typing import NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.selection.panel.screens import alone
from featforge.selection.panel.terms import normal_scores, standardised

MOST_CELLS, SAMPLED_ROWS = 5_000_000, (5000, 30_000)  # the wider the table, the fewer the rows
MOST_CLASSES = 200
_FEWEST_IN_CLASS = 5  # a smaller class is weighed as if it had this many rows
_FEW_CATEGORIES = 5  # a curve can pass through this many, in any order
_PRIOR_ROWS = 5  # that pull a category's mean towards the table's
_CATEGORY_FOLDS = 10
_TAME = 0.9  # the share of the ranks' merit that amounts must keep, to be the target
_BLOCK = 1_000_000  # cells that are ranked at once


class Sample(NamedTuple):
    """Some rows of a table."""

    scores: np.ndarray  # columns by rows
    gaps: np.ndarray  # columns by rows: the scores that stand in for a missing value
    targets: np.ndarray  # rows by directions; centred, with a total variance of 1
    classes: np.ndarray | None  # numbered from 0
    groups: np.ndarray | None  # numbered from 0

    @property
    def units(self) -> int:
        """How many groups there are, or else rows."""
        return len(self.targets) if self.groups is None else int(self.groups.max()) + 1


def sample(
    X: np.ndarray,
    y: np.ndarray,
    task: str,
    groups: np.ndarray | None,
    unordered: np.ndarray | None,
    random: np.random.Generator,
) -> Sample:
    """Return the rows to learn from. `X` has NaN for gaps, and codes in its `unordered` columns."""
    classes = np.unique(y, return_inverse=True)[1] if task == "classification" else None
    most = int(np.clip(MOST_CELLS // X.shape[1], *SAMPLED_ROWS))
    rows = sampled_rows(classes, len(y), most, random)
    classes = None if classes is None else classes[rows]
    if groups is not None:  # One group alone can't be left out.
        groups = np.unique(groups[rows], return_inverse=True)[1] if np.ptp(groups[rows]) else None
    targets = as_targets(y[rows], classes)

    scores = np.empty((X.shape[1], len(rows)), dtype=np.float32)
    gaps = np.empty(scores.shape, dtype=bool)
    for block in np.array_split(np.arange(len(scores)), 1 + scores.size // _BLOCK):
        values = X[np.ix_(rows, block)].T.copy()
        gaps[block] = np.isnan(values)
        for place in np.flatnonzero(gaps[block].any(axis=1)):
            values[place] = _filled(values[place], targets)
        scores[block] = normal_scores(values)
    if classes is None:
        targets = _amounts_unless_wild(y[rows], targets, scores)
    folds = dealt(targets, groups, _CATEGORY_FOLDS, random)
    for column in () if unordered is None else np.flatnonzero(unordered):
        codes = np.unique(X[rows, column], return_inverse=True)[1]
        if codes.max() >= _FEW_CATEGORIES:
            scores[column] = normal_scores(category_means(codes, targets, folds))
    return Sample(scores, gaps, targets, classes, groups)


def sampled_rows(
    classes: np.ndarray | None, rows: int, most: int, random: np.random.Generator
) -> np.ndarray:
    """Return `most` rows at most, taken from each class in turn so that rare ones stay."""
    classes = np.zeros(rows, dtype=int) if classes is None else classes
    shuffled = random.permutation(rows)
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(rows) - np.searchsorted(classes[by_class], classes[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:most]])


def dealt(
    targets: np.ndarray, groups: np.ndarray | None, count: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Deal rows, or whole groups, into `count` folds at most whose targets are alike."""
    units = np.arange(len(targets)) if groups is None else np.unique(groups, return_inverse=True)[1]
    means = np.bincount(units, targets @ np.arange(1, targets.shape[1] + 1)) / np.bincount(units)
    order = np.lexsort((random.permutation(len(means)), means))
    folds = np.argsort(order)[units] % count
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def as_targets(y: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Return the columns to regress: y's normal scores, or one fewer than it has classes."""
    if classes is None:
        targets = normal_scores(y)[:, None]
    else:
        counts = np.bincount(classes)
        if len(counts) > MOST_CLASSES:
            raise InputError(
                f"the target has {len(counts)} classes, and the panel takes {MOST_CLASSES}"
            )
        # Halfway between counting rows equally and counting classes equally.
        scales = np.maximum(counts, _FEWEST_IN_CLASS) ** 0.25
        basis = np.linalg.qr(scales[:, None], "complete")[0][:, min(1, len(counts) - 1) :]
        targets = (basis / scales[:, None])[classes]
    targets = targets - targets.mean(axis=0)
    return (targets / max(np.sqrt(targets.var(axis=0).sum()), 1e-9)).astype(np.float32)


def category_means(codes: np.ndarray, targets: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """Put unordered categories in an order: give each row its category's mean in the other folds.

    Of several targets, it takes the direction in which the categories differ most.
    """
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


def _amounts_unless_wild(y: np.ndarray, ranks: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Prefer amounts, which R2 is about, unless the columns say much more of their `ranks`."""
    clipped = y.clip(*np.quantile(y, [0.01, 0.99], method="nearest"))
    amounts = standardised(clipped / max(np.ptp(clipped), 1e-300)).astype(np.float32)[:, None]
    best = np.sort(alone(scores, np.array([amounts, ranks])))[:, -5:].sum(axis=1)
    return amounts if best[0] > _TAME * best[1] else ranks


def _filled(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Put a column's gaps at its median or, if that says clearly more, below or above it all."""
    gaps = np.isnan(values)
    median = 0 if gaps.all() else np.median(values[~gaps])
    choices = np.array([np.where(gaps, value, values) for value in (median, -np.inf, np.inf)])
    merits = alone(normal_scores(choices), targets)
    # Chance gives a merit of about the number of rows.
    merits[0] += 3 * len(values) * (np.ptp(choices[0]) > 0)
    return choices[merits.argmax()]
