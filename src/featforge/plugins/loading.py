"""Turning the config's names and parameters into objects."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from featforge._errors import InputError
from featforge._seeds import derive_seed

_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def split_target(target: str) -> tuple[str, str]:
    """Split ``FILE.py:Name``, ``module:Name`` or ``module.Name`` into its place and its name."""
    if target.endswith(".py"):
        return target, ""
    place, _, name = target.rpartition(":" if ":" in target else ".")
    return place, name


def load(target: str) -> Any:
    """Return what ``FILE.py:Name`` or ``package.module.Name`` names."""
    place, name = split_target(target)
    if not place or not name:
        raise InputError(f"{target!r} names no class: write FILE.py:Class or package.module.Class")
    if place.endswith(".py"):
        if not Path(place).expanduser().is_file():
            raise InputError(f"there is no file {place} (looked from {os.getcwd()})")
        module = _run_file(Path(place).expanduser().resolve())
    else:
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        module = importlib.import_module(place)
    if not hasattr(module, name):
        classes = inspect.getmembers(module, inspect.isclass)
        own = [key for key, value in classes if value.__module__ == module.__name__]
        hint = f"; it defines {', '.join(own)}" if own else ""
        raise InputError(f"{place} has no {name!r}{hint}")
    return getattr(module, name)


def build(target: str, params: Mapping[str, Any], seed: int) -> Any:
    """Make an instance, giving `seed` to each `random_state` that the user left open."""
    maker = load(target)
    if not callable(maker):
        raise InputError(f"{target} is not a class")
    return seeded(maker(**arguments_for(maker, params, seed)), seed)


def arguments_for(maker: Any, params: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """Resolve `params`, and add `seed` if `maker` has a `random_state` that they leave open."""
    arguments = resolve(dict(params), seed)
    if arguments.get("random_state") is None and "random_state" in parameters_of(maker):
        arguments["random_state"] = seed
    return arguments


def seeded(instance: Any, seed: int) -> Any:
    """Set each `random_state` that is None: an instance's own as its class's, and nested ones."""
    if getattr(instance, "random_state", 0) is None:
        instance.random_state = seed
    if hasattr(instance, "get_params") and hasattr(instance, "set_params"):
        for key, value in _parameters(instance).items():
            if key.rpartition("__")[2] == "random_state" and value is None:
                instance.set_params(**{key: derive_seed(seed, key)})
    return instance


def resolve(value: Any, seed: int) -> Any:
    """Copy a parameter, replacing each ``{class, params}`` and ``{function}`` by its object."""
    if isinstance(value, list | tuple):
        return [resolve(item, derive_seed(seed, place)) for place, item in enumerate(value)]
    if isinstance(value, str) and _EXPONENT.fullmatch(value):
        return float(value)  # PyYAML leaves 1e-3 as text
    if not isinstance(value, Mapping):
        return value
    if "class" in value and set(value) <= {"class", "params"}:
        return build(value["class"], value.get("params") or {}, seed)
    if set(value) == {"function"}:
        return load(value["function"])
    return {key: resolve(item, derive_seed(seed, str(key))) for key, item in value.items()}


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    """Return the parameters of a function or a class."""
    try:
        return inspect.signature(function).parameters
    except ValueError:  # a compiled class may have no signature
        return {}


def _parameters(instance: Any) -> dict[str, Any]:
    try:
        return dict(instance.get_params())
    except AttributeError:  # a BaseEstimator that stores its parameters under other names
        return {}


@cache
def _run_file(path: Path) -> ModuleType:
    # Bytecode is keyed on the second and the size, so a quick edit could run stale.
    sys.dont_write_bytecode = True
    if path.stem in sys.stdlib_module_names:  # selectors.py is a likely name, and Python has one
        sys.path.append(str(path.parent))
        os.environ["PYTHONSAFEPATH"] = "1"  # or joblib's processes would take it for Python's
    else:
        sys.path.insert(0, str(path.parent))
    name = path.stem.replace(".", "_")
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    # With a search location, `from .sibling import ...` works as well as `import sibling`.
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if name != path.stem:  # Another process can't import it by that name.
        import cloudpickle

        cloudpickle.register_pickle_by_value(module)
    spec.loader.exec_module(module)
    return module
