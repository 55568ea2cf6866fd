"""Calling a user's selector: a class, an instance or a function."""

import copy
import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

from featforge._errors import InputError
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.runs import Choose
from featforge.plugins.answers import RANKINGS, order_of, positions, ranking_of, selection_of
from featforge.plugins.loading import arguments_for, load, parameters_of, seeded
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import cut, load_kernels


def own_chooser(entry: Entry) -> Choose:
    """Load a user's selector, and return a function that runs it."""
    selector = load(entry.target) if entry.target else entry.selector
    if not inspect.isclass(selector) and hasattr(selector, "fit"):
        if entry.params:
            raise InputError(f"{entry.target} is an instance already, so it takes no `params`")
        return lambda given, seed: _fit(seeded(copy.deepcopy(selector), seed), entry, given)
    if not callable(selector):
        raise InputError(
            f"{entry.target or entry.name} is no selector: give a class or an instance with "
            "fit(X, y), or a function of (X, y) or (X, y, k)"
        )
    if not inspect.isclass(selector) and _needs_data(selector, entry.params):
        return partial(_call, selector, entry)
    if not hasattr(selector, "get_support") and entry.k is None:
        load_kernels()  # its ranking may be cut by inner scores
    return partial(_make_and_fit, selector, entry)


def _needs_data(function: Any, params: Mapping[str, Any]) -> bool:
    """Tell a function that selects from one that makes a selector out of its `params`."""
    try:
        inspect.signature(function).bind(**arguments_for(function, params, 0))
    except TypeError:
        return True
    return False


def _call(function: Any, entry: Entry, given: Given, seed: int) -> Choice:
    k = _k_argument(function, given.k or entry.k) if "k" not in entry.params else {}
    arguments = arguments_for(function, entry.params, seed) | k
    answer = function(given.X.copy(), given.y.copy(), **arguments)
    columns = positions(answer, given.X.shape[1], f"what {entry.name} returned")
    return Choice(columns, read_from="its return value", told_k=bool(k.get("k")))


def _make_and_fit(maker: Any, entry: Entry, given: Given, seed: int) -> Choice:
    return _fit(seeded(maker(**arguments_for(maker, entry.params, seed)), seed), entry, given)


def _fit(selector: Any, entry: Entry, given: Given) -> Choice:
    name, n_columns = type(selector).__name__, given.X.shape[1]
    if not callable(getattr(selector, "fit", None)):
        raise InputError(f"{name} has no fit(X, y) method")
    was_set = given.k is not None and _set_size(selector, given.k, entry.params)
    k = _k_argument(selector.fit, given.k or entry.k)
    selector.fit(given.X.copy(), given.y.copy(), **k)

    # An entry's `k` asks for the ranking, even of a selector that has a selection too.
    wants_ranking = entry.k is not None and not k
    if not wants_ranking and (selection := selection_of(selector, n_columns)):
        columns, source = selection
        told = was_set or bool(k.get("k"))
        return Choice(columns, order_of(selector, n_columns), read_from=source, told_k=told)
    if ranking := ranking_of(selector, n_columns):
        choice = cut(given._replace(k=given.k or entry.k), ranking[0])
        return choice._replace(read_from=ranking[1], told_k=given.k is not None)
    rankings = f"{', '.join(RANKINGS[:-1])} or {RANKINGS[-1]}"
    if wants_ranking:
        raise InputError(f"`k` cuts a ranking, but after fit {name} has no {rankings}")
    raise InputError(f"{name} has no get_support(), and after fit no support_, {rankings}")


def _k_argument(function: Any, k: int | None) -> dict[str, int | None]:
    """Pass k to a parameter of that name. Where there is no k, its own default stands."""
    parameter = parameters_of(function).get("k")
    if parameter is None or (k is None and parameter.default is not parameter.empty):
        return {}
    return {"k": k}


def _set_size(selector: Any, k: int, params: Mapping[str, Any]) -> bool:
    """Set the parameter that means how many columns to keep, unless the user has."""
    # Any other class's `k` may as well be a number of neighbours.
    is_k_best = any(kind.__name__ == "SelectKBest" for kind in type(selector).__mro__)
    name = "k" if is_k_best else "n_features_to_select"
    parameter = parameters_of(type(selector)).get(name)
    if parameter is None or name in params or not hasattr(selector, name):
        return False
    if getattr(selector, name) != parameter.default:
        return False
    setattr(selector, name, k)
    return True
