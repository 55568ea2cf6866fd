"""A copula imitates its table, whatever state the table is in."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from featforge import InputError, load_dataset, problems
from featforge.problems.planting.draws import GRID, Draws
from featforge.problems.planting.model import Copula

WINE = load_dataset("wine")[0]


def test_rows_have_the_tables_shrunk_correlations_and_its_shapes():
    copula = Copula.fit(WINE, 0)
    scores = copula.draw(Draws(0, "test"), 20_000)
    real = np.corrcoef(stats.norm.ppf((WINE.rank() - 0.5) / len(WINE)).T)
    assert np.abs(np.corrcoef(scores.T) - (0.8 * real + 0.2 * np.eye(13))).max() < 0.03
    levels = np.linspace(0.05, 0.95, 19)
    drawn = copula.table(scores).quantile(levels).to_numpy()
    for ours, theirs in zip(drawn.T, WINE.quantile(levels).to_numpy().T, strict=True):
        assert np.corrcoef(ours, theirs)[0, 1] > 0.995


def test_a_column_that_is_mostly_one_value_still_rises():
    copula = Copula.fit(load_dataset("spambase")[0], 0)
    assert len(copula.columns) == 20
    assert (np.diff(copula.quantiles, axis=0) > 0).all()
    assert copula.columns != Copula.fit(load_dataset("spambase")[0], 1).columns


def test_normal_draws_are_normal_and_far_from_a_rounding_edge():
    assert stats.kstest(Draws(0, "test").normal(20_000), "norm").pvalue > 0.01
    for size in (2**16, 12_288):
        unrounded = stats.norm.ppf((np.arange(size) + 0.5) / size) * GRID
        assert np.abs(unrounded % 1 - 0.5).min() > 1e-8


def test_an_untidy_table_is_planted():
    X = WINE.iloc[:, :6].copy()
    X.iloc[::3, 1] = np.nan
    X.iloc[0, 2], X.iloc[1, 3], X.iloc[2, 3] = np.inf, 1.7e308, -1.7e308
    X = X.assign(twice=2 * X.iloc[:, 0], text="a", flag=[0, 1] * 89, day=pd.Timestamp(0))
    X["Unnamed: 0"] = range(178)
    problem = problems.planted(X, n=1, variants="linear")[0]
    assert problem.model.copula.columns == (*WINE.columns[:6], "twice")
    assert np.isfinite(problem.X).all()


def test_too_few_columns_are_refused_with_the_cause():
    X = WINE.iloc[:, :5].assign(text="a", flag=[0, 1] * 89, one=1)
    with pytest.raises(InputError, match="has 5: of its 8 columns, 1 are not numeric and 2 have"):
        problems.planted(X)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 0}, "n must be"),
        ({"task": "clustering"}, "no task"),
        ({"variants": ["adversarial"]}, "no variant 'adversarial'"),
        ({"shapes": []}, "give a shape"),
        ({"random_state": None}, "random_state must be"),
        ({"generatoins": 3}, "generatoins"),
        ({"generations": 0}, "generations must be"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(InputError, match=cause):
        problems.planted(WINE, **options)


def test_notes_say_what_is_left_out():
    text, gaps = problems.planted(load_dataset("crx")[0], 1, variants=())[0].notes
    assert "9 columns of text or categories: 'A1', 'A4'," in text
    assert "no missing values" in gaps
    assert Copula.fit(WINE, 0).notes == ()
    few, spare = Copula.fit(WINE.assign(flag=[0, 1] * 89), 0, max_columns=10).notes
    assert "1 column with fewer than 10 distinct values: 'flag'" in few
    assert "3 columns that a seeded choice of 10 passed over" in spare


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_any_data_frame_keeps_its_names_and_loses_its_row_labels(kind):
    copula = Copula.fit(kind({"rownames": list(range(178)), **WINE.to_dict("list")}), 0)
    assert copula.columns == tuple(WINE)
    assert copula.notes == ("Planted problems leave out 1 column of row labels: 'rownames'.",)
