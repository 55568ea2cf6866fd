"""From repeated cross-validation's predictions to a score, its interval, and a test of guessing.

Held-out rows are not independent trials: each one helped to train the models that predict the
others. A pair of rows then counts twice, which at worst doubles the variance that independent
trials would have. So both the interval and the test double it.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from featforge.advice.question import Question


class Estimate(NamedTuple):
    """A score on rows that neither the selection nor the learner saw, with its 95% interval."""

    score: float
    low: float
    high: float


class HeldOut:
    """Judges predictions of every row, in an array with a row for each repeat."""

    def __init__(self, question: Question, folds: np.ndarray) -> None:
        """`folds` has the same shape, and numbers the fold that tested each row."""
        self._y, self._classes, self._folds = question.y, question.classes, folds
        self._members = question.members
        self._target = self._contrasts(self._y[None])
        if self._classes:
            self._sizes = np.bincount(self._y)
            # As in a chi-squared test, so that one odd row's class can't drown the others.
            self._target = self._target / np.sqrt(self._sizes)
            # Each row's weight in the balanced accuracy.
            self._weights = 1 / (self._classes * self._sizes[self._y])

    @property
    def guessing(self) -> float:
        """The score of a prediction that reads no column."""
        return 1 / self._classes if self._classes else 0.0

    def estimate(self, predictions: np.ndarray) -> Estimate:
        """Return the balanced accuracy or R2."""
        found = (self._accuracy if self._classes else self._r2)(predictions)
        return Estimate(*map(float, found))

    def p_value(self, predictions: np.ndarray) -> float:
        """Return the chance that predictions follow an unrelated target as closely as this."""
        target, guesses = self._target, self._contrasts(predictions)
        # The exact variance of the sum below, over all orders of the target.
        variance = np.sum((target.T @ target) * (guesses.T @ guesses)) / (len(target) - 1)
        if variance <= 0 or self.estimate(predictions).score <= self.guessing:
            return 1.0
        variance *= self._design_effect(predictions, self._influence(predictions))
        # Among classes, the evidence rests on the rows or groups outside the largest.
        telling = self._y != self._sizes.argmax() if self._classes else slice(None)
        freedom = max(len(np.unique(self._members[telling])) - 1, 1)
        return float(stats.t.sf(np.sum(target * guesses) / np.sqrt(2 * variance), freedom))

    def _accuracy(self, predictions: np.ndarray) -> tuple[float, float, float]:
        hits = predictions == self._y
        recalls = np.bincount(self._y, hits.mean(axis=0)) / self._sizes
        sizes = self._sizes / self._design_effect(predictions, self._influence(predictions))
        # Price and Bonett's two added hits and two added misses: a perfect recall is still unsure.
        padded = sizes + 4 / self._classes
        shrunk = (recalls * sizes + 2 / self._classes) / padded
        variance = np.sum(shrunk * (1 - shrunk) / padded) / self._classes**2
        score, centre = recalls.mean(), shrunk.mean()
        margin = self._margin(variance, centre - self.guessing, hits * self._weights, self._weights)
        return score, np.clip(centre - margin, 0, score), np.clip(centre + margin, score, 1)

    def _r2(self, predictions: np.ndarray) -> tuple[float, float, float]:
        errors = (predictions - self._y) ** 2
        unexplained = errors.mean() / self._y.var()
        if unexplained == 0:
            return 1, 1, 1
        # The interval is that of the logarithm of the share unexplained.
        influence = self._influence(predictions)
        variance = np.sum(influence**2) * self._design_effect(predictions, influence)
        weights = np.full(len(self._y), 1 / len(self._y))
        parts = errors / errors.mean() * weights
        factor = np.exp(self._margin(variance, -np.log(unexplained), parts, weights))
        # A fold lacks a fifth of the rows. Averaging the repeats wins back about what that costs.
        pooled = np.mean((predictions.mean(axis=0) - self._y) ** 2) / self._y.var()
        return 1 - unexplained, 1 - unexplained * factor, 1 - pooled / factor

    def _influence(self, predictions: np.ndarray) -> np.ndarray:
        """Return by how much each row moves the balanced accuracy, or the logarithm of 1 - R2."""
        if self._classes:
            hits = np.mean(predictions == self._y, axis=0)
            return (hits - (np.bincount(self._y, hits) / self._sizes)[self._y]) * self._weights
        errors = np.mean((predictions - self._y) ** 2, axis=0)
        spread = (self._y - self._y.mean()) ** 2
        return errors / (errors.sum() or 1) - spread / spread.sum()

    def _margin(
        self, variance: float, lead: float, parts: np.ndarray, weights: np.ndarray
    ) -> float:
        """Return half the interval's width. `lead` is over guessing, and `parts` sum to a score.

        The final choice is one draw of the procedure. If the folds' models clearly differ by more
        than the doubled variance allows for, their own variance takes the second half's place.
        """
        repeats, t = len(parts), stats.t.ppf(0.975, self._members.max())
        # Near guessing, folds differ by which of them held the lucky rows, and not in worth.
        if lead <= t * np.sqrt(2 * variance):
            return t * np.sqrt(2 * variance)
        # What is left of a row, past its mean over the repeats, is due to the fold's model.
        shared, noise, squares = 0.0, 0.0, 0.0
        for folds, left in zip(self._folds, parts - parts.mean(axis=0), strict=True):
            own = np.sum(np.bincount(self._members, left) ** 2)
            shared += np.sum(np.bincount(folds, left) ** 2) - own
            noise += 2 * own**2 / len(np.unique(folds))
            squares += np.sum(np.bincount(folds, weights) ** 2)
        models = (shared - 3 * np.sqrt(noise)) / squares * repeats / max(repeats - 1, 1)
        return t * np.sqrt(variance + max(variance, models))

    def _design_effect(self, predictions: np.ndarray, influence: np.ndarray) -> float:
        """Return by how many times groups raise the variance over that of independent rows.

        It is measured on the errors. There may be none by luck, so it is at least Moulton's factor,
        which goes by how alike a group's targets are, and its predictions.
        """
        sizes = np.bincount(self._members)
        mates = np.sum(sizes**2) / sizes.sum() - 1
        if not mates:
            return 1.0
        measured = (1 + self._excess(influence[:, None])) * len(sizes) / (len(sizes) - 1)
        alike = [max(self._excess(v), 0) for v in (self._target, self._contrasts(predictions))]
        return max(measured, 1 + alike[0] * alike[1] / mates)

    def _excess(self, values: np.ndarray) -> float:
        """Return the correlation within a group, times the number of a row's mates."""
        total = np.sum(values**2)
        grouped = sum(np.sum(np.bincount(self._members, column) ** 2) for column in values.T)
        return float(grouped / total - 1) if total > 1e-20 else 0.0

    def _contrasts(self, values: np.ndarray) -> np.ndarray:
        """Return each row's centred share of votes for each class, or else its centred rank."""
        if self._classes:
            votes = np.mean(values[..., None] == np.arange(self._classes), axis=0)
        else:
            votes = stats.rankdata(values.mean(axis=0))[:, None]
        return votes - votes.mean(axis=0)
