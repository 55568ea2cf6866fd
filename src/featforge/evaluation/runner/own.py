"""Calling a user's selector: a class, an instance or a function."""

import copy
import inspect
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from featforge._errors import InputError
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.runs import Choose
from featforge.plugins.answers import RANKINGS, Answer, fitted, returned
from featforge.plugins.loading import arguments_for, load, seeded
from featforge.plugins.sizes import Size, open_size, set_size, size_of, steps_of
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import cut, depth, knn_scorer, load_kernels

# The search for a size ends after this many in a row that are no better, or four times the best.
_PATIENCE = 4


def own_chooser(entry: Entry) -> Choose:
    """Load a user's selector, and return a function that runs it."""
    selector = load(entry.target) if entry.target else entry.selector
    if not inspect.isclass(selector) and hasattr(selector, "fit"):
        if entry.params:
            raise InputError(f"{entry.target} is an instance already, so it takes no `params`")
    elif not callable(selector):
        raise InputError(
            f"{entry.target or entry.name} is no selector: give a class or an instance with "
            "fit(X, y), or a function of (X, y) or (X, y, k)"
        )
    elif not inspect.isclass(selector) and _needs_data(selector, entry.params):
        return partial(_call, selector, entry)
    if not hasattr(selector, "get_support") and entry.k is None:
        load_kernels()  # inner scores may choose its size
    return partial(_fit, selector, entry)


def _needs_data(function: Any, params: Mapping[str, Any]) -> bool:
    """Tell a function that selects from one that makes a selector out of its `params`."""
    size = size_of(function, params)
    arguments = arguments_for(function, params, 0) | ({size.name: 1} if size else {})
    try:
        inspect.signature(function).bind(**arguments)
    except TypeError:
        return True
    return False


def _call(function: Any, entry: Entry, given: Given, seed: int) -> Choice:
    size, k = size_of(function, entry.params), _k(entry, given)
    if hasattr(function, "random_state"):  # an instance that can be called
        function = seeded(copy.deepcopy(function), seed)

    def ask(k: int | None) -> Answer:
        arguments = arguments_for(function, entry.params, seed)
        arguments |= {size.name: k} if size and k else {}
        answer = function(given.X.copy(), given.y.copy(), **arguments)
        return returned(answer, given.X.shape[1], f"what {entry.name} returned")

    if k is None and size and size.required:
        return _at_best_size(ask, given)
    return _choice(ask(k), given._replace(k=k), told=bool(size and k))


def _fit(maker: Any, entry: Entry, given: Given, seed: int) -> Choice:
    is_instance = not inspect.isclass(maker) and hasattr(maker, "fit")
    made_with = None if is_instance else size_of(maker, entry.params)

    def make(k: int | None) -> Any:
        if is_instance:
            return seeded(copy.deepcopy(maker), seed)
        size = {made_with.name: k} if made_with and k else {}
        return seeded(maker(**arguments_for(maker, entry.params, seed) | size), seed)

    def holder(selector: Any) -> tuple[Any, Size] | None:
        if made_with and inspect.isclass(maker):
            return selector, made_with
        return open_size(selector, entry.params)

    k = _k(entry, given)
    required = bool(made_with and made_with.required)
    sample = make(1 if required else None)
    name = type(sample).__name__
    if not callable(getattr(sample, "fit", None)):
        raise InputError(f"{name} has no fit(X, y) method")
    _check_task(sample, given)
    held, fitted_with = holder(sample), size_of(sample.fit)
    told = bool(k and (made_with or held or fitted_with))

    def ask(k: int | None) -> Answer:
        selector = make(k)
        if k and (found := holder(selector)):
            set_size(found[0], found[1].name, k)
        size = {fitted_with.name: k} if fitted_with and k else {}
        selector.fit(given.X.copy(), given.y.copy(), **size)
        return _read(selector, given, cut_by_entry=entry.k is not None, told=told)

    if k is None and (required or (fitted_with and fitted_with.required)):
        return _at_best_size(ask, given)
    answer = ask(k)
    # A class's default number, such as 1 or 10, is a placeholder and no rule for choosing a size.
    if not k and answer.selection is not None and held and isinstance(held[1].default, Integral):
        return _at_best_size(ask, given)
    return _choice(answer, given._replace(k=k), told)


def _k(entry: Entry, given: Given) -> int | None:
    k = given.k or entry.k
    return k and min(k, given.X.shape[1])


def _check_task(selector: Any, given: Given) -> None:
    """Refuse scikit-learn's default score on a measurement, whose every value it makes a class."""
    for step in steps_of(selector):
        score = getattr(getattr(step, "score_func", None), "__name__", "")
        if score == "f_classif" and given.task == "regression" and len(np.unique(given.y)) > 20:
            raise InputError(
                f"{type(step).__name__} scores by f_classif, which is for classes, and this is "
                "regression. Give it score_func=f_regression"
            )


def _read(selector: Any, given: Given, cut_by_entry: bool, told: bool) -> Answer:
    """Read a fitted selector. An entry's `k` asks for the ranking of one that can't be told k."""
    answer = fitted(selector, given.X, prefer_ranking=cut_by_entry and not told)
    if cut_by_entry and answer.ranking is None and told:
        with suppress(InputError):  # a ranking only adds a curve
            ranked = fitted(selector, given.X, prefer_ranking=True)
            return answer._replace(ranking=ranked.ranking if ranked.tied == 1 else None)
    elif cut_by_entry and answer.selection is not None and not told:
        raise InputError(
            f"`k` cuts a ranking, but after fit {type(selector).__name__} has no "
            f"{', '.join(RANKINGS[:-1])} or {RANKINGS[-1]}"
        )
    return answer


def _choice(answer: Answer, given: Given, told: bool) -> Choice:
    """Take a selection as it stands, and cut a ranking."""
    if answer.selection is not None:
        return Choice(answer.selection, answer.ranking, read_from=answer.source, told_k=told)
    constant = np.ptp(given.X, axis=0) == 0
    ranking = sorted(answer.ranking or (), key=lambda column: bool(constant[column]))
    choice = cut(given, ranking)
    if len(choice.columns) < answer.tied:
        return Choice((answer.ranking or [])[: answer.tied], read_from=answer.source)
    return choice._replace(read_from=answer.source, told_k=given.k is not None)


def _at_best_size(ask: Callable[[int], Answer], given: Given) -> Choice:
    """Tell a selector 1, 2, 3, 4, 6, 8, 11 and so on, and keep the best by the inner score."""
    scorer, most = knn_scorer(given), depth(given)
    sizes = sorted({min(most, round(2 ** (step / 2))) for step in range(2 * most.bit_length() + 1)})
    answers: list[Answer] = []
    scores: list[float] = []
    for k in sizes:
        try:
            answer = ask(k)
        except Exception as error:
            if not answers or isinstance(error, InputError | MemoryError):
                raise
            traceback.print_exc()  # some refuse more columns than the table's rank
            break
        if answer.selection is None:
            return _choice(answer, given, told=False)
        columns = tuple(answer.selection)
        answers.append(answer)
        scores.append(
            round(scorer.adding(columns[:-1], columns[-1:])[0], 12) if columns else -np.inf
        )
        if len(scores) - np.argmax(scores) > _PATIENCE:
            break
    return _choice(answers[np.argmax(scores)], given, told=False)
