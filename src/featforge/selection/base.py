"""What the exported selectors share: they take a table as it was read, and give it back so."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import _safe_indexing, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from featforge._errors import InputError
from featforge.classifiers.table import as_array
from featforge.data.encoding import as_frame, is_frame
from featforge.data.leaks import no_data_codes
from featforge.data.roles import Columns, find_columns
from featforge.data.table import Table, join_replicates, make_table, with_groups


class TableSelector(SelectorMixin, BaseEstimator):
    """A selector whose table may have text columns and missing values. `fit` sets `support_`."""

    support_: np.ndarray
    _NUMBERS = "biuf"  # the kinds of dtype

    def _table(
        self, X: Any, y: Any, task: str = "auto", groups: Any = None, *, replicates: bool = False
    ) -> Table:
        """Record the columns, and return the typed table, without the rows that have no target.

        With `replicates`, its groups also join repeated rows. A `Table` is taken as it is.
        """
        if isinstance(X, Table):
            self.n_features_in_, self._names = len(X.names), X.names
            return X
        if task not in ("auto", "classification", "regression"):
            raise InputError(f"`task` must be auto, classification or regression, not {task!r}")
        frame = self._frame(X, y)
        if not frame.columns.is_unique:
            frame = frame.set_axis(range(frame.shape[1]), axis=1)
        if np.ndim(np.asarray(y)) == 2:
            y = column_or_1d(y, warn=True)
        table = with_groups(make_table(frame, y, None if task == "auto" else task), groups)
        # Among features such a code is often an imputer's, but a target's would decide the choice.
        for _, code in no_data_codes(table.target[:, None]):
            if code <= -999:
                raise InputError(f"the target has {code:.8g}, a code for no data: put NaN for it")
        return join_replicates(table) if replicates else table

    def _positions(self, columns: Columns, option: str) -> list[int]:
        """Return the positions of columns that a user gives by name or by position."""
        names = pd.Index(self._names, tupleize_cols=False)
        found = find_columns(pd.DataFrame(columns=names), columns, f"column in `{option}`")
        return sorted({names.get_loc(name) for name in found})

    def _frame(self, X: Any, y: Any) -> pd.DataFrame:
        """Record the columns, and return them as they are in a pandas frame."""
        table = as_frame(X if is_frame(X) else as_array(X))
        validate_data(self, X, y, skip_check_array=True)
        self._names = list(table.columns)
        if len(table) < 2 or table.empty:
            rows, columns = table.shape
            raise InputError(
                f"X has {rows} sample(s) and {columns} column(s), and needs at least 2 and 1"
            )
        return table

    def transform(self, X: Any) -> Any:
        """Return the chosen columns as they are. A frame stays one unless it is all numbers."""
        if isinstance(X, list | tuple):
            X = pd.DataFrame(as_array(X)).infer_objects().to_numpy()
        if not is_frame(X) or all(dtype.kind in self._NUMBERS for dtype in as_frame(X).dtypes):
            return super().transform(X)
        support = self.get_support(indices=True)
        validate_data(self, X, reset=False, skip_check_array=True)
        return _safe_indexing(X, support, axis=1)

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
