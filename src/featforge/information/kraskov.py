"""Kraskov's first estimator of mutual information, as JIDT computes it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.special import digamma

from featforge._errors import InputError


def mutual_information(X: ArrayLike, Y: ArrayLike, k: int = 4) -> float:
    """Estimate the mutual information between two sets of columns.

    Parameters
    ----------
    X, Y : array-like of shape (n_rows,) or (n_rows, n_columns)
        Finite numbers; rows are instances. Each column is z-scored first.
    k : int, default=4
        The number of neighbours, under the maximum norm.

    Returns
    -------
    float
        Nats. The estimate may be negative, and duplicate rows inflate it.

    References
    ----------
    Kraskov, Stögbauer and Grassberger, "Estimating mutual information", Physical Review E 69, 2004.
    """
    x, y = _as_columns(X, "X"), _as_columns(Y, "Y")
    if len(x) != len(y):
        raise InputError(f"X has {len(x)} rows but Y has {len(y)}")
    if not isinstance(k, int | np.integer) or not 0 < k < len(x):
        raise InputError(
            f"k must be a whole number from 1 to one less than the {len(x)} rows, not {k!r}"
        )
    return estimate(z_scores(x), z_scores(y), k)


def z_scores(columns: np.ndarray) -> np.ndarray:
    """Standardise each column; a constant one is only centred."""
    # Sums run left to right, as in JIDT: on tied data the last bit decides which distances tie.
    centred = columns - np.cumsum(columns, axis=0)[-1] / len(columns)
    sd = np.sqrt(np.cumsum(centred * centred, axis=0)[-1] / (len(columns) - 1))
    return centred / np.where(sd > 0, sd, 1.0)


def estimate(x: np.ndarray, y: np.ndarray, k: int) -> float:
    """Return the estimate for columns that are already standardised."""
    joint = np.hstack([x, y])
    radius = KDTree(joint).query(joint, k=[k + 1], p=np.inf)[0][:, 0]
    counts = digamma(_n_closer(x, radius) + 1) + digamma(_n_closer(y, radius) + 1)
    return float(digamma(k) + digamma(len(x)) - counts.mean())


def _n_closer(points: np.ndarray, radius: np.ndarray) -> np.ndarray:
    within = KDTree(points).query_ball_point(
        points, np.nextafter(radius, 0), p=np.inf, return_length=True
    )
    return np.where(radius > 0, within - 1, 0)


def _as_columns(values: ArrayLike, name: str) -> np.ndarray:
    try:
        columns = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from error
    if columns.ndim not in (1, 2) or columns.size == 0:
        raise InputError(f"{name} must be a column or a table, not of shape {columns.shape}")
    if not np.isfinite(columns).all():
        raise InputError(f"{name} has a missing or infinite value")
    return columns.reshape(len(columns), -1)
