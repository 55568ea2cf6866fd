"""The students: small regressions on a subset of the columns, which try to reproduce a fit."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv, spotrf, strtri

from featforge.selection.panel.inputs import category_means, dealt
from featforge.selection.panel.terms import Term, features

LANDMARKS = 48  # rows that the kernel is centred on
SHARPNESS = 0.35  # the kernel is exp(-this * the mean squared difference of normal scores)
KERNEL_RIDGE = 0.2
JITTER = 2e-6  # of the number of rows; it outweighs the rounding of single floats
FOLDS = 5
_BIN_ROWS, _MOST_BINS = 25, 24
_FAINT = 0.1  # of the ridge: a feature with a smaller sum of squares would get no weight


class Student:
    """Ridge regression on a subset's terms and a Gaussian kernel, in Nystrom's approximation.

    Its features are few, so its cost is linear in the rows, and leaving rows out needs no second
    fit. Rows are left out one by one, or `groups` by folds. `fit` shapes the columns' profiles.
    """

    def __init__(
        self,
        scores: np.ndarray,
        joint: Sequence[Term],
        ridge: float,
        fit: np.ndarray,
        groups: np.ndarray | None,
        random: np.random.Generator,
    ) -> None:
        self._scores, self._joint, self._ridge, self._fit = scores, joint, ridge, fit
        self._grouped, self._folds = groups is not None, dealt(fit, groups, FOLDS, random)
        self._landmarks = random.permutation(scores.shape[1])[:LANDMARKS]
        self._features: dict[Term, np.ndarray] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_features": {}}

    def error(self, subset: Collection[int], targets: np.ndarray) -> float:
        """Return the mean squared error of `held_out`."""
        left = targets - self.held_out(subset, targets)
        return float(np.square(left, dtype=float).sum() / len(targets))

    def held_out(self, subset: Collection[int], targets: np.ndarray) -> np.ndarray:
        """Predict each row's centred targets by a regression that hasn't seen the row."""
        if not self._scores[list(subset)].any():
            return np.zeros_like(targets)
        basis = self._basis(subset)  # the hat matrix is basis.T @ basis
        left = targets - basis.T @ (basis @ targets)
        if not self._grouped:
            left /= np.maximum(1 - np.einsum("ij,ij->j", basis, basis), 1e-4)[:, None]
        for fold in self._folds if self._grouped else ():
            own = basis[:, fold]
            others = (1 + 1e-5) * np.eye(len(own)) - own @ own.T
            left[fold] += own.T @ dposv(others, own @ left[fold])[1]
        # To be surer of a class than certain is no error.
        return (targets - left).clip(targets.min(axis=0), targets.max(axis=0))

    def _basis(self, subset: Collection[int]) -> np.ndarray:
        columns, rows = sorted(subset), self._scores.shape[1]
        points = self._scores[columns] * np.float32(np.sqrt(SHARPNESS / len(columns)))
        lengths = np.square(points).sum(axis=0)
        kernel = 2 * points[:, self._landmarks].T @ points
        kernel -= lengths
        kernel -= lengths[self._landmarks, None]
        np.exp(kernel, out=kernel)
        penalty = KERNEL_RIDGE * kernel[:, self._landmarks]
        kernel -= kernel.mean(axis=1, keepdims=True)

        terms = [Term((column,)) for column in columns]
        terms += [term for term in self._joint if all(column in subset for column in term.columns)]
        intercept = np.ones((1, rows), dtype=np.float32)
        design = np.vstack([intercept, kernel, *map(self._features_of, terms)])
        gram, first = design @ design.T, 1 + len(kernel)
        gram[1:first, 1:first] += penalty
        gram.flat[:: len(gram) + 1] += JITTER * rows + self._ridge * (np.arange(len(gram)) >= first)
        return strtri(spotrf(gram, lower=1)[0], lower=1)[0] @ design

    def _features_of(self, term: Term) -> np.ndarray:
        """Return as few features as span the term: a column of two values needs only one."""
        if term not in self._features:
            block = features(self._scores, term)
            if len(term.columns) == 1:
                block = np.vstack([block, self._profile(term.columns[0], block)])
            squares, directions = np.linalg.eigh(block @ block.T)
            self._features[term] = directions[:, squares > _FAINT * self._ridge].T @ block
        return self._features[term]

    def _profile(self, column: int, curve: np.ndarray) -> np.ndarray:
        """Return the steps and wiggles that a column's curve misses, as means over narrow bins."""
        scores, ridge = self._scores[column], self._ridge * np.eye(len(curve), dtype=np.float32)
        left = self._fit - curve.T @ np.linalg.solve(curve @ curve.T + ridge, curve @ self._fit)
        width = max(_BIN_ROWS, len(scores) // _MOST_BINS)
        bins = np.unique(np.searchsorted(np.sort(scores), scores) // width, return_inverse=True)[1]
        means = category_means(bins, left, self._folds)
        return (means - means.mean()).astype(np.float32)


class QuickStudent:
    """Ridge regression on a subset's terms alone, from products that are computed once."""

    def __init__(
        self, scores: np.ndarray, terms: Sequence[Term], ridge: float, targets: np.ndarray
    ) -> None:
        blocks = [features(scores, term) for term in terms]
        design = np.vstack(blocks, dtype=float)
        spans = np.split(np.arange(len(design)), np.cumsum([len(block) for block in blocks]))
        self._spans = [(set(t.columns), span) for t, span in zip(terms, spans, strict=False)]
        self._gram = design @ design.T + ridge * np.eye(len(design))
        self._shared = design @ targets
        self._total = float(np.square(targets, dtype=float).sum())

    def error(self, subset: frozenset[int]) -> float:
        """Return the penalised sum of squares."""
        spans = [span for columns, span in self._spans if columns <= subset]
        if not spans:
            return self._total
        places = np.concatenate(spans)
        shared = self._shared[places]
        return self._total - float(np.vdot(shared, dposv(self._gram[places][:, places], shared)[1]))
