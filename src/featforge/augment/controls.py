"""Tables to set beside GPMVRFC's, with its groups but nothing evolved."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.augment.catalogue import Variant
from featforge.augment.parameters import METHODS, check_parameters
from featforge.augment.recipe import Recipe
from featforge.augment.recipe.created import Created, LinearColumn, ShuffledColumn
from featforge.augment.recipe.group import Group
from featforge.augment.recipe.hashing import uniform
from featforge.augment.recipe.scaling import MinMax
from featforge.augment.sources import created_names, group_columns
from featforge.data.roles import Columns, source_values


def _linear(name: str, sources: tuple[str, ...], source: int, seed: int) -> Created:
    """A slope from 0.5 to 2, and an intercept from -1 to 1."""
    scale, shift = uniform(seed, np.zeros(1, dtype=np.uint64), 2)[0].tolist()
    slope, intercept = round(0.5 + 1.5 * scale, 3), round(2 * shift - 1, 3)
    return LinearColumn(name=name, sources=sources, source=source, slope=slope, intercept=intercept)


def _noise(name: str, sources: tuple[str, ...], source: int, seed: int) -> Created:
    return ShuffledColumn(name=name, sources=sources, source=source, seed=seed)


def _copies(
    make: Callable[..., Created],
    variant: Variant,
    X: pd.DataFrame,
    labels: np.ndarray | None,
    *,
    seed: int,
    leftover: str,
    exclude: Columns,
    n_jobs: int | None,
    group_size: int | None = None,
    max_groups: int | None = None,
    n_trees: int = METHODS["gpmvrfc"].n_trees,
) -> Recipe:
    """Make a column from each of a group's sources in turn, `n_trees` times."""
    check_parameters({"group_size": group_size, "max_groups": max_groups, "n_trees": n_trees})
    n_trees = int(n_trees) if variant.creates else 0
    sources, unused, dropped = group_columns(X, group_size, leftover, exclude, max_groups, seed)
    names = created_names(X.columns, variant.name, len(sources), n_trees)
    groups = []
    for index, own in enumerate(sources):
        created = tuple(
            make(name, own, turn % len(own), derive_seed(seed, variant.name, index, turn))
            for turn, name in enumerate(names[index])
        )
        groups.append(Group(own, MinMax.fit(source_values(X, own)), created=created))
    settings = {"group_size": len(sources[0]), "leftover": leftover, "n_trees": n_trees}
    settings |= {"max_groups": int(max_groups)} if max_groups else {}
    columns = tuple(X.columns)
    return Recipe(variant.name, int(seed), settings, columns, tuple(groups), unused, dropped)


linear = partial(_copies, _linear)
noise = partial(_copies, _noise)


def trimmed(variant: Variant, X: pd.DataFrame, labels: np.ndarray | None, **given: Any) -> Recipe:
    """Create nothing, and always drop the leftovers, since it would otherwise be the original."""
    given["leftover"] = "drop"
    return linear(variant, X, labels, **given)
