"""A group of sources, and how a table's rows become what its trees read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featforge.augment.recipe.created import Created, Rows
from featforge.augment.recipe.hashing import count_earlier, mix, row_keys, uniform
from featforge.augment.recipe.scaling import Scaling


@dataclass(frozen=True)
class Jitter:
    """What is added to a scaled source before a tree reads it: `offset`, and d in [low, high).

    d comes from the seed, the row's source values and how many equal rows came before it.
    """

    offset: float
    low: float
    high: float
    seed: int
    # Whose values: the group's own sources where those tell the fitted rows apart, and otherwise
    # every group's. Counting ties within the group instead would tie d to the order of the rows.
    key: Literal["group", "row"]


@dataclass(frozen=True)
class Group:
    """Sources and the columns created from them. A control has no jitter and no fitness."""

    sources: tuple[str, ...]
    scaling: Scaling
    jitter: Jitter | None = None
    created: tuple[Created, ...] = ()
    fitness: float | None = None


def prepare_rows(groups: Sequence[Group], values: np.ndarray) -> Iterator[Rows]:
    """Hold, scale and jitter each group's part of `values`, the groups' sources side by side."""
    held = hold(groups, values)
    whole_row = row_keys(held)
    # Rows that are equal only once they are held don't count as duplicates.
    earlier = mix(count_earlier(row_keys(values)))
    ends = np.cumsum([len(group.sources) for group in groups])
    for group, own in zip(groups, np.hsplit(held, ends[:-1]), strict=True):
        inputs = scaled = group.scaling.scale(own)
        if jitter := group.jitter:
            keys = row_keys(own) if jitter.key == "group" else whole_row
            draws = uniform(jitter.seed, keys ^ earlier, own.shape[1])
            inputs = scaled + jitter.offset + (jitter.low + (jitter.high - jitter.low) * draws)
        yield Rows(own, scaled, inputs)


def hold(groups: Sequence[Group], values: np.ndarray) -> np.ndarray:
    """Hold the groups' sources to their fitted ranges."""
    low = [bound for group in groups for bound in group.scaling.low]
    high = [bound for group in groups for bound in group.scaling.high]
    return np.clip(values, low, high)
