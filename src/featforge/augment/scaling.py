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


@dataclass(frozen=True)
class MinMax:
    """The paper's scaling of each source to [0, 1]."""

    kind: ClassVar[str] = "min_max"
    schema: ClassVar[dict[str, Any]] = {"low": _NUMBERS, "high": _NUMBERS}

    low: tuple[float, ...]
    high: tuple[float, ...]

    def __post_init__(self) -> None:
        for low, high in zip(self.low, self.high, strict=True):
            if not 0 < high - low < np.inf:
                raise InputError(f"a source that runs from {low:g} to {high:g} can't be scaled")

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        return cls(tuple(low.tolist()), tuple(high.tolist()))

    def scale(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / np.subtract(self.high, self.low)


SCALINGS: dict[str, type[Scaling]] = {MinMax.kind: MinMax}
