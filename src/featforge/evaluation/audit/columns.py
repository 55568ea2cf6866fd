"""How hard each created column is to recognise as redundant."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.augment.parameters import MIN_ROWS
from featforge.augment.recipe import Recipe
from featforge.data.roles import source_values
from featforge.data.sheet import list_names
from featforge.evaluation.audit.criteria import MEASURES
from featforge.information.ranks import centred_ranks, correlations, sibling_correlations

FOLDS, TREES = 5, 100
# The least rows in a leaf, of a forest on one source and of any other.
SINGLE_LEAF, GROUP_LEAF = 5, 1

# The R2 with which some columns predict another, given the least rows in a leaf.
Predictability = Callable[[np.ndarray, np.ndarray, int], float]


def audit(
    table: pd.DataFrame, recipe: Recipe, *, max_rows: int | None = 5000, random_state: int = 0
) -> pd.DataFrame:
    """Measure how visible, how redundant and how varied the created columns are.

    Each R2 is that of 100 extra trees, with every column replaced by its ranks, pooled over 5
    shuffled folds. It is near or below 0 where there is nothing to predict from.

    Parameters
    ----------
    table : DataFrame
        An augmented table, with the recipe's sources and created columns.
    recipe : Recipe
    max_rows : int or None, default=5000
        A group is measured on the rows that have all of its columns, or on a seeded sample of
        this many of them. None takes them all.
    random_state : int, default=0
        Seeds the sample, the folds and the forests.

    Returns
    -------
    DataFrame
        A row for each created `column`, with:

        - `group`: the name of its group's first source.
        - `visibility`: its largest absolute Pearson or Spearman correlation with one source.
        - `single_source_r2`: the best that one source predicts it.
        - `group_r2`: how well the group's sources together predict it.
        - `sibling_correlation`: its largest absolute Spearman correlation with another created
          column of the group.
        - `recovery`: the mean R2 with which the group's created columns predict each source.

        A constant column has correlations of 0, and no R2.

    Examples
    --------
    >>> from featforge import GPMVRFC, audit, load_dataset
    >>> X, y = load_dataset("iris")
    >>> gp = GPMVRFC(population_size=128, generations=20)
    >>> audit(gp.fit_transform(X), gp.recipe_).shape
    (20, 7)
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError("the audit finds columns by name, so the table must be a DataFrame")
    if max_rows is not None and max_rows < MIN_ROWS:
        raise InputError(f"max_rows must be {MIN_ROWS} or more, not {max_rows}")
    groups = [group for group in recipe.groups if group.created]
    needed = [name for g in groups for name in (*g.sources, *(c.name for c in g.created))]
    if absent := [name for name in needed if name not in table.columns]:
        raise InputError(f"the table lacks the recipe's columns {list_names(absent, 3)}")

    rows: list[tuple[object, ...]] = []
    for group in groups:
        names = [column.name for column in group.created]
        values = source_values(table, [*group.sources, *names])
        complete = np.flatnonzero(~np.isnan(values).any(axis=1))
        if len(complete) < MIN_ROWS:
            raise InputError(
                f"too few rows: {len(complete)} have every column of the group "
                f"{list_names(group.sources)}, and {MIN_ROWS} must"
            )
        sample = np.random.default_rng(derive_seed(random_state, "audit rows")).permutation(
            complete
        )
        sources, created = np.hsplit(values[np.sort(sample[:max_rows])], [len(group.sources)])
        measures = measure_group(sources, created, partial(pooled_r2, seed=random_state))
        rows += [(name, group.sources[0], *row) for name, row in zip(names, measures, strict=True)]
    frame = pd.DataFrame(rows, columns=["column", "group", *MEASURES])
    return frame.astype(dict.fromkeys(MEASURES, float))


def measure_group(sources: np.ndarray, created: np.ndarray, r2: Predictability) -> np.ndarray:
    """Return the MEASURES of one group, with a row for each created column."""
    X, Y = centred_ranks(sources), centred_ranks(created)
    recovered = [r2(Y, x, GROUP_LEAF) for x in X.T if x.any()]
    return np.column_stack(
        [
            np.maximum(correlations(created, sources), correlations(Y, X)).max(axis=1),
            [max(r2(x[:, None], y, SINGLE_LEAF) for x in X.T) for y in Y.T],
            [r2(X, y, GROUP_LEAF) for y in Y.T],
            sibling_correlations(Y),
            np.full(Y.shape[1], np.mean(recovered) if recovered else np.nan),
        ]
    )


def pooled_r2(X: np.ndarray, y: np.ndarray, leaf_size: int, seed: int) -> float:
    """Return the R2 of every row's prediction by the forest of the other folds."""
    from featforge.evaluation.audit.forest import extra_trees_predict

    if np.ptp(y) == 0:
        return np.nan
    folds = np.random.default_rng(derive_seed(seed, "audit folds")).permutation(len(y)) % FOLDS
    predicted = np.empty(len(y))
    for fold in range(FOLDS):
        own, forest = folds == fold, derive_seed(seed, "audit forest", fold)
        predicted[own] = extra_trees_predict(
            X, y, own, n_trees=TREES, leaf_size=leaf_size, seed=forest
        )
    return float(1 - np.mean((y - predicted) ** 2) / np.var(y))
