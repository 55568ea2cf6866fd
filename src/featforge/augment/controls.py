"""Tables to set beside GPMVRFC's, with its groups but nothing evolved."""

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.augment.created import Created, LinearColumn, ShuffledColumn
from featforge.augment.grouping import Exclude, created_names, group_columns, source_values
from featforge.augment.groups import Group
from featforge.augment.hashing import uniform
from featforge.augment.parameters import check_parameters
from featforge.augment.recipe import Recipe
from featforge.augment.scaling import MinMax
from featforge.gp.settings import SearchSettings


def _linear(name: str, sources: tuple[str, ...], source: int, seed: int) -> Created:
    """A slope from 0.5 to 2, and an intercept from -1 to 1."""
    scale, shift = uniform(seed, np.zeros(1, dtype=np.uint64), 2)[0].tolist()
    slope, intercept = round(0.5 + 1.5 * scale, 3), round(2 * shift - 1, 3)
    return LinearColumn(name=name, sources=sources, source=source, slope=slope, intercept=intercept)


def _noise(name: str, sources: tuple[str, ...], source: int, seed: int) -> Created:
    return ShuffledColumn(name=name, sources=sources, source=source, seed=seed)


_MAKERS = {"linear": _linear, "noise": _noise}
CONTROLS = ("trimmed", *_MAKERS)


def fit_control(
    control: str,
    X: pd.DataFrame,
    *,
    seed: int,
    leftover: str,
    exclude: Exclude = None,
    group_size: int | None = None,
    n_trees: int = SearchSettings.n_trees,
) -> Recipe:
    """Return a control's recipe, as yet without checksums.

    `linear` and `noise` take a group's sources in turn, `n_trees` times. `trimmed` creates nothing
    and always drops the leftovers, since it would otherwise be the original.
    """
    check_parameters({"group_size": group_size, "n_trees": n_trees})
    if control == "trimmed":
        leftover, n_trees = "drop", 0
    sources, unused, dropped = group_columns(X, group_size, leftover, exclude)
    names = created_names(X.columns, control, len(sources), n_trees)
    groups = []
    for index, own in enumerate(sources):
        created = tuple(
            _MAKERS[control](name, own, turn % len(own), derive_seed(seed, control, index, turn))
            for turn, name in enumerate(names[index])
        )
        groups.append(Group(own, MinMax.fit(source_values(X, own)), created=created))
    settings = {"group_size": len(sources[0]), "leftover": leftover, "n_trees": int(n_trees)}
    return Recipe(control, int(seed), settings, tuple(X.columns), tuple(groups), unused, dropped)
