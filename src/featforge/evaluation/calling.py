"""Calling a selector, whether it is built in or a user's class, instance or function.

Each run is timed, and has its random generators seeded, so that none depends on those before it.
"""

import copy
import inspect
import os
import random
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from numbers import Integral
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import psutil

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import is_the_users
from featforge.plugins.answers import RANKINGS, Answer, fitted, returned
from featforge.plugins.loading import arguments_for, load, resolve, seeded
from featforge.plugins.sizes import Size, open_size, set_size, size_of, steps_of
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import constants_last, cut, depth, knn_scorer, load_kernels

Choose = Callable[[Given, int], Choice]

# The search for a size ends after this many in a row that are no better, or four times the best.
_PATIENCE = 4
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_MOST_ITEMS = 100  # A larger list or dict is data.


class Run(NamedTuple):
    """A choice, and the CPU time that it took."""

    choice: Choice
    seconds: float


def runner(entry: Entry) -> Callable[[Given, Sequence[int]], list[Run]]:
    """Load a selector, and return a function that runs it once for each of some seeds."""
    choose, code = chooser(entry), [entry.selector, *map(load, entry.targets())]
    clock = time.process_time if entry.selector is None and not code[1:] else _family_time

    def run(given: Given, seeds: Sequence[int]) -> list[Run]:
        runs: list[Run] = []
        own = {name: each for part in code for name, each in _own_generators(part).items()}
        for seed in seeds:
            if runs and runs[0].choice.certain:  # No seed could change it.
                return runs * len(seeds)
            with _seeded_generators(seed, own):
                start = clock()
                choice = choose(given, seed)
                runs.append(Run(choice, max(0.0, clock() - start)))
        return runs

    return run


def _family_time() -> float:
    """Return the CPU time of this process and of all that it started, ended or not."""
    seconds = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds + sum(os.times()[2:4]) + time.process_time()


def chooser(entry: Entry) -> Choose:
    """Return a function of what is given and a seed.

    Modules and kernels are loaded here, so that they aren't timed as the selector's work.
    """
    if entry.target not in BUILT_IN:
        return _users_chooser(entry)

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

    def choose(given: Given, seed: int) -> Choice:
        if given.task not in built_in.tasks:
            raise InputError(f"{entry.target} doesn't do {given.task}")
        k = None if built_in.own_size else given.k or entry.k
        if built_in.own_size and given.k:
            # Where there is a k, the bound only spares work, and mustn't decide a size.
            given = given._replace(max_features=None)
        run = partial(function, seed=seed, **resolve(entry.params, seed))
        given = given._replace(k=k)
        choice = run(given) if built_in.baseline else constants_last(run, given)
        return choice._replace(told_k=k is not None)

    return choose


def _users_chooser(entry: Entry) -> Choose:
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

    def run_at(k: int | None) -> Answer:
        arguments = arguments_for(function, entry.params, seed)
        arguments |= {size.name: k} if size and k else {}
        answer = function(given.X.copy(), given.y.copy(), **arguments)
        return returned(answer, given.X.shape[1], f"what {entry.name} returned")

    if k is None and size and size.required:
        return _at_best_size(run_at, given)
    return _choice(run_at(k), given._replace(k=k), told=bool(size and k))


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

    def run_at(k: int | None) -> Answer:
        selector = make(k)
        if k and (found := holder(selector)):
            set_size(found[0], found[1].name, k)
        size = {fitted_with.name: k} if fitted_with and k else {}
        selector.fit(given.X.copy(), given.y.copy(), **size)
        return _read(selector, given, cut_by_entry=entry.k is not None, told=told)

    if k is None and (required or (fitted_with and fitted_with.required)):
        return _at_best_size(run_at, given)
    try:
        answer = run_at(k)
    except ValueError:
        if not (told and k == given.X.shape[1]):
            raise
        # Some refuse to keep every column, though there is only one way to.
        return Choice(list(range(given.X.shape[1])), told_k=True)
    # A class's default number, such as 1 or 10, is a placeholder and no rule for choosing a size.
    if not k and answer.selection is not None and held and isinstance(held[1].default, Integral):
        return _at_best_size(run_at, given)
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


