"""The kinds of created column: an evolved tree, a linear copy and a shuffled column."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from featforge._errors import InputError
from featforge.augment.recipe.hashing import uniform
from featforge.gp.trees import Tree, format_tree, sources_read


class Rows(NamedTuple):
    """A group's sources, each array being rows by sources."""

    # In the user's units, held to the fitted range. NaN is missing.
    held: np.ndarray
    # The clean x, which fitness reads.
    scaled: np.ndarray
    # x + offset + d, which trees read.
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
        from featforge.gp.execute import execute, to_unit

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
        from featforge.gp.programs import to_program

        return to_program(self.tree, self.sources)

    def compute(self, rows: Rows) -> Computed:
        from featforge.gp.execute import execute, to_unit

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
