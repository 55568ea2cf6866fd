"""The error that users are meant to read, and the checks and wording that its messages share."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """A table, recipe, setting or selector that can't be used. The message names the cause."""


def is_whole(value: Any) -> bool:
    """Say whether a value is an integer, Python's or NumPy's. True and False are not."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def whole_number(name: str, value: Any, least: int = 1, most: int | None = None) -> int:
    """Return the setting `name` as an int, or refuse it."""
    if is_whole(value) and least <= value and (most is None or value <= most):
        return int(value)
    span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}")


def list_names(names: Iterable[Any], most: int = 12, *, quote: bool = True) -> str:
    """Return "'a', 'b' and 'c'". A long list ends after `most` names, with "and 5 more"."""
    shown = [repr(name) if quote else str(name) for name in names]
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
