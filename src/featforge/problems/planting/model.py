"""A model of a real table, from which any number of fresh rows can be drawn.

A Gaussian copula gives the sources, and a recipe creates the redundant columns from them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from featforge._errors import InputError, list_names
from featforge._seeds import derive_seed
from featforge.augment.recipe import Recipe
from featforge.data.encoding import as_frame
from featforge.data.roles import is_row_label
from featforge.data.sheet import check_names
from featforge.problems.planting.draws import Draws, on_grid

ORIGINAL = "original"
EVOLUTION_ROWS = 400
MIN_COLUMNS = 6
MAX_COLUMNS = 20
MIN_DISTINCT = 10
SHRINKAGE = 0.2  # towards the identity, so that even perfectly correlated columns differ
# The normal scores at which each column's values are kept.
_STEP = 0.25
_KNOTS = np.arange(-32, 33) * _STEP


@dataclass(frozen=True, eq=False)
class Copula:
    """The sources of a table's planted problems.

    Attributes
    ----------
    columns : tuple of str
        The real columns that it imitates.
    factor : ndarray of shape (columns, columns)
        The Cholesky factor of the correlations between their normal scores.
    quantiles : ndarray of shape (knots, columns)
        Each column's values at fixed normal scores, rising from 0 to 1.
    notes : tuple of str
        Sentences on what it leaves out of the table.
    """

    columns: tuple[str, ...]
    factor: np.ndarray
    quantiles: np.ndarray
    notes: tuple[str, ...] = ()

    @classmethod
    def fit(cls, X: Any, seed: int, max_columns: int = MAX_COLUMNS) -> Self:
        """Imitate the usable columns of a table, or a seeded choice of them if there are many."""
        usable, notes = usable_columns(X)
        chosen = np.sort(Draws(seed, "population").order(usable.shape[1])[:max_columns])
        scores, quantiles = zip(
            *(_marginal(usable.iloc[:, c].to_numpy()) for c in chosen), strict=True
        )
        correlation = (1 - SHRINKAGE) * np.corrcoef(scores) + SHRINKAGE * np.eye(len(chosen))
        names = tuple(str(name) for name in usable.columns[chosen])
        spare = np.delete(usable.columns.to_numpy(), chosen)
        notes += _left_out(spare, f"that a seeded choice of {max_columns} passed over")
        if gaps := int(usable.iloc[:, chosen].isna().to_numpy().sum()):
            notes += (f"Planted rows have no missing values, where their columns have {gaps:,}.",)
        factor = on_grid(np.linalg.cholesky(correlation))
        return cls(names, factor, np.column_stack(quantiles), notes)

    def draw(self, draws: Draws, rows: int) -> np.ndarray:
        """Return the normal scores of fresh rows."""
        return draws.normal(rows, len(self.columns)) @ self.factor.T

    def table(self, scores: np.ndarray) -> pd.DataFrame:
        """Give each column of normal scores the shape of its real column."""
        # np.interp may fuse its multiplication and addition, on some CPUs and not on others.
        place = (scores - _KNOTS[0]) / _STEP
        knot = np.clip(np.floor(place), 0, len(_KNOTS) - 2).astype(int)
        low, high = (np.take_along_axis(self.quantiles, knot + up, axis=0) for up in (0, 1))
        names = [f"x{column}" for column in range(len(self.columns))]
        return pd.DataFrame(low + (high - low) * (place - knot), columns=names)


@dataclass(frozen=True, eq=False)
class TableModel:
    """All that is evolved, and that a table's problems share. "original" has no recipe."""

    table: str
    variant: str
    copula: Copula
    recipe: Recipe | None

    @classmethod
    def evolve(cls, table: str, variant: str, copula: Copula, seed: int, **settings: Any) -> Self:
        """Evolve a recipe on rows that no problem has. `settings` are the transformers'."""
        from featforge.augment.variants import make_variant

        if variant == ORIGINAL:
            return cls(table, ORIGINAL, copula, None)
        rows = copula.table(copula.draw(Draws(seed, "evolution"), EVOLUTION_ROWS))
        _, recipe = make_variant(variant, rows, seed=derive_seed(seed, "recipe"), **settings)
        return cls(table, variant, copula, recipe)

    @property
    def n_sources(self) -> int:
        """The sources come first among the columns."""
        return len(self.copula.columns)

    @property
    def n_columns(self) -> int:
        """Sources and created columns."""
        return self.n_sources + (len(self.recipe.created) if self.recipe else 0)

    def augment(self, scores: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """Return some columns of the sources' normal scores and what is created from those rows."""
        made = dict(enumerate(scores.T))
        wanted = [column for column in columns if column >= self.n_sources]
        if wanted and self.recipe:
            created = self.recipe.created
            names = {created[column - self.n_sources].name: column for column in wanted}
            # Every group stays, since a formula's jitter may depend on the whole row.
            groups = tuple(
                replace(group, created=tuple(c for c in group.created if c.name in names))
                for group in self.recipe.groups
            )
            table = replace(self.recipe, groups=groups).apply(self.copula.table(scores))
            made |= {column: table[name].to_numpy(float) for name, column in names.items()}
        return np.column_stack([made[column] for column in columns])

    def readers(self, source: int) -> list[int]:
        """Return a source's own column, and those that are created from it."""
        if self.recipe is None:
            return [source]
        name, created = self.recipe.columns[source], enumerate(self.recipe.created, self.n_sources)
        return [source, *(column for column, made in created if name in made.reads)]


def usable_columns(X: Any) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the columns that a copula can imitate and notes on the rest, or refuse too few."""
    table = as_frame(X)
    check_names([str(name) for name in table.columns])
    frame = table.drop(columns=list(filter(is_row_label, table.columns))).infer_objects()
    is_numeric = [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in frame.dtypes]
    numeric = frame.loc[:, is_numeric].astype(float)
    numeric = numeric.where(np.isfinite(numeric))
    varied = (numeric.nunique() >= MIN_DISTINCT).to_numpy()
    usable = numeric.loc[:, varied]
    if usable.shape[1] < MIN_COLUMNS:
        causes = (
            f": of its {frame.shape[1]} columns, {frame.shape[1] - numeric.shape[1]} are not "
            f"numeric and {numeric.shape[1] - usable.shape[1]} have too few distinct values"
        )
        raise InputError(
            f"planted problems need {MIN_COLUMNS} numeric columns with {MIN_DISTINCT} distinct "
            f"values or more, and the table has {usable.shape[1]}"
            + (causes if usable.shape[1] < frame.shape[1] else "")
        )
    text = _left_out(frame.columns[~np.array(is_numeric)], "of text or categories")
    few = _left_out(numeric.columns[~varied], f"with fewer than {MIN_DISTINCT} distinct values")
    labels = _left_out(table.columns.difference(frame.columns, sort=False), "of row labels")
    return usable, (*table.attrs.get("notes", ()), *labels, *text, *few)


def _left_out(columns: Iterable[Any], why: str) -> tuple[str, ...]:
    names = [str(name) for name in columns]
    count = f"{len(names):,} column" + ("s" if len(names) > 1 else "")
    return (f"Planted problems leave out {count} {why}: {list_names(names)}.",) if names else ()


def _marginal(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's normal scores, which are 0 where it is missing, and its quantiles."""
    present = ~np.isnan(column)
    values, which, counts = np.unique(column[present], return_inverse=True, return_counts=True)
    # Each distinct value stands at its middle rank, so the line through them never lies flat.
    middles = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
    scores = np.zeros(len(column))
    scores[present] = middles[which]
    values = values / np.abs(values).max()
    padded = np.pad(values, 1, mode="reflect", reflect_type="odd")
    quantiles = np.interp(_KNOTS, [_KNOTS[0], *middles, _KNOTS[-1]], padded)
    return scores, ((quantiles - padded[0]) / (padded[-1] - padded[0])).round(12)
