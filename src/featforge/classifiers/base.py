"""What the learners share: scikit-learn's interface around a `Table`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from featforge.classifiers.table import Table, encode, encode_new, take_rows


class TableClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that takes nominal columns and missing values as they are.

    Inside, classes are in declared order, which settles ties. `classes_` is sorted, because
    scikit-learn's metrics read probabilities in that order.
    """

    _tie = 0.0  # a later class must be more probable by more than this to win

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            Categorical, text and boolean columns are nominal. NaN and None are missing.
        y : array of shape (rows,)
            The classes. Every category of a categorical `y` counts, with rows or without.
        """
        table, self._schema = encode(self, X, y)
        self._model = self._learn(table)
        self.classes_ = np.sort(self._schema.classes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's probabilities, in the order of `classes_`."""
        return self._declared_probabilities(X)[:, np.argsort(self._schema.classes)]

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class; of tied ones, the first declared."""
        winners = self._decide(self._declared_probabilities(X))
        return self._schema.classes[winners]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _declared_probabilities(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return self._probabilities(self._model, encode_new(self, X, self._schema))

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        by_class = np.ascontiguousarray(probabilities.T)
        return (by_class >= by_class.max(axis=0) - self._tie).argmax(axis=0)

    def _held_out(self, table: Table, test: np.ndarray) -> np.ndarray:
        """Return the probabilities of the rows in a mask, learnt from the other rows."""
        model = self._learn(take_rows(table, np.flatnonzero(~test)))
        return self._probabilities(model, table.values.compress(test, axis=1))

    def _out_of_fold(self, table: Table, repeats: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield, for each assignment of rows to folds, the probabilities learnt without the row."""
        for folds in repeats:
            out = np.zeros((len(folds), table.n_classes))
            for fold in range(folds.max() + 1):
                out[folds == fold] = self._held_out(table, folds == fold)
            yield out

    @abstractmethod
    def _learn(self, table: Table) -> Any:
        """Return a model of the table, which may have no columns."""

    @abstractmethod
    def _probabilities(self, model: Any, values: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (rows, classes) for values of shape (columns, rows)."""
