"""Reading what a user's selector answered."""

import re
from collections.abc import Iterator, Set
from typing import Any, NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.plugins.sizes import steps_of

# The attributes that hold a ranking, in the order that they are tried.
RANKINGS = ("scores_", "feature_importances_", "ranking_", "coef_")


class Answer(NamedTuple):
    """A selection, a ranking, or a selection with an order."""

    source: str  # where it was read from
    selection: list[int] | None = None
    ranking: list[int] | None = None  # best first
    tied: int = 1  # how many columns share the first rank, and so can only be kept together


def positions(answer: Any, n_columns: int, what: str) -> list[int]:
    """Return the distinct columns that positions or a mask name, in ascending order."""
    return sorted(set(_listed(answer, n_columns, what)))


def returned(answer: Any, n_columns: int, what: str) -> Answer:
    """Read what a function returned. All of the columns, in an order of its own, are a ranking."""
    columns = _distinct(answer, n_columns, what)
    if len(columns) == n_columns and columns != sorted(columns) and not isinstance(answer, Set):
        return Answer("its return value", ranking=columns)
    return Answer("its return value", sorted(columns))


def fitted(selector: Any, X: np.ndarray, *, prefer_ranking: bool = False) -> Answer:
    """Read a fitted selector: its selection or else its ranking, or the other way round.

    Of a pipeline, the last step that has either is read. Of a parameter search, the winner is.
    """
    steps = steps_of(getattr(selector, "best_estimator_", selector))
    for place in reversed(range(len(steps))):
        step, inputs = steps[place], _inputs(steps[:place], X.shape[1])
        readers = (_ranking, _selection) if prefer_ranking else (_selection, _ranking)
        for read in readers:
            if answer := read(step, len(inputs)):
                return _mapped(answer, inputs)
        if answer := _passed_on(step, X[:, inputs]):
            return _mapped(answer, inputs)
    raise InputError(
        f"{type(steps[-1]).__name__} has no get_support(), and after fit no support_, "
        f"{', '.join(RANKINGS[:-1])} or {RANKINGS[-1]}"
    )


def _selection(selector: Any, n_columns: int) -> Answer | None:
    name = type(selector).__name__
    if hasattr(selector, "get_support"):
        mask = _by_column(selector.get_support(), f"{name}.get_support()")
        if not _is_mask(mask, n_columns):
            raise InputError(
                f"{name}.get_support() must give one boolean per column ({n_columns}), "
                f"but gave {_describe(mask)}"
            )
        columns, source = np.flatnonzero(mask).tolist(), "get_support()"
    # An SVM's `support_` lists rows.
    elif getattr(selector, "support_", None) is None or hasattr(selector, "support_vectors_"):
        return None
    else:
        source = "support_"
        columns = sorted(_distinct(selector.support_, n_columns, f"{name}.support_"))
    if 0 < len(columns) < n_columns:
        _check_grounds(selector, n_columns)
    return Answer(source, columns, _order(selector, n_columns))


def _check_grounds(selector: Any, n_columns: int) -> None:
    """Refuse a selection that was cut from merits that tell no columns apart."""
    scores = getattr(selector, "scores_", None)
    if isinstance(scores, np.ndarray) and scores.shape == (n_columns,):
        _check_varied(scores, f"{type(selector).__name__}.scores_")
    model = getattr(selector, "estimator_", None)
    for attribute in ("coef_", "feature_importances_"):
        weights = getattr(model, attribute, None)
        if isinstance(weights, np.ndarray) and not weights.any():
            raise _learned_nothing(f"{type(model).__name__}.{attribute}", 0)


def _ranking(selector: Any, n_columns: int) -> Answer | None:
    misfits = []
    for attribute in RANKINGS:
        values = getattr(selector, attribute, None)
        if values is None:
            continue
        what = f"{type(selector).__name__}.{attribute}"
        merits = _by_column(values, what)
        if attribute == "coef_" and merits.dtype.kind in "iuf":
            weights = np.abs(np.atleast_2d(merits))  # classes by columns, or columns by classes
            merits = weights.sum(axis=0 if weights.shape[1] == n_columns else 1)
        if merits.shape != (n_columns,) or merits.dtype.kind not in "biuf":
            # A model's `scores_` may be those of its folds or its iterations.
            misfits.append(
                f"{what} must hold one number per column ({n_columns}), "
                f"but holds {_describe(np.asarray(values))}"
            )
            continue
        if attribute != "ranking_":
            _check_varied(merits, what)
            return Answer(attribute, ranking=np.argsort(-1.0 * merits, kind="stable").tolist())
        if np.isnan(merits).all():
            raise _learned_nothing(what, np.nan)
        order, tied = np.argsort(merits, kind="stable"), np.sum(merits == np.nanmin(merits))
        return Answer(attribute, ranking=order.tolist(), tied=int(tied))  # NaN is last
    if misfits:
        raise InputError(misfits[0])
    return None


