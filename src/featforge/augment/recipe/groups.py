"""The parts of a recipe: groups of sources, their scaling, and the columns made from them."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge.gp.trees import Tree, format_tree, sources_read

# --- Random numbers that depend on a row's values alone, and checksums of columns ---
# Recipes must replay for ever, so nothing here uses NumPy's generators, whose streams may change.


def mix(words: np.ndarray) -> np.ndarray:
    """Scramble uint64 words with one step of SplitMix64."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def row_keys(values: np.ndarray) -> np.ndarray:
    """Return one word per row, which equal rows share."""
    keys = np.zeros(len(values), dtype=np.uint64)
    for column in values.T:
        keys = mix(keys ^ _canonical(column).view(np.uint64))
    return keys


def count_earlier(keys: np.ndarray) -> np.ndarray:
    """Return how many equal keys come before each."""
    return pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy(np.uint64)


def uniform(seed: int, keys: np.ndarray, columns: int) -> np.ndarray:
    """Return `columns` numbers in [0, 1) for each key."""
    streams = mix(keys ^ mix(np.array([seed], dtype=np.uint64)))
    words = mix(streams[:, None] + np.arange(columns, dtype=np.uint64))
    return (words >> np.uint64(11)) / 2.0**53


def checksum(values: np.ndarray) -> str:
    """Return the start of the SHA-256 of the values as little-endian doubles, row by row."""
    return hashlib.sha256(_canonical(values).astype("<f8").tobytes()).hexdigest()[:16]


def _canonical(values: np.ndarray) -> np.ndarray:
    """Give both zeros, and every NaN, the same bits."""
    return np.where(np.isnan(values), np.nan, values + 0.0)


# --- How sources are scaled before trees read them. A recipe names the `kind` ---
# `fit` learns from a group's columns, in which NaN is missing. `scale` takes values that lie within
# the fitted range, from each source's `low` to its `high`.


@dataclass(frozen=True)
class MinMax:
    """The paper's scaling of each source to [0, 1]."""

    kind: ClassVar[str] = "min_max"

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


Scaling = MinMax | Ranks


def _unit(scaling: Scaling) -> np.ndarray:
    """Return 1/2 for each source whose range is too large for a float, and 1 for the others."""
    with np.errstate(over="ignore"):
        return np.where(np.isinf(np.subtract(scaling.high, scaling.low)), 0.5, 1.0)


# --- The kinds of created column: an evolved tree, a linear copy and a shuffled column ---


class Rows(NamedTuple):
    """A group's sources, each array being rows by sources."""

    # In the user's units, held to the fitted range. NaN is missing.
    held: np.ndarray
    # Scaled, without jitter.
    scaled: np.ndarray
    # Scaled, plus the offset and the jitter: what trees read.
    inputs: np.ndarray

    @property
    def complete(self) -> np.ndarray:
        """Whether each row has all of the group's sources."""
        return ~np.isnan(self.held).any(axis=1)


class Computed(NamedTuple):
    """A created column, with how many values were held to [0, 1] or replaced as not finite."""

    values: np.ndarray
    held: int = 0
    replaced: int = 0


@dataclass(frozen=True, kw_only=True)
class _Column:
    name: str
    # The whole group's, which a tree's leaves and `source` refer to by position.
    sources: tuple[str, ...]
    # Of this column on the table that the recipe was made from.
    checksum: str = ""


@dataclass(frozen=True, kw_only=True)
class TreeColumn(_Column):
    """An evolved formula, whose outputs from `low` to `high` are scaled to [0, 1]."""

    kind: ClassVar[str] = "tree"

    tree: Tree
    low: float
    high: float
    # The median on the fitted rows, for a new row on which the formula is undefined.
    fill: float

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise InputError(f"the formula of {self.name!r} has no range of values")

    @classmethod
    def fit(cls, name: str, sources: tuple[str, ...], tree: Tree, inputs: np.ndarray) -> Self:
        """Take a tree's range from the rows that it was evolved on."""
        from featforge.gp.primitives import execute, to_unit

        raw = execute(tree, inputs)
        raw = np.sort(raw[np.isfinite(raw)])
        low, high = float(raw.min(initial=np.inf)), float(raw.max(initial=-np.inf))
        fill = float(to_unit(raw[len(raw) // 2], low, high)) if low < high else 0.0
        return cls(name=name, sources=sources, tree=tree, low=low, high=high, fill=fill)

    @property
    def formula(self) -> str:
        """The tree as text, in which a source's name stands for its scaled value."""
        return format_tree(self.tree, self.sources)

    @property
    def reads(self) -> tuple[str, ...]:
        """The sources that appear in the formula."""
        return tuple(self.sources[source] for source in sources_read(self.tree))

    def to_program(self) -> Any:
        """Return the tree as a gplearn program, which prints and has `export_graphviz`."""
        from featforge.gp.gplearn_engine import to_program

        return to_program(self.tree, self.sources)

    def compute(self, rows: Rows) -> Computed:
        from featforge.gp.primitives import execute, to_unit

        complete = rows.complete
        raw = execute(self.tree, rows.inputs[complete])
        with np.errstate(all="ignore"):
            unit = to_unit(np.clip(raw, self.low, self.high), self.low, self.high)
        values = np.full(len(complete), np.nan)
        values[complete] = np.where(np.isnan(unit), self.fill, unit)
        finite = np.isfinite(raw)
        outside = finite & ((raw < self.low) | (raw > self.high))
        return Computed(values, int(outside.sum()), int((~finite).sum()))


@dataclass(frozen=True, kw_only=True)
class LinearColumn(_Column):
    """A scaled and shifted copy of one source."""

    kind: ClassVar[str] = "linear"

    source: int
    slope: float
    intercept: float

    @property
    def formula(self) -> str:
        """The line as text, in which the source's name stands for its scaled value."""
        return f"add(mul({self.slope}, {self.sources[self.source]}), {self.intercept})"

    @property
    def reads(self) -> tuple[str, ...]:
        """The copied source."""
        return (self.sources[self.source],)

    def compute(self, rows: Rows) -> Computed:
        return Computed(self.slope * rows.scaled[:, self.source] + self.intercept)


@dataclass(frozen=True, kw_only=True)
class ShuffledColumn(_Column):
    """One source's values, the missing ones too, in a seeded order of the rows."""

    kind: ClassVar[str] = "shuffled"

    source: int
    seed: int

    @property
    def formula(self) -> str:
        """Which source was shuffled."""
        return f"shuffle({self.sources[self.source]})"

    @property
    def reads(self) -> tuple[str, ...]:
        """Nothing: a row's value says nothing about that row's sources."""
        return ()

    def compute(self, rows: Rows) -> Computed:
        draws = uniform(self.seed, np.arange(len(rows.held), dtype=np.uint64), 1)
        return Computed(rows.held[np.argsort(draws[:, 0], kind="stable"), self.source])


Created = TreeColumn | LinearColumn | ShuffledColumn


# --- A group, and how a table's rows become what its trees read ---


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
