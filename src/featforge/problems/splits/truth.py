"""A variant of a dataset, with the ground truth about its columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

    from featforge.augment.recipe import Recipe


class Column(NamedTuple):
    """Where a column came from. A group is named after its first source."""

    name: str
    kind: str  # source, created or other
    group: str
    reads: tuple[str, ...]
    formula: str = ""


@dataclass(frozen=True, eq=False)
class VariantTable:
    """A table without its target, and the recipe that made it. The original has no recipe."""

    table: "pd.DataFrame"
    recipe: "Recipe | None" = None

    @cached_property
    def columns(self) -> list[Column]:
        """The truth about each column, in the table's order."""
        known = {}
        for group in self.recipe.groups if self.recipe else ():
            first = group.sources[0]
            for name in group.sources:
                known[name] = Column(name, "source", first, (name,))
            for made in group.created:
                known[made.name] = Column(
                    made.name, "created", first, tuple(made.reads), made.formula
                )
        names = map(str, self.table.columns)
        return [known.get(name, Column(name, "other", name, (name,))) for name in names]

    @cached_property
    def places(self) -> dict[str, int]:
        """Each column's position in the table, by its name."""
        return {column.name: place for place, column in enumerate(self.columns)}

    @cached_property
    def missing(self) -> dict[str, float]:
        """The share of each column's rows that have no value, by its name."""
        return dict(zip(self.places, self.table.isna().mean().tolist(), strict=True))
