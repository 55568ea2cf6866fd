"""Running one selector once on the training rows: the built-ins, and a user's class."""

import inspect
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np

from featforge._errors import InputError
from featforge.evaluation.runner.entries import Entry
from featforge.plugins.loading import build, load, resolve
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import cut, load_kernels


def chooser(entry: Entry) -> Callable[[Given, int], Choice]:
    """Return a function of what is given and a seed.

    Modules and kernels are loaded here, so that they aren't timed as the selector's work.
    """
    if entry.target not in BUILT_IN:
        if not hasattr(load(entry.target), "get_support") and entry.k is None:
            load_kernels()
        return lambda given, seed: _own(
            build(entry.target, entry.params, seed), given._replace(k=entry.k)
        )

    built_in = BUILT_IN[entry.target]
    function = resolve_name(built_in.choose)
    parameters = inspect.signature(function).parameters.values()
    known = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
    unknown = [name for name in entry.params if name not in known]
    if unknown and not any(p.kind is p.VAR_KEYWORD for p in parameters):
        takes = ", ".join(known) or "none"
        raise InputError(f"{entry.target} has no parameter {unknown[0]!r}; it takes {takes}")
    if built_in.warm_up:
        resolve_name(built_in.warm_up)()
    return lambda given, seed: function(
        given._replace(k=entry.k or given.k), seed, **resolve(entry.params, seed)
    )


def _own(selector: Any, given: Given) -> Choice:
    name, n_columns = type(selector).__name__, given.X.shape[1]
    if not callable(getattr(selector, "fit", None)):
        raise InputError(f"{name} has no fit(X, y) method")
    selector.fit(given.X.copy(), given.y.copy())
    if given.k is None and hasattr(selector, "get_support"):
        return Choice(_support(selector.get_support(), name, n_columns))
    for attribute, sign in (("scores_", -1), ("feature_importances_", -1), ("ranking_", 1)):
        values = getattr(selector, attribute, None)
        if values is not None:
            merits = _merits(values, f"{name}.{attribute}", n_columns)
            return cut(given, np.argsort(sign * merits, kind="stable").tolist())  # NaN last
    rankings = "scores_, feature_importances_ or ranking_"
    if given.k is not None:
        raise InputError(f"`k` cuts a ranking, but after fit {name} has no {rankings}")
    raise InputError(f"{name} has no get_support(), and after fit no {rankings}")


def _support(answer: Any, name: str, n_columns: int) -> list[int]:
    mask = np.asarray(answer)
    if (
        mask.shape != (n_columns,)
        or mask.dtype.kind not in "biu"
        or not np.isin(mask, (0, 1)).all()
    ):
        raise InputError(
            f"{name}.get_support() must give one boolean per column ({n_columns}), "
            f"but gave {_describe(mask)}"
        )
    return np.flatnonzero(mask).tolist()


def _merits(answer: Any, name: str, n_columns: int) -> np.ndarray:
    merits = np.asarray(answer)
    if merits.shape != (n_columns,) or merits.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must hold one number per column ({n_columns}), but holds {_describe(merits)}"
        )
    return merits.astype(float)


def _describe(answer: np.ndarray) -> str:
    if answer.ndim == 0:
        return f"{answer.item()!r:.60}"
    size = " x ".join(map(str, answer.shape))
    return f"{size} values of type {answer.dtype}"
