"""The variants of a dataset that an experiment compares."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.augment.catalogue import Variant, find_variant, reads_labels, refuse_unknown
from featforge.augment.evolving import evolve_recipe
from featforge.augment.parameters import check_parameters, defaults
from featforge.augment.recipe import Recipe, with_checksums
from featforge.augment.recipe.groups import (
    Created,
    Group,
    LinearColumn,
    MinMax,
    ShuffledColumn,
    uniform,
)
from featforge.augment.sources import created_names, dropped_columns, group_columns, named
from featforge.data.roles import Columns, non_sources, source_values
from featforge.data.sheet import check_names


def original_table(X: pd.DataFrame, leftover: str, exclude: Columns = ()) -> pd.DataFrame:
    """Return the `original` variant: `X`, less its constant columns if `leftover` is "drop"."""
    return X.drop(columns=list(dropped_columns(non_sources(X, exclude), leftover)))


def make_variant(
    variant: str,
    X: pd.DataFrame,
    y: pd.Series | None = None,
    *,
    seed: int,
    leftover: str = "keep",
    exclude: Columns = (),
    train_rows: Sequence[int] | np.ndarray | None = None,
    fit_rows: str = "all",
    n_jobs: int | None = 1,
    verbose: bool = False,
    **settings: Any,
) -> tuple[pd.DataFrame, Recipe]:
    """Return one of the `VARIANTS` of a table, with every row and no target, and its recipe.

    The recipe is fitted on all rows without labels, as the paper does. If `fit_rows` is "train", or
    the objective reads labels, it gets the positions `train_rows` alone: no other row's label is
    ever passed on. The other keywords are those of `GPMVRFC`, of which a variant takes its own.
    """
    declared, X = find_variant(variant), named(X).rename(columns=str)
    check_names(list(X.columns))
    refuse_unknown(settings)
    if fit_rows not in ("all", "train"):
        raise InputError(f"fit_rows must be 'all' or 'train', not {fit_rows!r}")
    given = defaults(declared.method) | settings
    own = {name: value for name, value in given.items() if name in declared.settings}
    own |= {"objective": declared.objective} if declared.objective else {}
    own |= {"leftover": leftover, "exclude": exclude, "n_jobs": n_jobs, "verbose": verbose}
    seen, labels = X, None
    if train_rows is not None and (fit_rows == "train" or reads_labels(own.get("objective"))):
        seen, labels = X.iloc[train_rows], np.asarray(y)[train_rows]
    if declared.evolves:
        recipe = evolve_recipe(declared.method, seen, labels, own | {"random_state": seed})
    else:
        recipe = _control(declared, seen, seed, own)
    recipe = with_checksums(recipe, X)
    return recipe.apply(X), recipe


# --- The controls: tables with GPMVRFC's groups, but nothing evolved ---


def linear(name: str, sources: tuple[str, ...], source: int, seed: int) -> Created:
    """Copy a source with a slope from 0.5 to 2, and an intercept from -1 to 1."""
    scale, shift = uniform(seed, np.zeros(1, dtype=np.uint64), 2)[0].tolist()
    slope, intercept = round(0.5 + 1.5 * scale, 3), round(2 * shift - 1, 3)
    return LinearColumn(name=name, sources=sources, source=source, slope=slope, intercept=intercept)


def noise(name: str, sources: tuple[str, ...], source: int, seed: int) -> Created:
    """Copy a source with its rows shuffled."""
    return ShuffledColumn(name=name, sources=sources, source=source, seed=seed)


def _control(variant: Variant, X: pd.DataFrame, seed: int, parameters: dict[str, Any]) -> Recipe:
    """Make a column from each of a group's sources in turn, `n_trees` times."""
    check_parameters(parameters)
    n_trees, leftover, most = (parameters[key] for key in ("n_trees", "leftover", "max_groups"))
    if not variant.creates:  # With its leftovers it would be the original.
        n_trees, leftover = 0, "drop"
    sources, unused, dropped = group_columns(
        X, parameters["group_size"], leftover, parameters["exclude"], most, seed
    )
    names = created_names(X.columns, variant.name, len(sources), n_trees)
    groups = []
    for index, own in enumerate(sources):
        created = tuple(
            resolve_name(variant.copy)(
                name, own, turn % len(own), derive_seed(seed, variant.name, index, turn)
            )
            for turn, name in enumerate(names[index])
        )
        groups.append(Group(own, MinMax.fit(source_values(X, own)), created=created))
    settings = {"group_size": len(sources[0]), "leftover": leftover, "n_trees": int(n_trees)}
    settings |= {"max_groups": int(most)} if most else {}
    columns = tuple(X.columns)
    return Recipe(variant.name, int(seed), settings, columns, tuple(groups), unused, dropped)
