"""The variants of a dataset that an experiment compares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge.augment.controls import CONTROLS, fit_control
from featforge.augment.grouping import Exclude, dropped_columns, unusable_columns
from featforge.augment.recipe import Recipe, with_checksums
from featforge.augment.versions import VERSIONS


def original_table(X: pd.DataFrame, leftover: str, exclude: Exclude = ()) -> pd.DataFrame:
    """Return the `original` variant: `X`, less its constant columns if `leftover` is "drop"."""
    return X.drop(columns=list(dropped_columns(unusable_columns(X, exclude), leftover)))


def make_variant(
    variant: str,
    X: pd.DataFrame,
    y: pd.Series,
    *,
    seed: int,
    leftover: str,
    exclude: Exclude = (),
    train_rows: Sequence[int] | np.ndarray,
    fit_rows: str = "all",
    n_jobs: int | None = 1,
    **gp_params: Any,
) -> tuple[pd.DataFrame, Recipe]:
    """Make one variant of a table.

    Parameters
    ----------
    variant : {"gpmvrfc", "gprfc", "stealth", "adversarial", "trimmed", "linear", "noise"}
        "stealth" and "adversarial" are GPMVRFC with that objective, whichever one is passed.
    X, y : DataFrame and Series
    seed : int
    leftover, exclude, n_jobs
        As for `GPMVRFC`.
    train_rows : array of int
        The positions of the training rows. No other row's label is ever passed on.
    fit_rows : {"all", "train"}, default="all"
        The rows to fit on. The paper fits on all of them, without labels. The adversarial
        objective always gets the training rows alone.
    **gp_params
        Parameters of `GPMVRFC`. GPRFC ignores `group_size`; a control reads only that and
        `n_trees`, so as to be as wide as GPMVRFC's table.

    Returns
    -------
    table : DataFrame
        Every row of `X`, without the target.
    recipe : Recipe
        Its checksums are those of `table`.
    """
    if variant not in VERSIONS:
        raise InputError(f"no variant is called {variant!r}; choose from {', '.join(VERSIONS)}")
    if fit_rows not in ("all", "train"):
        raise InputError(f"fit_rows must be 'all' or 'train', not {fit_rows!r}")
    if variant in ("stealth", "adversarial"):
        gp_params["objective"] = variant
    supervised = variant not in CONTROLS and gp_params.get("objective") == "adversarial"
    seen, labels = X, None
    if fit_rows == "train" or supervised:
        seen, labels = X.iloc[train_rows], np.asarray(y)[train_rows]

    if variant in CONTROLS:
        shape = {key: gp_params[key] for key in ("group_size", "n_trees") if key in gp_params}
        recipe = fit_control(variant, seen, seed=seed, leftover=leftover, exclude=exclude, **shape)
    else:
        # The controls do without scikit-learn and Numba, which take longer to import than to run.
        from featforge.augment.estimators import GPMVRFC, GPRFC

        if variant == "gprfc":
            gp_params.pop("group_size", None)
        method = GPRFC if variant == "gprfc" else GPMVRFC
        gp = method(
            leftover=leftover, exclude=exclude, n_jobs=n_jobs, random_state=seed, **gp_params
        )
        recipe = gp.fit(seen, labels).recipe_
    recipe = with_checksums(recipe, X)
    return recipe.apply(X), recipe
