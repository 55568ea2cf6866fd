"""A population with a recipe: all that is evolved, and that its problems share."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.augment.recipe import Recipe
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.population import Population

ORIGINAL = "original"
EVOLUTION_ROWS = 400


@dataclass(frozen=True, eq=False)
class Bed:
    """What problems are planted in. The variant "original" has no recipe."""

    table: str
    variant: str
    population: Population
    recipe: Recipe | None

    @classmethod
    def evolve(
        cls, table: str, variant: str, population: Population, seed: int, **settings: Any
    ) -> Self:
        """Evolve a recipe on rows that no problem has. `settings` are the transformers'."""
        from featforge.augment.variants import make_variant

        if variant in (ORIGINAL, "none"):
            return cls(table, ORIGINAL, population, None)
        rows = population.table(population.draw(Draws(seed, "evolution"), EVOLUTION_ROWS))
        _, recipe = make_variant(
            variant,
            rows,
            pd.Series(0, index=rows.index),
            seed=derive_seed(seed, "recipe"),
            leftover="keep",
            train_rows=np.arange(EVOLUTION_ROWS),
            **settings,
        )
        return cls(table, variant, population, recipe)

    @property
    def n_sources(self) -> int:
        """The sources come first among the columns."""
        return len(self.population.columns)

    @property
    def n_columns(self) -> int:
        """Sources and created columns."""
        return self.n_sources + (len(self.recipe.created) if self.recipe else 0)

    def augment(self, scores: np.ndarray) -> np.ndarray:
        """Return the sources' normal scores, and then the columns created from those rows."""
        if self.recipe is None:
            return scores
        table = self.recipe.apply(self.population.table(scores))
        return np.hstack([scores, table[[c.name for c in self.recipe.created]].to_numpy(float)])