def _at_best_size(run_at: Callable[[int], Answer], given: Given) -> Choice:
    """Tell a selector 1, 2, 3, 4, 6, 8, 11 and so on, and keep the best by the inner score."""
    scorer, most = knn_scorer(given), depth(given)
    sizes = sorted({min(most, round(2 ** (step / 2))) for step in range(2 * most.bit_length() + 1)})
    answers: list[Answer] = []
    scores: list[float] = []
    for k in sizes:
        try:
            answer = run_at(k)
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


@contextmanager
def _seeded_generators(seed: int, own: dict[str, Any]) -> Iterator[None]:
    """Seed the global generators and a selector's `own`, and then leave them as they were."""
    with ExitStack() as restoring:
        seeds = [(each, derive_seed(seed, name)) for name, each in own.items()]
        for each, number in ((random, seed), (np.random, seed), *seeds):
            if isinstance(each, np.random.Generator):
                bits = each.bit_generator
                restoring.callback(setattr, bits, "state", bits.state)
                bits.state = type(bits)(number).state
            elif hasattr(each, "get_state"):
                restoring.callback(each.set_state, each.get_state())
                each.seed(number)
            else:
                restoring.callback(each.setstate, each.getstate())
                each.seed(number)
        yield


def _own_generators(selector: Any) -> dict[str, Any]:
    """Find those in the user's modules, classes, closures and defaults, by their names.

    An instance's own attributes are left alone, since each run has a copy of the instance.
    """
    found: dict[str, Any] = {}
    is_instance = hasattr(selector, "fit") and not isinstance(selector, type)
    waiting, seen = [("", type(selector) if is_instance else selector)], set()
    for name, value in waiting:  # grows
        if id(value) not in seen:
            seen.add(id(value))
            if not isinstance(value, _GENERATORS):
                waiting += _parts(name, value)
            elif not isinstance(value, random.SystemRandom) and not _is_global(value):
                found[name + "'" * sum(other.rstrip("'") == name for other in found)] = value
    return found


def _parts(name: str, value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [(f"{name} {key}", item) for key, item in items] if len(value) < _MOST_ITEMS else []
    if isinstance(value, partial):
        return [(name, value.func), (name, value.args), (name, value.keywords)]
    if isinstance(value, FunctionType) and _in_users_module(value.__module__):
        cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
        closure = [(free, cell.cell_contents) for free, cell in cells if cell != type(cell)()]
        defaults = (value.__defaults__, value.__kwdefaults__)
        # Only the globals that it names go with it to another process.
        used = [n for n in _names(value.__code__) if n in value.__globals__]
        return [*((n, value.__globals__[n]) for n in used), *closure, (value.__name__, defaults)]
    if isinstance(value, ModuleType):
        return list(vars(value).items()) if _in_users_module(value.__name__) else []
    if isinstance(value, type) and _in_users_module(value.__module__):
        return [*vars(value).items(), (name, value.__bases__)]
    if _in_users_module(type(value).__module__):
        return [*getattr(value, "__dict__", {}).items(), (name, type(value))]
    # A bound method, such as `rng.choice`.
    return [(name, value.__self__)] if hasattr(type(value), "__self__") else []


def _names(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _in_users_module(name: str | None) -> bool:
    # A class that was sent to another process has left its module behind.
    if name == "__main__" or name not in sys.modules:
        return True
    file = vars(sys.modules[name]).get("__file__")
    return is_the_users(file) if file else hasattr(sys.modules[name], "__path__")


def _is_global(generator: Any) -> bool:
    return generator is random.seed.__self__ or generator is np.random.rand.__self__  # type: ignore[attr-defined]
