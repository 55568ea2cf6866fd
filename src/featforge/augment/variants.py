"""The variants of a dataset that an experiment compares."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge.augment.catalogue import VARIANTS, reads_labels
from featforge.augment.parameters import defaults
from featforge.augment.recipe import Recipe, with_checksums
from featforge.augment.sources import dropped_columns, text_names
from featforge.data.roles import Columns, non_sources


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
    # A transformer also gets the names that are no setting, to use or refuse.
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
