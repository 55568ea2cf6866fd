"""A copula with a recipe: all that is evolved, and that its problems share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.augment.recipe import Recipe
from featforge.problems.planting.copula import Copula
from featforge.problems.planting.draws import Draws

ORIGINAL = "original"
EVOLUTION_ROWS = 400


@dataclass(frozen=True, eq=False)
class Bed:
    """What problems are planted in. The variant "original" has no recipe."""

    table: str
    variant: str
    copula: Copula
    recipe: Recipe | None

    @classmethod
    def evolve(cls, table: str, variant: str, copula: Copula, seed: int, **settings: Any) -> Self:
        """Evolve a recipe on rows that no problem has. `settings` are the transformers'."""
        from featforge.augment.variants import make_variant

        if variant in (ORIGINAL, "none"):
            return cls(table, ORIGINAL, copula, None)
        rows = copula.table(copula.draw(Draws(seed, "evolution"), EVOLUTION_ROWS))
        _, recipe = make_variant(
            variant,
            rows,
            pd.Series(0, index=rows.index),
            seed=derive_seed(seed, "recipe"),
            leftover="keep",
            train_rows=np.arange(EVOLUTION_ROWS),
            **settings,
        )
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
