import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.preprocessing import MinMaxScaler

from featforge import InputError, load_dataset
from featforge.data.targets import infer_task
from featforge.problems.splits.protocol import inner_folds, prepare, split_rows

LABELS = np.arange(10) % 2
SPLIT = (np.arange(7), np.arange(7, 10))


@pytest.mark.parametrize(("dataset", "n_train"), [("wine", 124), ("vehicle", 592)])
def test_the_split_is_stratified_and_follows_the_seed(dataset, n_train):
    _, y = load_dataset(dataset)
    train, test = split_rows(y, 3)
    assert len(train) == n_train
    assert sorted([*train, *test]) == list(range(len(y)))
    assert (abs(y.iloc[test].value_counts() - 0.3 * y.value_counts()) < 1).all()
    assert (split_rows(y, 3)[1] == test).all()
    assert (split_rows(y, 4)[1] != test).any()


def test_a_class_of_one_row_is_trained_on():
    y = np.array([0] * 7 + [1] * 7 + [2, 3, 4])
    assert all(set(y[split_rows(y, seed)[0]]) == set(y) for seed in range(20))


def test_inner_folds_partition_the_rows_and_share_out_each_class():
    y = np.array([0] * 23 + [1] * 11 + [2] * 2)
    folds = inner_folds(y, 0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(36))
    assert all(sorted([*train, *test]) == list(range(36)) for train, test in folds)
    counts = np.array([np.bincount(y[test], minlength=3) for _, test in folds])
    assert (np.ptp(counts, axis=0) <= 1).all()


def test_scaling_is_fitted_on_the_training_rows():
    X, y = load_dataset("wine")
    train, test = split = split_rows(y, 0)
    expected = MinMaxScaler().fit(X.iloc[train]).transform(X.iloc[test])
    assert prepare(X, y, split).X_test == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 1, 1, 2, 8, None, 4, None, 80, 80], [0, 1, 1, 2, 8, 1.5, 4, 1.5, 80, 80]),
        ([*"bbab", None, *"ba", "ab", "a", None], [4, 4, 0, 4, 8, 4, 0, 4, 0, 8]),
        ([1, None, 1, 1, None, 1, 1, None, 1, 1], [8, 0, 8, 8, 0, 8, 8, 0, 8, 8]),
        (
            pd.Categorical([*"lmhhhlmxlm"], categories=[*"lxmh"]),
            [0, 4, 8, 8, 8, 0, 4, 8, 0, 4],
        ),
        ([True, False] * 5, [8, 0] * 5),
        (
            pd.to_datetime([f"2020-01-0{d}" for d in "123456979"] + [None]),
            [0, 1, 2, 3, 4, 5, 8, 6, 8, 3],
        ),
        ([5] * 7 + [1, 2, 3], [0] * 10),
        ([None] * 7 + [1.0, 2.0, 3.0], [0] * 10),
        ([None] * 7 + [*"abc"], [0] * 10),
    ],
    ids=[
        "median",
        "text",
        "ticks",
        "declared",
        "boolean",
        "date",
        "constant",
        "no numbers",
        "no text",
    ],
)
def test_encoding_and_filling_use_the_training_rows(values, expected):
    data = prepare(pd.DataFrame({"column": values}), LABELS, SPLIT)
    assert [*data.X_train[:, 0] * 8, *data.X_test[:, 0] * 8] == expected


def test_a_class_seen_only_in_test_rows_does_not_renumber_the_others():
    data = prepare(pd.DataFrame({"x": range(10)}), [*"cbcbcbcabc"], SPLIT)
    assert data.y_train.tolist() == [1, 0, 1, 0, 1, 0, 1]
    assert data.y_test.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a"] * 20, "one class"),
        ([0, 1] * 4, "10 rows"),
        ([0, 1, np.nan] * 5, "missing in 5 rows, first in data row 3"),
        (np.linspace(0, 1, 30), "30 different values"),
    ],
)
def test_targets_that_cannot_be_evaluated(y, cause):
    with pytest.raises(InputError, match=cause):
        split_rows(y, 0)


def test_an_infinity_is_located():
    with pytest.raises(InputError, match="'x' has an infinity in data row 10"):
        prepare(pd.DataFrame({"x": [*range(9), np.inf]}), LABELS, SPLIT)


@pytest.mark.parametrize("scale", [1.0, 2.0**1023], ids=["plain", "near the largest float"])
def test_a_column_is_scaled_alike_at_any_magnitude(scale):
    values = np.array([-1.5, 1.5, 1.25, 1.25, 1.5, np.nan, 0, 0.75, np.nan, -1.5]) * scale
    data = prepare(pd.DataFrame({"x": values}), LABELS, SPLIT)
    assert [*data.X_train[:, 0] * 12, *data.X_test[:, 0] * 12] == pytest.approx(
        [0, 12, 11, 11, 12, 11, 6, 9, 11, 0]
    )


def test_a_far_test_row_fits_the_single_precision_of_trees():
    data = prepare(pd.DataFrame({"x": [0, 1e-300] * 4 + [1e308, -1e308]}), LABELS, SPLIT)
    assert np.isfinite(data.X_test.astype(np.float32)).all()
    assert data.X_test[1] > 1 and data.X_test[2] < 0


def test_a_regression_split_reads_no_value_and_keeps_the_units():
    X, y = load_dataset("concrete")
    train, test = split = split_rows(y, 3, "regression")
    assert (len(train), len(test)) == (721, 309)
    assert (split_rows(y[::-1] ** 2, 3, "regression")[1] == test).all()
    assert (split_rows(y, 4, "regression")[1] != test).any()
    data = prepare(X, y, split, "regression")
    assert data.y_test.tolist() == y.iloc[test].tolist()
    held_out = [rows for _, rows in inner_folds(data.y_train, 3, task="regression")]
    assert sorted(np.concatenate(held_out)) == list(range(721))
    assert sorted(map(len, held_out)) == [144] * 4 + [145]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([*range(11), "<0.5"], "data row 12 has '<0.5'"),
        ([*range(11), np.inf], "data row 12 has 'inf'"),
        ([2.5] * 12, "one class or value only"),
        ([*range(11), None], "missing in 1 rows"),
        (np.ones((12, 2)), "one column"),
    ],
)
def test_regression_targets_that_cannot_be_evaluated(y, cause):
    with pytest.raises(InputError, match=cause):
        split_rows(y, 0, "regression")


@pytest.mark.parametrize(
    "y",
    [
        load_diabetes().target.astype(int),
        np.repeat(np.arange(12) / 10, 20),
        np.repeat(np.arange(300), 5),
        [*range(10), *[50] * 90],
    ],
    ids=["diabetes", "tenths", "years", "counts"],
)
def test_a_plainly_continuous_target_holds_amounts(y):
    assert infer_task(y) == "regression"
    assert len(split_rows(y, 0, "classification")[0]) > 0.69 * len(y)


@pytest.mark.parametrize(
    "y",
    [
        np.repeat(np.arange(40), 10),
        np.repeat(np.arange(1, 11) / 2, 5),
        [*range(5), *np.repeat(np.arange(5, 24), 10)],
        pd.Categorical(np.repeat(np.arange(12) / 10, 20)),
        [True, False] * 10,
    ],
    ids=["faces", "half stars", "rare classes", "declared", "booleans"],
)
def test_numbered_classes_are_classes(y):
    assert infer_task(y) == "classification"
