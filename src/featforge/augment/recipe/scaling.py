"""How a group's sources are scaled before trees read them. A recipe names the `kind`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from featforge._errors import InputError


class Scaling(Protocol):
    """A dataclass of JSON values, with the JSON schema of each field in `schema`."""

    kind: ClassVar[str]
    schema: ClassVar[dict[str, Any]]

    @property
    def low(self) -> tuple[float, ...]:
        """Each source's smallest fitted value."""

    @property
    def high(self) -> tuple[float, ...]:
        """Each source's largest fitted value."""

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        """Learn from a group's columns, in which NaN is missing."""

    def scale(self, values: np.ndarray) -> np.ndarray:
        """Scale values that lie within the fitted range."""


_NUMBERS = {"type": "array", "items": {"type": "number"}}
_ROWS = {"type": "array", "items": _NUMBERS}


@dataclass(frozen=True)
class MinMax:
    """The paper's scaling of each source to [0, 1]."""

    kind: ClassVar[str] = "min_max"
    schema: ClassVar[dict[str, Any]] = {"low": _NUMBERS, "high": _NUMBERS}

    low: tuple[float, ...]
    high: tuple[float, ...]

    def __post_init__(self) -> None:
        for low, high in zip(self.low, self.high, strict=True):
            if not -np.inf < low < high < np.inf:
                raise InputError(f"a source that runs from {low:g} to {high:g} can't be scaled")

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        return cls(tuple(low.tolist()), tuple(high.tolist()))

    def scale(self, values: np.ndarray) -> np.ndarray:
        unit = _unit(self)
        low, high = unit * self.low, unit * self.high
        return (values * unit - low) / (high - low)


@dataclass(frozen=True)
class Ranks:
    """Each source's rank, from -2 to 2, so that a product of two is uncorrelated with either.

    A value's rank is interpolated between those of up to 33 quantiles, the `knots`.
    """

    kind: ClassVar[str] = "ranks"
    schema: ClassVar[dict[str, Any]] = {"knots": _ROWS, "ranks": _ROWS}

    knots: tuple[tuple[float, ...], ...]
    ranks: tuple[tuple[float, ...], ...]

    def __post_init__(self) -> None:
        for knots, ranks in zip(self.knots, self.ranks, strict=True):
            if not 0 < len(knots) == len(ranks) or list(knots) != sorted(set(knots)):
                raise InputError("a source's knots must rise, and have a rank each")
        MinMax(self.low, self.high)

    @property
    def low(self) -> tuple[float, ...]:
        return tuple(knots[0] for knots in self.knots)

    @property
    def high(self) -> tuple[float, ...]:
        return tuple(knots[-1] for knots in self.knots)

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        knots, ranks = [], []
        for column in values.T:
            x = np.sort(column[~np.isnan(column)])
            own = np.unique(x[np.arange(33) * (len(x) - 1) // 32])
            twice_middle = np.searchsorted(x, own, "left") + np.searchsorted(x, own, "right")
            knots.append(tuple(own.tolist()))
            ranks.append(tuple((2 * twice_middle / len(x) - 2).round(6).tolist()))
        return cls(tuple(knots), tuple(ranks))

    def scale(self, values: np.ndarray) -> np.ndarray:
        lines = zip(values.T, self.knots, self.ranks, _unit(self), strict=True)
        return np.column_stack(
            [
                np.interp(x * unit, np.multiply(knots, unit), ranks)
                for x, knots, ranks, unit in lines
            ]
        )


def _unit(scaling: Scaling) -> np.ndarray:
    """Return 1/2 for each source whose range is too large for a float, and 1 for the others."""
    with np.errstate(over="ignore"):
        return np.where(np.isinf(np.subtract(scaling.high, scaling.low)), 0.5, 1.0)


SCALINGS: dict[str, type[Scaling]] = {MinMax.kind: MinMax, Ranks.kind: Ranks}