def _check_varied(merits: np.ndarray, what: str) -> None:
    if merits.dtype.kind not in "biuf":
        return
    known = merits[~np.isnan(merits)]
    if not known.size or (known.size > 1 and (known == known[0]).all()):
        raise _learned_nothing(what, known[0] if known.size else np.nan)


def _learned_nothing(what: str, value: float) -> InputError:
    return InputError(
        f"{what} is all {'NaN' if np.isnan(value) else f'{value:g}'}, so it ranks nothing. "
        "Is its penalty too strong for columns in [0, 1], or is it made for another kind of target?"
    )


def _order(selector: Any, n_columns: int) -> list[int] | None:
    """Return the order in which a selector took its columns, if it keeps one in `order_`."""
    order = np.asarray(getattr(selector, "order_", ()))
    if order.ndim != 1 or order.dtype.kind not in "iu":
        return None
    is_order = len(np.intersect1d(order, np.arange(n_columns))) == len(order) > 0
    return order.tolist() if is_order else None


def _passed_on(selector: Any, X: np.ndarray) -> Answer | None:
    """Read a selection from a `transform` that does nothing but pick columns."""
    numbers = np.arange(X.shape[1])
    try:
        out = np.asarray(selector.transform(np.vstack([numbers, X[:20]])))
    except Exception:  # it has none, or one that is made for other input
        return None
    if out.ndim != 2 or not np.isin(out[0], numbers).all():
        return None
    columns = out[0].astype(int)
    picks = np.array_equal(out[1:], X[:20, columns])
    return Answer("transform()", np.unique(columns).tolist()) if picks else None


def _inputs(steps: list[Any], n_columns: int) -> list[int]:
    """Return the column that each output of some steps of a pipeline stands for."""
    columns = list(range(n_columns))
    for step in steps:
        # scikit-learn calls an array's columns x0, x1 and so on, and may put "step__" in front.
        names = getattr(step, "feature_names_in_", [f"x{place}" for place in range(len(columns))])
        known = dict(zip(names, columns, strict=True))
        out = step.get_feature_names_out() if hasattr(step, "get_feature_names_out") else [""]
        found = [known.get(name, known.get(name.partition("__")[2])) for name in out]
        columns = [column for column in found if column is not None]
        if len(set(columns)) < len(found):
            raise InputError(
                f"the pipeline can't be read, as the outputs of {type(step).__name__} don't map "
                "back to single columns by get_feature_names_out()"
            )
    return columns


def _mapped(answer: Answer, inputs: list[int]) -> Answer:
    return answer._replace(
        selection=answer.selection and sorted(inputs[place] for place in answer.selection),
        ranking=answer.ranking and [inputs[place] for place in answer.ranking],
    )


def _distinct(answer: Any, n_columns: int, what: str) -> list[int]:
    columns = _listed(answer, n_columns, what)
    if len(set(columns)) < len(columns):
        raise InputError(
            f"in {what}, positions repeat. If these are ranks, give the positions of the best"
        )
    return columns


def _listed(answer: Any, n_columns: int, what: str) -> list[int]:
    values = np.asarray(list(answer) if isinstance(answer, Set | Iterator) else answer)
    if values.shape == (0,):
        return []
    both_of_two = n_columns == 2 and values.dtype.kind != "b" and set(values.flat) == {0, 1}
    if _is_mask(values, n_columns) and not both_of_two:
        return np.flatnonzero(_by_column(answer, what) if _is_series(answer) else values).tolist()
    if values.ndim != 1 or values.dtype.kind not in "iu":
        raise InputError(
            f"{what} must be columns' positions, or one boolean per column ({n_columns}), "
            f"but is {_describe(values)}"
        )
    if len(outside := values[(values < 0) | (values >= n_columns)]):
        hint = ". Does it count from 1?" if outside[0] == n_columns else ""
        raise InputError(
            f"{what} names column {outside[0]}, but they run from 0 to {n_columns - 1}{hint}"
        )
    return values.tolist()


def _by_column(values: Any, what: str) -> np.ndarray:
    """Return values as an array. A Series may have been sorted, so its index gives the order."""
    if not _is_series(values):
        return np.asarray(values)
    found = [re.search(r"\d+$", str(label)) for label in values.index]
    numbers = [int(match[0]) for match in found if match]
    if len(set(numbers)) < len(found):
        raise InputError(
            f"{what} is a Series whose index doesn't number the columns. "
            "Give an array, in the order of the columns"
        )
    return np.asarray(values.tolist())[np.argsort(numbers)]


def _is_series(values: Any) -> bool:
    return hasattr(values, "iloc") and values.ndim == 1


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
