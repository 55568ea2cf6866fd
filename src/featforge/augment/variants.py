"""The variants of a dataset that an experiment compares."""

from collections.abc import Callable, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.augment.catalogue import VARIANTS, Variant, reads_labels
from featforge.augment.parameters import METHODS, check_parameters, defaults
from featforge.augment.recipe import Recipe, with_checksums
from featforge.augment.recipe.groups import (
    Created,
    Group,
    LinearColumn,
    MinMax,
    ShuffledColumn,
    uniform,
)
from featforge.augment.sources import created_names, dropped_columns, group_columns, text_names
from featforge.data.roles import Columns, non_sources, source_values


def original_table(X: pd.DataFrame, leftover: str, exclude: Columns = ()) -> pd.DataFrame:
    """Return the `original` variant: `X`, less its constant columns if `leftover` is "drop"."""
    return X.drop(columns=list(dropped_columns(non_sources(X, exclude), leftover)))


def make_variant(
    variant: str,
    X: pd.DataFrame,
    y: pd.Series,
    *,
    seed: int,
    leftover: str,
    exclude: Columns = (),
    train_rows: Sequence[int] | np.ndarray,
    fit_rows: str = "all",
    n_jobs: int | None = 1,
    **gp_params: Any,
) -> tuple[pd.DataFrame, Recipe]:
    """Make one variant of a table.

    Parameters
    ----------
    variant : str
        A key of `VARIANTS`. One that has an objective of its own ignores any that is passed.
    X, y : DataFrame and Series
    seed : int
    leftover, exclude, n_jobs
        As for `GPMVRFC`.
    train_rows : array of int
        The positions of the training rows. No other row's label is ever passed on.
    fit_rows : {"all", "train"}, default="all"
        The rows to fit on. The paper fits on all of them, without labels. An objective
        that reads labels always gets the training rows alone.
    **gp_params
        Parameters of `GPMVRFC`. GPRFC ignores `group_size`; a control reads only that,
        `max_groups` and `n_trees`, so as to be as wide as GPMVRFC's table.

    Returns
    -------
    table : DataFrame
        Every row of `X`, without the target.
    recipe : Recipe
        Its checksums are those of `table`.
    """
    if variant not in VARIANTS:
        raise InputError(f"no variant is called {variant!r}; choose from {', '.join(VARIANTS)}")
    if fit_rows not in ("all", "train"):
        raise InputError(f"fit_rows must be 'all' or 'train', not {fit_rows!r}")
    declared, X = VARIANTS[variant], X.set_axis(text_names(X), axis=1)
    # Settings that this variant doesn't read are dropped. An unknown name goes on to the
    # search, which takes it (`verbose`) or refuses it.
    known = defaults(declared.method) if declared.evolves else gp_params
    settings = {k: v for k, v in gp_params.items() if k in declared.settings or k not in known}
    if declared.objective:
        settings["objective"] = declared.objective
    seen, labels = X, None
    if fit_rows == "train" or reads_labels(settings.get("objective")):
        seen, labels = X.iloc[train_rows], np.asarray(y)[train_rows]
    recipe = resolve_name(declared.make)(
        declared,
        seen,
        labels,
        seed=seed,
        leftover=leftover,
        exclude=exclude,
        n_jobs=n_jobs,
        **settings,
    )
    recipe = with_checksums(recipe, X)
    return recipe.apply(X), recipe


# --- The controls: tables with GPMVRFC's groups, but nothing evolved ---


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
