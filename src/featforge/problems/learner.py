"""The default learner of `select`: a blend of boosted trees and kernel ridge regression.

Trees find thresholds and pass over useless columns. The kernel finds what is smooth, or spread
thinly over many columns. Each has half the weight, unless held-out rows show it to be better.
"""

from collections.abc import Sequence
from typing import Any, Self

import lightgbm
import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

# A category with more values is replaced by each value's mean target.
_FEW_VALUES = 16
_ROUNDS, _MOST_LANDMARKS = 50, 400
_RIDGES = np.logspace(-3, 3, 13)


class _Blend(BaseEstimator):
    """Takes an array of floats with gaps. The columns at `categories` hold codes from 0."""

    def __init__(self, categories: Sequence[int] = (), random_state: int = 0) -> None:
        self.categories = categories
        self.random_state = random_state

    def _fit(self, X: Any, targets: np.ndarray, labels: np.ndarray, **objective: Any) -> Self:
        """`targets` has a column for each class or the one amount, and `labels` is LightGBM's."""
        X, random = np.asarray(X, dtype=float), np.random.default_rng(self.random_state)
        self.n_features_in_ = X.shape[1]
        self._categories = {place: _Category(X[:, place], targets) for place in self.categories}
        numbers, codes, indicators = self._inputs(X, random.permutation(len(X)) % 5)
        self._scale = _Scale(numbers)
        scaled = self._scale(numbers)
        rows = len(X)
        held = random.permutation(rows) < (min(0.15 * rows, 1500) if rows >= 200 else 0)
        self._kernel = _KernelRidge(self._scale.filled(scaled, indicators), targets, held, random)
        settings = {
            "learning_rate": 0.1 if rows < 1000 else 0.16,
            "num_leaves": int(np.clip(np.sqrt(rows) / 3, 4, 31)),
            "min_data_in_leaf": int(np.clip(rows / 12, 2, 20)),
            "min_data_in_bin": 1,
            "lambda_l2": 1,
            "max_bin": 63,
            "feature_fraction_bynode": 0.5 if X.shape[1] > 6 else 1,
            "max_cat_to_onehot": _FEW_VALUES + 2,
            "seed": int(random.integers(2**31)),
            "num_threads": 1,
            "force_col_wise": True,
            "verbose": -1,
        }
        inputs, coded = np.hstack([codes, scaled]), list(range(codes.shape[1]))
        data = lightgbm.Dataset(inputs[~held], labels[~held], categorical_feature=coded)
        self._trees = lightgbm.train(
            settings | objective, data, _ROUNDS, keep_training_booster=True
        )
        self._trees_weight = 0.5
        if held.any():
            trees = self._by_trees(inputs[held])
            self._trees_weight = _weight(trees, self._kernel.left_out, targets[held])
        return self

    def _by_trees(self, inputs: np.ndarray) -> np.ndarray:
        return np.reshape(self._trees.predict(inputs, num_threads=1), (len(inputs), -1))

    def _blended(self, X: Any, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        numbers, codes, indicators = self._inputs(np.asarray(X, dtype=float))
        scaled = self._scale(numbers)
        trees = self._by_trees(np.hstack([codes, scaled]))
        kernel = self._kernel.predict(self._scale.filled(scaled, indicators))
        return self._trees_weight * trees + (1 - self._trees_weight) * kernel.clip(low, high)

    def _inputs(self, X: np.ndarray, folds: np.ndarray | None = None) -> list[np.ndarray]:
        """Return the numbers, and the small categories both as codes and as indicators."""
        numbers = [np.delete(X, list(self._categories), axis=1)]
        codes, indicators = [X[:, :0]], [X[:, :0]]
        for place, category in self._categories.items():
            own = category.codes(X[:, place])
            if len(category.values) > _FEW_VALUES:
                numbers.append(category.means(own, folds))
            else:
                codes.append(own[:, None])
                indicators.append(own[:, None] == np.arange(len(category.values)))
        return [np.hstack(parts) for parts in (numbers, codes, indicators)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BlendClassifier(ClassifierMixin, _Blend):
    """The blend for classes. If `balanced`, `predict` takes all classes to be equally common."""

    def __init__(
        self, categories: Sequence[int] = (), random_state: int = 0, balanced: bool = False
    ) -> None:
        super().__init__(categories, random_state)
        self.balanced = balanced

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        targets = np.eye(len(self.classes_))[labels]
        self._shares = targets.mean(axis=0)
        if len(self.classes_) <= 2:
            return self._fit(X, targets[:, -1:], labels, objective="binary", min_split_gain=2)
        classes = {"objective": "multiclass", "num_class": len(self.classes_)}
        return self._fit(X, targets, labels, min_split_gain=1, **classes)

    def predict_proba(self, X: Any) -> np.ndarray:
        mean = self._blended(X, 0, 1)
        if len(self.classes_) == 2:
            return np.hstack([1 - mean, mean])
        return mean / mean.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        return self.decide(self.predict_proba(X))

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the classes that `predict` gives for these probabilities."""
        return self.classes_[np.argmax(probabilities / (self._shares if self.balanced else 1), 1)]


class BlendRegressor(RegressorMixin, _Blend):
    """The blend for amounts."""

    def fit(self, X: Any, y: Any) -> Self:
        y = np.asarray(y, dtype=float)
        # LightGBM keeps its labels in single precision, which a large offset would use up.
        self._mean, self._spread = y.mean(), y.std() or 1.0
        labels = (y - self._mean) / self._spread
        return self._fit(X, labels[:, None], labels, objective="regression", min_split_gain=0.2)

    def predict(self, X: Any) -> np.ndarray:
        return self._mean + self._spread * self._blended(X)[:, 0]


def _weight(first: np.ndarray, second: np.ndarray, targets: np.ndarray) -> float:
    """Return the first's share in the best blend, drawn towards a half as far as it is unsure."""
    gap, errors = first - second, targets - (first + second) / 2
    # The prior's standard deviation is about 0.2.
    shift = np.sum(gap * errors) / (np.sum(gap**2) + 20 * np.mean(errors**2) + 1e-12)
    return float(np.clip(0.5 + shift, 0.05, 0.95))


class _Category:
    """The values that a column has in the training rows. A gap is one of them."""

    def __init__(self, column: np.ndarray, targets: np.ndarray) -> None:
        self.values, self._codes = np.unique(np.nan_to_num(column, nan=-1), return_inverse=True)
        self._targets = targets - targets.mean(axis=0)

    def codes(self, column: np.ndarray) -> np.ndarray:
        """Number the values from 0. All new ones share the next number."""
        column = np.nan_to_num(column, nan=-1)
        known = np.isin(column, self.values)
        return np.where(known, np.searchsorted(self.values, column), len(self.values))

    def means(self, codes: np.ndarray, folds: np.ndarray | None) -> np.ndarray:
        """Return each value's mean target. A training row's comes from the other `folds`."""
        if folds is None:
            return self._means(np.ones(len(self._codes), dtype=bool))[codes]
        return np.array([self._means(folds != fold) for fold in range(5)])[folds, codes]

    def _means(self, rows: np.ndarray) -> np.ndarray:
        codes, size = self._codes[rows], len(self.values) + 1
        sums = [np.bincount(codes, target, size) for target in self._targets[rows].T]
        # Two more rows at the overall mean temper a rare value.
        return np.transpose(sums / (np.bincount(codes, minlength=size) + 2))


class _Scale:
    """Standardises numbers, and draws in their long tails so that no outlier rules a distance."""

    def __init__(self, X: np.ndarray) -> None:
        gaps = np.isnan(X)
        self._gappy = gaps.any(axis=0)
        known = np.maximum(len(X) - gaps.sum(axis=0), 1)
        ordered, columns = np.sort(X, axis=0), np.arange(X.shape[1])  # gaps come last
        least, low, self._middle, high, most = (
            np.nan_to_num(ordered[(share * (known - 1)).astype(int), columns])
            for share in (0, 0.05, 0.5, 0.95, 1)
        )
        self._width = np.select([high > low, most > least], [high - low, most - least], np.inf)
        self._spread = 1.0
        self._spread = np.maximum(np.nan_to_num(self(X)).std(axis=0), 0.15)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.arcsinh((X - self._middle) / self._width) / self._spread

    def filled(self, scaled: np.ndarray, indicators: np.ndarray) -> np.ndarray:
        """Return the kernel's inputs: a gap is at the median, and has an indicator."""
        gaps = np.isnan(scaled)
        return np.hstack([np.where(gaps, 0, scaled.clip(-8, 8)), gaps[:, self._gappy], indicators])


class _KernelRidge:
    """Ridge regression on an RBF plus a linear kernel, at some landmark rows (Nyström's method).

    Generalised cross-validation chooses the penalty. `left_out` has what each of the rows `held`
    would get from a fit on all the others.
    """

    def __init__(
        self, X: np.ndarray, targets: np.ndarray, held: np.ndarray, random: np.random.Generator
    ) -> None:
        rows, self._centre, self._mean = len(X), X.mean(axis=0), targets.mean(axis=0)
        self._unit = np.sqrt(X.var(axis=0).sum()) or 1.0
        count = min(24 + 6 * X.shape[1], 120 + rows // 8, _MOST_LANDMARKS)
        chosen = random.permutation(rows)[:count]
        self._landmarks = (X[chosen] - self._centre) / self._unit
        features, targets = self._similarities(X), targets - self._mean
        penalty = features[chosen] + 1e-6 * np.eye(len(chosen))
        self._offset = features.mean(axis=0)
        features -= self._offset
        values, vectors = linalg.eigh(features.T @ features, penalty, check_finite=False)
        values, along = values.clip(0), vectors.T @ (features.T @ targets)
        inverse = 1 / (values + _RIDGES[:, None])
        explained = (2 * inverse - values * inverse**2) @ np.sum(along**2, axis=1)
        # Counting each degree of freedom as a little more guards against a lucky exact fit.
        freedom = np.maximum(rows - 1 - 1.1 * inverse @ values, 1e-9)
        best = np.argmin((np.sum(targets**2) - explained + 1e-9) / freedom**2)
        self._weights = vectors @ (inverse[best, :, None] * along)
        leverage = (features[held] @ vectors) ** 2 @ inverse[best]
        errors = (targets[held] - features[held] @ self._weights) / (1 - leverage)[:, None]
        self.left_out = self._mean + targets[held] - errors

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self._similarities(X) - self._offset) @ self._weights + self._mean

    def _similarities(self, X: np.ndarray) -> np.ndarray:
        X = (X - self._centre) / self._unit
        products = X @ self._landmarks.T
        near = products - np.sum(X**2, axis=1)[:, None] / 2
        near -= np.sum(self._landmarks**2, axis=1) / 2
        return np.add(np.exp(near, out=near), products, out=near)
