"""The audit on columns with known answers, and its forest against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor
from twins.forests import sklearn_r2

from featforge import InputError, audit, load_dataset
from featforge.augment.variants import make_variant
from featforge.evaluation.audit import MEASURES, caught, extra_trees_predict, is_stealthy, pooled_r2
from featforge.information.ranks import centred_ranks

N = 500
RNG = np.random.default_rng(0)
A, B, NOISE = RNG.uniform(-1, 1, (3, N))


def table_of(**columns):
    """Return a table with the sources A and B and these created columns, and a recipe for it."""
    X = pd.DataFrame({"a": A, "b": B})
    table, recipe = make_variant(
        "linear", X, None, seed=0, leftover="keep", train_rows=[], n_trees=len(columns)
    )
    table.iloc[:, 2:] = np.column_stack(list(columns.values()))
    return table, recipe


def audit_of(**columns):
    return audit(*table_of(**columns)).set_axis(list(columns))


@pytest.fixture(scope="module")
def known():
    return audit_of(copy=3 - 2 * A, square=A**2, product=A * B, noise=NOISE)


def test_a_linear_copy_is_plain_to_see(known):
    copy = known.loc["copy"]
    assert copy["visibility"] == pytest.approx(1)
    assert min(copy["single_source_r2"], copy["group_r2"]) > 0.99


def test_a_square_is_uncorrelated_but_one_source_predicts_it(known):
    square = known.loc["square"]
    assert square["visibility"] < 0.15
    assert min(square["single_source_r2"], square["group_r2"]) > 0.98


def test_a_product_needs_both_sources(known):
    product = known.loc["product"]
    assert max(product["visibility"], product["single_source_r2"]) < 0.15
    assert product["group_r2"] > 0.97


def test_nothing_predicts_noise(known):
    assert (known.loc["noise", ["visibility", "single_source_r2", "group_r2"]] < 0.1).all()


def test_only_the_product_is_stealthy_and_only_the_copy_is_caught(known):
    assert is_stealthy(known).tolist() == [False, False, True, False]
    assert caught(known) == {0.3: 1, 0.5: 1, 0.7: 1, 0.9: 1}
    assert list(known) == ["column", "group", *MEASURES]


def test_correlations_are_scipys():
    made = np.column_stack([np.round(A + B), np.exp(9 * A * B), np.where(A > 0.95, 99, NOISE)])
    found = audit_of(**dict(zip("xyz", made.T, strict=True)))
    for i, y in enumerate(made.T):
        seen = [abs(r(x, y)[0]) for x in (A, B) for r in (stats.pearsonr, stats.spearmanr)]
        siblings = [abs(stats.spearmanr(other, y)[0]) for other in np.delete(made.T, i, axis=0)]
        assert found["visibility"].iloc[i] == pytest.approx(max(seen), abs=1e-12)
        assert found["sibling_correlation"].iloc[i] == pytest.approx(max(siblings), abs=1e-12)
    # Its spikes would give the last column an R2 near 1 if its values were used.
    assert found.loc["z", "group_r2"] < 0.15


def test_disguises_of_one_number_recover_nothing():
    same = audit_of(p=A * B, q=np.sin(9 * A * B), r=(A * B) ** 2)
    assert same["recovery"].max() < 0.1
    assert not is_stealthy(same).any()
    assert audit_of(p=A + B, q=A - B)["recovery"].min() > 0.98


def test_units_change_nothing_and_a_constant_has_no_r2(known):
    huge = audit_of(copy=-1e200 * A, square=1e-200 * A**2, product=A * B, noise=NOISE)
    pd.testing.assert_frame_equal(huge, known)
    flat = audit_of(flat=0 * A, other=B).loc["flat"]
    assert flat["visibility"] == flat["sibling_correlation"] == 0
    assert np.isnan(flat["group_r2"])


def test_incomplete_rows_are_left_out_and_a_long_table_is_sampled():
    table, recipe = table_of(p=A * B, q=A + B)
    holed = table.copy()
    holed.iloc[100:, 0] = np.nan
    pd.testing.assert_frame_equal(audit(holed, recipe), audit(table[:100], recipe))
    sampled = [audit(table, recipe, max_rows=50, random_state=seed) for seed in (1, 1, 2)]
    assert sampled[0].equals(sampled[1])
    assert sampled[0]["visibility"][0] != sampled[2]["visibility"][0]


def test_bad_input_is_named():
    table, recipe = table_of(p=A * B, q=A + B)
    with pytest.raises(InputError, match="lacks the recipe's columns 'linear_1_2'"):
        audit(table.iloc[:, :3], recipe)
    with pytest.raises(InputError, match="too few rows: 9"):
        audit(table[:9], recipe)
    with pytest.raises(InputError, match="DataFrame"):
        audit(table.to_numpy(), recipe)


def test_a_variant_without_created_columns_has_an_empty_audit():
    X, y = load_dataset("iris")
    found = audit(*make_variant("trimmed", X, y, seed=0, leftover="drop", train_rows=[]))
    assert found.shape == (0, 7)


@pytest.mark.parametrize(
    ("name", "columns", "leaf_size"),
    [
        ("wine", [0], 5),
        ("wine", [0, 1, 2], 1),
        ("dermatology", range(1, 7), 1),
        ("wdbc", [0, 1], 5),
    ],
)
def test_the_forest_predicts_what_scikit_learns_does(name, columns, leaf_size):
    ranks = centred_ranks(load_dataset(name)[0].to_numpy(float)[:150])
    X, y, is_test = ranks[:, columns], ranks[:, 8], np.arange(150) % 3 == 0
    theirs = ExtraTreesRegressor(400, min_samples_leaf=leaf_size, random_state=0)
    trees = np.array([tree.predict(X[is_test]) for tree in theirs.fit(X[~is_test], y[~is_test])])
    ours = extra_trees_predict(X, y, is_test, n_trees=8000, leaf_size=leaf_size, seed=0)
    # Both are means of draws from one distribution, if the algorithms are the same.
    errors = np.sqrt(trees.var(axis=0) * (1 / 400 + 1 / 8000))
    assert (np.abs(ours - trees.mean(axis=0)) <= 4 * errors + 0.1).all()


def test_the_pooled_r2_is_scikit_learns():
    X, y = centred_ranks(np.column_stack([A, B])), centred_ranks((A * B + NOISE / 3)[:, None])[:, 0]
    assert pooled_r2(X, y, 1, seed=0) == pytest.approx(sklearn_r2(X, y, 1), abs=0.04)
