"""A recipe: everything needed to make an augmented table again, or to extend it to new rows."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from featforge._errors import InputError, list_names
from featforge._files import write_text
from featforge.augment.recipe.format import read_fields, to_json
from featforge.augment.recipe.groups import Created, Group, checksum, hold, prepare_rows
from featforge.data.encoding import as_frame, is_frame
from featforge.data.reading import PathLike, keep_as_text, read_sheet, write_table
from featforge.data.roles import source_values
from featforge.data.sheet import Sheet, check_names, find_column, naming_file
from featforge.data.values import to_frame


class Replay(NamedTuple):
    """An augmented table, and what it took to make it."""

    table: pd.DataFrame
    #: Source values outside the fitted range, which the formulas read as its nearer end.
    sources_held: int
    #: Created values outside [0, 1], which became 0 or 1.
    created_held: int
    #: Results that weren't finite: infinities became 0 or 1, and NaN the column's median.
    created_replaced: int
    #: Created columns that don't match their checksums, or None if this is another table.
    differing: tuple[str, ...] | None


@dataclass(frozen=True, repr=False)
class Recipe:
    """The formula and sources of every created column.

    Take one from a fitted transformer's ``recipe_``, or from `load`. Printing it lists the
    formulas.

    Attributes
    ----------
    method : str
        ``"gpmvrfc"``, ``"gprfc"`` or a control's name.
    seed : int
    settings : dict
        The settings that made it. They are a record, and `apply` doesn't read them.
    columns : tuple of str
        The columns of the table that it was made from.
    groups : tuple
        Each has ``sources``, ``created`` and ``fitness``. A created column has ``name``,
        ``formula``, ``reads`` and ``checksum``, and an evolved one has ``to_program()``.
    unused : dict
        Why each other column is not a source.
    dropped : tuple of str
        The columns that are left out of the output.
    sources_checksum : str
        Identifies the table that the created columns' checksums are for.
    """

    method: str
    seed: int
    settings: dict[str, Any]
    columns: tuple[str, ...]
    groups: tuple[Group, ...]
    unused: dict[str, str]
    dropped: tuple[str, ...]
    sources_checksum: str = ""

    @property
    def sources(self) -> tuple[str, ...]:
        """Every group's sources."""
        return tuple(name for group in self.groups for name in group.sources)

    @property
    def created(self) -> tuple[Created, ...]:
        """Every group's created columns."""
        return tuple(column for group in self.groups for column in group.created)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a recipe's JSON file. It runs no code, and raises `InputError` if damaged."""
        return cls(**read_fields(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recipe as JSON, whole or not at all."""
        write_text(path, to_json(vars(self)))

    def apply(self, X: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Return the columns of `X`, less the dropped ones, and then the created columns.

        Parameters
        ----------
        X : DataFrame or array
            Sources are found by name, and other columns may come and go. An array must have the
            columns that the recipe was made from.
        """
        return self.replay(X).table

    def replay(self, X: pd.DataFrame | np.ndarray) -> Replay:
        """Do as `apply` does, and also count what was held or replaced, and compare checksums."""
        frame = self._named(X)
        names = [name for name in frame.columns if isinstance(name, str)]
        values = source_values(frame, find_sources(self, names))
        computed = {
            column.name: column.compute(rows)
            for group, rows in zip(self.groups, prepare_rows(self.groups, values), strict=True)
            for column in group.created
        }
        if taken := [name for name in computed if name in frame.columns]:
            raise InputError(f"the table already has the created columns {list_names(taken, 3)}")
        created = pd.DataFrame({name: c.values for name, c in computed.items()}, index=frame.index)
        differing = None
        if checksum(values) == self.sources_checksum:
            differing = tuple(
                c.name for c in self.created if checksum(computed[c.name].values) != c.checksum
            )
        return Replay(
            pd.concat([frame.drop(columns=list(self.dropped), errors="ignore"), created], axis=1),
            sources_held=int(((hold(self.groups, values) != values) & ~np.isnan(values)).sum()),
            created_held=sum(column.held for column in computed.values()),
            created_replaced=sum(column.replaced for column in computed.values()),
            differing=differing,
        )

    def __repr__(self) -> str:
        return (
            f"<Recipe {self.method}: {len(self.created)} columns from {len(self.sources)} "
            f"sources in {len(self.groups)} group(s)>"
        )

    def __str__(self) -> str:
        return "\n".join(f"{c.name} = {c.formula}" for c in self.created) or repr(self)

    def _named(self, X: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        frame = as_frame(X) if is_frame(X) else pd.DataFrame(X)
        if any(isinstance(name, str) for name in frame.columns):
            check_names([str(name) for name in frame.columns])
            return frame
        numbered = frame.rename(columns=str)
        if isinstance(X, pd.DataFrame) and set(self.sources) <= set(numbered.columns):
            return self._named(numbered)
        if frame.shape[1] != len(self.columns):
            raise InputError(
                f"a table without names needs the recipe's {len(self.columns)} columns, "
                f"not {frame.shape[1]}"
            )
        return frame.set_axis(list(self.columns), axis=1)


def find_sources(recipe: Recipe, names: list[str]) -> list[str]:
    """Return what a table calls the recipe's sources, which may differ in letter case."""
    # A table with both `a` and `A` doesn't get one for the other.
    known, present = set(recipe.columns), set(names)
    others = [name for name in names if name not in known]
    for source in recipe.sources:
        if source not in present and not others:
            raise InputError(f"the source {source!r} is not in the table")
    return [s if s in present else find_column(others, s, "source") for s in recipe.sources]


def with_checksums(recipe: Recipe, X: pd.DataFrame) -> Recipe:
    """Return the recipe with the checksums of what it makes from `X`."""
    table = recipe.apply(X)
    groups = []
    for group in recipe.groups:
        created = (replace(c, checksum=checksum(table[c.name].to_numpy())) for c in group.created)
        groups.append(replace(group, created=tuple(created)))
    sources = source_values(X, recipe.sources)
    return replace(recipe, groups=tuple(groups), sources_checksum=checksum(sources))


def apply_to_file(
    recipe: Recipe, table: PathLike, output: PathLike, missing: Collection[Any] = ()
) -> tuple[Sheet, Replay]:
    """Write a CSV of the table's own cells and then the created columns, whole or not at all.

    `missing` lists the codes that stand for no value.
    """
    with naming_file(table):
        sheet = read_sheet(table, augmented=True)
        sources = find_sources(recipe, sheet.names)
        keep_as_text(sheet, {name for name, why in recipe.unused.items() if why == "excluded"})
        replay = recipe.replay(to_frame(sheet, numeric=sources, missing=missing))
    write_table(sheet, replay.table, output)
    return sheet, replay
