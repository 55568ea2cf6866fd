"""Reading what a user's selector answered."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np

from featforge._errors import InputError

# The attributes that hold a ranking, in the order that they are tried.
RANKINGS = ("scores_", "feature_importances_", "ranking_", "coef_")


def positions(answer: Any, n_columns: int, what: str) -> list[int]:
    """Return the distinct columns that positions or a mask name, in ascending order."""
    values = np.asarray(list(answer) if isinstance(answer, Set | Iterator) else answer)
    if values.shape == (0,):
        return []
    if _is_mask(values, n_columns):
        return np.flatnonzero(values).tolist()
    if values.ndim != 1 or values.dtype.kind not in "iu":
        raise InputError(
            f"{what} must be columns' positions, or one boolean per column ({n_columns}), "
            f"but is {_describe(values)}"
        )
    for outside in values[(values < 0) | (values >= n_columns)]:
        raise InputError(f"{what} names column {outside}, but they run from 0 to {n_columns - 1}")
    return np.unique(values).tolist()


def selection_of(selector: Any, n_columns: int) -> tuple[list[int], str] | None:
    """Return a fitted selector's own selection and where it was read from, if it has one."""
    name = type(selector).__name__
    if hasattr(selector, "get_support"):
        mask = np.asarray(selector.get_support())
        if not _is_mask(mask, n_columns):
            raise InputError(
                f"{name}.get_support() must give one boolean per column ({n_columns}), "
                f"but gave {_describe(mask)}"
            )
        return np.flatnonzero(mask).tolist(), "get_support()"
    # An SVM's `support_` lists rows.
    if getattr(selector, "support_", None) is None or hasattr(selector, "support_vectors_"):
        return None
    return positions(selector.support_, n_columns, f"{name}.support_"), "support_"


def ranking_of(selector: Any, n_columns: int) -> tuple[list[int], str] | None:
    """Return a fitted selector's columns, best first, and where that was read from."""
    for attribute in RANKINGS:
        values = getattr(selector, attribute, None)
        # LogisticRegressionCV's `scores_` maps classes to the scores of folds.
        if values is None or isinstance(values, Mapping):
            continue
        merits = np.asarray(values)
        if attribute == "coef_" and merits.dtype.kind in "iuf":
            merits = np.abs(np.atleast_2d(merits)).sum(axis=0)  # a row for each class
        what = f"{type(selector).__name__}.{attribute}"
        if merits.shape != (n_columns,) or merits.dtype.kind not in "biuf":
            raise InputError(
                f"{what} must hold one number per column ({n_columns}), "
                f"but holds {_describe(merits)}"
            )
        if np.isnan(merits).all():
            raise InputError(f"{what} is all NaN, so it ranks nothing")
        sign = 1.0 if attribute == "ranking_" else -1.0
        return np.argsort(sign * merits, kind="stable").tolist(), attribute  # NaN last
    return None


def order_of(selector: Any, n_columns: int) -> list[int] | None:
    """Return the order in which a selector took its columns, if it keeps one in `order_`."""
    order = np.asarray(getattr(selector, "order_", ()))
    if order.ndim != 1 or order.dtype.kind not in "iu":
        return None
    is_order = len(np.intersect1d(order, np.arange(n_columns))) == len(order) > 0
    return order.tolist() if is_order else None


def _is_mask(values: np.ndarray, n_columns: int) -> bool:
    return bool(
        values.shape == (n_columns,)
        and values.dtype.kind in "biu"
        and np.isin(values, (0, 1)).all()
    )


def _describe(answer: np.ndarray) -> str:
    if answer.ndim == 0:
        return f"{answer.item()!r:.60}"
    size = " x ".join(map(str, answer.shape))
    return f"{size} values of type {answer.dtype}"
