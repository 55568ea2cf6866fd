"""Kraskov's first estimator of mutual information, as JIDT computes it.

`mutual_information` is the definition. `kraskov_groups` and `kraskov_pairs` are its compiled forms,
for GPMVRFC and GPRFC.
"""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.special import digamma

from featforge._errors import InputError, whole_number
from featforge._jit import inline, lean_kernel
from featforge._seeds import derive_seed
from featforge._simd import Lanes, larger, smaller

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
    if whole_number("k", k) >= len(x):
        raise InputError(f"k must be less than the {len(x)} rows, not {k}")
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


# --- What the compiled forms share ---

# The papers' number of neighbours. The kernels hold the nearest four in registers.
K = 4
# Digammas are summed as whole multiples of this, so that no sum depends on its order.
UNIT = 2.0**-38

Nearest = tuple[Lanes, Lanes, Lanes, Lanes]


def digamma_table(n_rows: int) -> np.ndarray:
    """Return psi(count + 1), in UNITs, for every count of neighbours."""
    return np.rint(digamma(np.arange(n_rows) + 1.0) / UNIT).astype(np.int64)


@inline
def from_digammas(psi: np.ndarray, total: int, n_rows: int) -> float:
    """Return the estimate, given the sum over `n_rows` rows of psi(nx + 1) + psi(ny + 1)."""
    return (psi[K - 1] + psi[len(psi) - 1] - total / n_rows) * UNIT


@inline
def keep_nearest(nearest: Nearest, distance: Lanes) -> Nearest:
    """Merge a distance into the four smallest so far, in each lane."""
    a, b, c, d = nearest
    return (
        smaller(distance, a),
        smaller(larger(distance, a), b),
        smaller(larger(distance, b), c),
        smaller(larger(distance, c), d),
    )


@lean_kernel
def standardise(levels: np.ndarray, scale: float, out: np.ndarray) -> None:
    """Write the z-scores of `levels / scale`, with the very roundings of `z_scores`."""
    n, total, squares = len(out), 0.0, 0.0
    for i in range(n):
        out[i] = levels[i] / scale
    for i in range(n):
        total += out[i]
    mean = total / n
    for i in range(n):
        squares += (out[i] - mean) * (out[i] - mean)
    sd = np.sqrt(squares / (n - 1))
    for i in range(n):
        out[i] = (out[i] - mean) / sd
