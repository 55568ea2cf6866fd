"""Checking and encoding a target, and scoring predictions of it."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError

MIN_ROWS = 10
# Numbers are plainly no class labels past any of these.
MAX_FRACTIONAL_CLASSES = 10
MAX_LONE_CLASSES = 9  # values that one row alone has
MAX_CLASSES = 100

_HINT = "set `task: regression` (--task regression, or in Python task='regression')"


def default_task(y: ArrayLike) -> str:
    """Return the task of a target that was given none, or refuse one that is plainly continuous."""
    values = pd.Series(one_column(y)).dropna().infer_objects()
    declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if pd.api.types.is_any_real_numeric_dtype(values) and not declared:
        counts = values.value_counts()
        most = MAX_FRACTIONAL_CLASSES if (values % 1 > 0).any() else MAX_CLASSES
        if len(counts) > most or (counts == 1).sum() > MAX_LONE_CLASSES:
            raise InputError(
                f"the target looks continuous, with {len(counts)} different values in "
                f"{len(values)} rows. To predict it as a number, {_HINT}. If its values are "
                "classes, set `task: classification`"
            )
    return "classification"


def class_numbers(y: ArrayLike) -> np.ndarray:
    """Number the classes from 0, in sorted order."""
    labels, classes = pd.factorize(_complete(y), sort=True)
    if len(classes) < 2:
        raise InputError(f"the target has one class only ({classes[0]})")
    if 2 * len(classes) > len(labels):
        raise InputError(
            f"the target has {len(classes)} different values in {len(labels)} rows: "
            f"classification needs classes, not an identifier. For a measurement, {_HINT}"
        )
    return labels


def measurements(y: ArrayLike) -> np.ndarray:
    """Return a regression target as floats, in its own units."""
    given = _complete(y)
    values = pd.to_numeric(pd.Series(given, dtype=object), errors="coerce").to_numpy(dtype=float)
    # Errors are squared and summed, which must not overflow.
    unusable = ~(np.abs(values) < 1e150)
    if unusable.any():
        row = np.argmax(unusable)
        raise InputError(
            "regression needs a target of numbers between -1e150 and 1e150, "
            f"and data row {row + 1} has {str(given[row])!r}"
        )
    if np.ptp(values) == 0:
        raise InputError(f"the target has one value only ({given[0]})")
    return values


def majority(labels: np.ndarray) -> int:
    """Return the most frequent class; the lowest wins a tie."""
    return int(np.bincount(labels).argmax())


def accuracy(truth: np.ndarray, predictions: np.ndarray) -> float:
    """Return the share of rows that are predicted rightly."""
    return float(np.mean(predictions == truth))


def f1_macro(truth: np.ndarray, predictions: np.ndarray) -> float:
    """Return the mean over classes of F1."""
    from sklearn.metrics import f1_score

    return float(f1_score(truth, predictions, average="macro"))


def r2(truth: np.ndarray, predictions: np.ndarray) -> float:
    """Return the share of the variance that is explained, or NaN if the truth is constant."""
    if np.ptp(truth) == 0:
        return np.nan
    return float(1 - np.mean((predictions - truth) ** 2) / np.var(truth))


def rmse(truth: np.ndarray, predictions: np.ndarray) -> float:
    """Return the root of the mean squared error."""
    return float(np.sqrt(np.mean((predictions - truth) ** 2)))


def one_column(y: ArrayLike, what: str = "the target") -> np.ndarray:
    """Return the values of a list, a Series or a table of one column."""
    values = np.asarray(y)
    if values.ndim == 0 or values.size != len(values):
        raise InputError(f"{what} must be one column, and has the shape {values.shape}")
    return values.ravel()


def _complete(y: ArrayLike) -> np.ndarray:
    values = one_column(y)
    missing = pd.isna(values)
    if missing.any():
        raise InputError(
            f"the target is missing in {missing.sum()} rows, first in data row "
            f"{np.argmax(missing) + 1}: fill or remove them"
        )
    if len(values) < MIN_ROWS:
        raise InputError(f"evaluation needs {MIN_ROWS} rows or more, and there are {len(values)}")
    return values
