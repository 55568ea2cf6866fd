"""Seeding the random generators that outlive a run, so that no run depends on those before it."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from featforge._seeds import derive_seed
from featforge.evaluation.runner.watching import is_the_users

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_MOST_ITEMS = 100  # A larger list or dict is data.


@contextmanager
def seeded_generators(seed: int, own: dict[str, Any]) -> Iterator[None]:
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


def own_generators(selector: Any) -> dict[str, Any]:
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
