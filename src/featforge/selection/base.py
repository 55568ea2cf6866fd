"""What the exported selectors share: they take a table as it was read, and give it back so."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from featforge._errors import InputError
from featforge.classifiers.encoding import as_array
from featforge.problems.splits.cleaning import cleaned_features
from featforge.selection.encoding import as_numbers


class TableSelector(SelectorMixin, BaseEstimator):
    """A selector whose table may have text columns and missing values. `fit` sets `support_`."""

    support_: np.ndarray
    _NUMBERS = "biuf"  # the kinds of dtype

    def _checked(self, X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """Record the columns, and return the table as a DataFrame and the target as an array."""
        table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(as_array(X))
        validate_data(self, X, y, skip_check_array=True)
        if len(table) < 2 or table.empty:
            rows, columns = table.shape
            raise InputError(
                f"X has {rows} sample(s) and {columns} column(s), and needs at least 2 and 1"
            )
        y = column_or_1d(y, warn=True)
        if missing := np.count_nonzero(pd.isna(y)):
            raise InputError(f"y is missing (NaN) in {missing} rows. Remove them first")
        check_consistent_length(table, y)
        return table, check_array(y, ensure_2d=False, dtype=None, input_name="y")

    def _numbers(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Do as `_checked`, with the table as finite floats: one column for each of its own."""
        table, y = self._checked(X, y)
        if not table.columns.is_unique:
            table = table.set_axis(range(table.shape[1]), axis=1)
        return as_numbers(cleaned_features(table)[0], np.arange(len(table))), y

    def transform(self, X: Any) -> Any:
        """Return the chosen columns as they are. A DataFrame stays one unless it is all numbers."""
        if isinstance(X, list | tuple):
            X = pd.DataFrame(as_array(X)).infer_objects().to_numpy()
        if not isinstance(X, pd.DataFrame) or all(d.kind in self._NUMBERS for d in X.dtypes):
            return super().transform(X)
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.iloc[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def varying(X: pd.DataFrame | np.ndarray) -> np.ndarray:
    """Flag the columns that aren't constant, or all of them if none varies."""
    varies = pd.DataFrame(X).nunique(dropna=False).to_numpy() > 1
    return varies | ~varies.any()
