import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from featforge import load_dataset
from featforge.information.discrete import (
    DiscreteTable,
    entropy,
    equal_frequency_bins,
    mdl_bins,
    mdl_information_gain,
)

WEKA = json.loads((Path(__file__).parents[1] / "oracles/weka_information_gain.json").read_text())


@pytest.mark.parametrize("dataset", WEKA["gain"])
def test_information_gain_is_wekas(dataset):
    X, y = load_dataset(dataset)
    gains = mdl_information_gain(X.to_numpy(float), np.unique(y, return_inverse=True)[1])
    assert gains == pytest.approx(WEKA["gain"][dataset], abs=1e-6)


def test_entropy_and_gain_agree_with_other_libraries():
    random = np.random.default_rng(0)
    counts = random.integers(9, size=(6, 4))
    assert entropy(counts) == pytest.approx(stats.entropy(counts, base=2, axis=1))
    codes, labels = random.integers(7, size=(80, 5)), random.integers(3, size=80)
    nats = [mutual_info_score(column, labels) for column in codes.T]
    assert DiscreteTable(codes).information(labels) == pytest.approx(nats / np.log(2))


def test_mdl_cuts_between_classes_and_nowhere_else():
    labels = np.repeat([0, 1, 2], 20)
    assert (mdl_bins(np.arange(60.0), labels) == labels).all()
    assert not mdl_bins(np.arange(60.0), np.arange(60) % 2).any()
    assert not mdl_bins(np.zeros(60), labels).any()


def test_bins_are_equally_full():
    values = np.random.default_rng(0).exponential(size=100)
    assert (equal_frequency_bins(values, 5)[np.argsort(values)] == np.arange(100) // 20).all()


@pytest.mark.parametrize("ones", [1, 50, 99])
def test_a_binary_column_keeps_two_bins(ones):
    values = np.arange(100) < ones
    bins = equal_frequency_bins(values, 5)
    assert len(set(bins[values])) == len(set(bins[~values])) == 1
    assert bins[0] > bins[-1]


def test_a_table_is_binned_as_each_of_its_columns_is():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=300)
    X = (random.normal(size=(300, 400)) + labels[:, None]) * random.choice([0, 1, 50], 400)
    X = X.round()  # ties, constant columns, and more cells than one block holds
    for bins in (lambda v: mdl_bins(v, labels), lambda v: equal_frequency_bins(v, 5)):
        assert (bins(X) == np.column_stack([bins(column) for column in X.T])).all()
