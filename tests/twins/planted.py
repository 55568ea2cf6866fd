"""Small planted problems, and what can be worked out about them without the scoring learner."""

from functools import cache

import numpy as np
from scipy.stats import kurtosis, rankdata, skew
from sklearn.metrics import roc_auc_score

from featforge import load_dataset, problems
from featforge.problems.planting.draws import Draws


@cache
def small(n=6, **options):
    """Problems on 8 of Wine's columns, whose plain copies take no evolving."""
    X = load_dataset("wine")[0].iloc[:, :8]
    return problems.planted(X, n, **{"variants": "linear", "n_trees": 2} | options)


def sources(problem):
    """The positions of the sources that aren't null."""
    return np.setdiff1d(np.arange(problem.X.shape[1]), [*problem.nulls, *problem.created])


def closed_form(problem, columns):
    """Var(E[f | S]) / Var(f), for a linear signal and S among the sources."""
    correlation = problem.model.copula.factor @ problem.model.copula.factor.T
    weights = np.zeros(len(correlation))
    weights[problem.generator.parents] = Draws(problem.stream, "signs").signs(problem.k)
    own = problem.origins[columns]
    shared = (correlation @ weights)[own]
    explained = shared @ np.linalg.solve(correlation[np.ix_(own, own)], shared)
    return explained / (weights @ correlation @ weights)


def unmasked(problem):
    """Rows of the problem's model as they are before the mask, and which columns are created."""
    model = problem.model
    table = model.copula.table(model.copula.draw(Draws(problem.stream, "unmasked"), 400))
    return model.recipe.apply(table).to_numpy(), np.arange(model.n_columns) >= model.n_sources


def _in_order(column):
    return np.corrcoef(column, np.arange(len(column)))[0, 1]


# What one column might give away, from its values and its place.
CHEATS = {
    "decimals": lambda column, place: np.mean(np.isclose(column, column.round(5), 0, 1e-12)),
    "spacing": lambda column, place: round(np.diff(np.unique(column)).min() / np.ptp(column), 12),
    "ties": lambda column, place: len(np.unique(column)),
    "shape": lambda column, place: round(abs(skew(column)) + abs(kurtosis(column)), 9),
    "position": lambda column, place: place,
    # A mask that broke ties by row would leave runs of equal values rising down the column.
    "row order": lambda column, place: _in_order(column),
    "neighbouring ranks": lambda column, place: np.mean(np.diff(np.argsort(column)) > 0),
}


def leak(cheat, tables):
    """The AUC with which a cheat tells marked columns from the rest, over (X, marked) pairs."""
    values = [
        rankdata([CHEATS[cheat](column, place) for place, column in enumerate(X.T)])
        / (X.shape[1] + 1)
        for X, _ in tables
    ]
    return roc_auc_score(np.concatenate([marked for _, marked in tables]), np.concatenate(values))
