"""The forms that the filters need their columns in."""

from numbers import Integral

import numpy as np

from featforge._errors import InputError
from featforge.information.discretisation import distinct_values, equal_frequency_bins, mdl_bins

# Where no `bins` says otherwise, a column with no more values than this is discrete already.
_FEW_VALUES = 10


def whole_number(name: str, value: object, least: int) -> int:
    """Return a setting as an int, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{name}` must be a whole number of {least} or more, not {value!r}")
    return int(value)


def frequency_codes(values: np.ndarray, bins: int) -> np.ndarray:
    """Return bins of equal frequency. A column with `bins` values or fewer keeps them all."""
    bins = min(whole_number("bins", bins, 2), len(values))
    own = distinct_values(values)
    return np.where(own.max(axis=0) < bins, own, equal_frequency_bins(values, bins))


def mdl_codes(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return MDL's bins. A column that is discrete already keeps its values."""
    codes = distinct_values(X)
    numeric = codes.max(axis=0) >= _FEW_VALUES
    codes[:, numeric] = mdl_bins(X[:, numeric], labels)
    return codes


def standardised(X: np.ndarray) -> np.ndarray:
    """Return the columns with mean 0 and variance 1. A constant one becomes 0."""
    X = X - X[0]  # makes a constant column exactly 0
    X /= np.maximum(np.abs(X).max(axis=0), np.finfo(float).tiny)  # keeps the squares in range
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
