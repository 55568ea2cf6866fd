import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler

from featforge import InputError, load_dataset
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
        ([*"cabb", None, *"ba", "ab", "c", None], [8, 0, 4, 4, 4, 4, 0, 4, 8, 4]),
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
    ids=["median", "text", "declared", "boolean", "date", "constant", "no numbers", "no text"],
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
