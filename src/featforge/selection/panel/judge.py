"""The judge: a subset's error on rows, or whole groups, that are left out.

It has two ridge regressions, one on the subset's terms and one on a Gaussian kernel. Each has few
features, so the cost is linear in the rows, and leaving out needs no second fit.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from featforge.selection.panel.inputs import FEWEST_IN_CLASS, dealt
from featforge.selection.panel.terms import Term, curves, features, normal_scores

LANDMARKS = 64  # rows that the kernel is centred on
_SHARPNESS = 0.6  # the kernel is exp(-this * the mean squared difference of normal scores)
_KERNEL_RIDGE = 0.5
_JITTER = 1e-4  # for landmarks that coincide, and for the intercept


class Judge:
    """Judges subsets of the columns whose normal scores it is given. Classes count equally."""

    def __init__(
        self,
        scores: np.ndarray,
        y: np.ndarray,
        task: str,
        groups: np.ndarray | None,
        joint: Sequence[Term],
        ridge: float,
        random: np.random.Generator,
    ) -> None:
        self._scores, self._groups, rows = scores, groups, len(y)
        if task == "classification":
            counts = np.bincount(y)
            self._targets = np.eye(len(counts))[y]
            weights = 1 / np.maximum(counts, FEWEST_IN_CLASS)[y]
        else:
            self._targets, weights = normal_scores(y).astype(float)[:, None], np.ones(rows)
        self._range = self._targets.min(), self._targets.max()
        self._weights = weights / weights.mean()
        self._roots = np.sqrt(self._weights)[:, None]
        # Unequal weights are as good as fewer rows.
        self._thinning = float(np.square(self._weights).mean())
        self._joint = [(set(term.columns), features(scores, term)) for term in joint]
        self._ridge = ridge
        self._landmarks = random.choice(rows, min(rows, LANDMARKS), False, weights / weights.sum())
        self._folds = [] if groups is None else dealt(groups, random)

    def errors(self, subset: Collection[int]) -> np.ndarray:
        """Return each row's weighted squared error, by the regression that does better."""
        return min(self.term_errors(subset), self.kernel_errors(subset), key=np.sum)

    def loss(self, subset: Collection[int]) -> float:
        """Return the mean of `errors`."""
        return float(self.errors(subset).mean())

    def margin(self, errors: np.ndarray, others: np.ndarray) -> float:
        """Return by how many standard errors `errors` are lower than `others`."""
        gains = others - errors
        spread = gains - gains.mean()
        if self._groups is not None:
            spread = np.bincount(self._groups, spread)
        return float(gains.sum() / max(np.linalg.norm(spread), 1e-9))

    def term_errors(self, subset: Collection[int]) -> np.ndarray:
        """Return the errors of the regression on each column's curve and their joint terms."""
        joint = [block for columns, block in self._joint if columns.issubset(subset)]
        own = curves(self._scores[sorted(subset)]).reshape(-1, len(self._targets))
        design = np.vstack([own, *joint]).T
        return self._left_out(design, self._ridge * np.eye(design.shape[1]))

    def kernel_errors(self, subset: Collection[int]) -> np.ndarray:
        """Return the errors of the kernel regression, in Nystrom's approximation."""
        if not subset:
            return self.term_errors(subset)
        points = self._scores[sorted(subset)].T.astype(float) * np.sqrt(_SHARPNESS / len(subset))
        lengths = np.square(points).sum(axis=1)
        design = points @ (2 * points[self._landmarks].T)
        design -= lengths[:, None]
        design -= lengths[self._landmarks]
        np.exp(design, out=design)
        return self._left_out(design, _KERNEL_RIDGE * design[self._landmarks])

    def _left_out(self, design: np.ndarray, penalty: np.ndarray) -> np.ndarray:
        weighted = np.hstack([self._roots, design * self._roots])
        gram = weighted.T @ weighted
        gram[1:, 1:] += self._thinning * penalty
        gram.flat[:: len(gram) + 1] += _JITTER
        basis = weighted @ dtrtri(dpotrf(gram)[0])[0]  # the hat matrix is basis @ basis.T
        targets = self._targets * self._roots
        left = targets - basis @ (basis.T @ targets)
        if self._groups is None:
            left /= 1 - np.einsum("ij,ij->i", basis, basis)[:, None]
        for fold in self._folds:
            own = basis[fold]
            left[fold] += own @ dposv(np.eye(len(gram)) - own.T @ own, own.T @ left[fold])[1]
        # To be surer of a class than certain is no error.
        predictions = (self._targets - left / self._roots).clip(*self._range)
        return self._weights * np.square(self._targets - predictions).sum(axis=1)
