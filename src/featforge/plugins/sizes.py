"""The parameters that tell a user's selector how many columns to keep."""

import inspect
from collections.abc import Container
from typing import Any, NamedTuple

from featforge.plugins.loading import parameters_of

# In the order that they are tried. The last two also have other meanings: see `_means_size`.
SIZES = (
    "n_features_to_select",
    "n_selected_features",
    "k_features",
    "support_size",
    "n_nonzero_coefs",
    "k",
    "max_features",
)


class Size(NamedTuple):
    """A parameter that means a size, and that the user has left open."""

    name: str
    default: Any

    @property
    def required(self) -> bool:
        """Whether it has no default."""
        return self.default is inspect.Parameter.empty


def size_of(function: Any, params: Container[str] = ()) -> Size | None:
    """Return the size of a function or a class, unless `params` sets it."""
    parameters = parameters_of(function)
    for name in SIZES:
        if name in parameters and _means_size(function, name):
            return None if name in params else Size(name, parameters[name].default)
    return None


def open_size(selector: Any, params: Container[str] = ()) -> tuple[Any, Size] | None:
    """Return an instance's size if it is at its default, and the object that holds it.

    A pipeline's is that of its last step that has one.
    """
    for step in reversed(steps_of(selector)):
        if size := size_of(type(step)):
            value = getattr(step, size.name, inspect.Parameter.empty)
            at_default = type(value) is type(size.default) and value == size.default
            is_open = at_default and not size.required and size.name not in params
            return (step, size) if is_open else None
    return None


def set_size(selector: Any, name: str, k: int) -> None:
    """Make an instance keep k columns."""
    if getattr(selector, name, k) != k:
        setattr(selector, name, k)
    # SelectFromModel would keep only those of the k that are above the mean.
    if _is_a(type(selector), "SelectFromModel") and selector.threshold is None:
        selector.threshold = -float("inf")


def steps_of(selector: Any) -> list[Any]:
    """Return the steps of a pipeline, or else the selector alone."""
    if not _is_a(type(selector), "Pipeline"):
        return [selector]
    steps = (step for _, step in selector.steps if step not in (None, "passthrough"))
    return [inner for step in steps for inner in steps_of(step)]


def _means_size(function: Any, name: str) -> bool:
    if name == "k":  # a class's may as well be a number of neighbours
        return not inspect.isclass(function) or _is_a(function, "SelectKBest")
    if name == "max_features":  # a forest's is how many columns a split tries
        parameters = parameters_of(function)
        of_trees = hasattr(function, "predict") or {"n_estimators", "max_depth"} & set(parameters)
        return (
            hasattr(function, "get_support") and parameters[name].default is None and not of_trees
        )
    return True


def _is_a(kind: type, name: str) -> bool:
    """Go by name, so that a selector that needs no scikit-learn doesn't wait for its import."""
    return any(base.__name__ == name for base in kind.__mro__)
