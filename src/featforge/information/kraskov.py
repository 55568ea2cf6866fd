"""Kraskov's first estimator of mutual information, as JIDT computes it."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.special import digamma

from featforge._errors import InputError
from featforge._seeds import derive_seed

# Ties may move the estimate by this many nats, or by this share of it, without a warning.
_TIE_NATS, _TIE_SHARE = 0.15, 0.25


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

    Warns
    -----
    UserWarning
        If the estimate owes much to tied values, as it does for discrete columns.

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
    x, y = z_scores(_near_one(x)), z_scores(_near_one(y))
    value = estimate(x, y, k)
    if (np.diff(np.sort(np.hstack([x, y]), axis=0), axis=0) == 0).any():
        noise = np.random.default_rng(derive_seed(0, "ties")).normal
        untied = estimate(noise(x, 1e-8), noise(y, 1e-8), k)
        if abs(value - untied) > max(_TIE_NATS, _TIE_SHARE * untied):
            warnings.warn(
                f"ties make this estimate meaningless: it is {value:.2f} nats, but {untied:.2f} "
                "once they are broken. Add a little noise, or for discrete columns use "
                "sklearn.metrics.mutual_info_score",
                stacklevel=2,
            )
    return value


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


def _near_one(columns: np.ndarray) -> np.ndarray:
    """Keep sums and squares within range. Scaling by a power of two changes no z-score's bits."""
    return np.ldexp(columns, -np.frexp(np.abs(columns).max(axis=0))[1])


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
