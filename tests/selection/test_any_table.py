"""Every selector, on a table with constant columns, text or missing values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from twins.given import make_given

from featforge import selection
from featforge.evaluation.calling import chooser
from featforge.evaluation.entries import Entry
from featforge.selection.catalogue import BUILT_IN

SMALL = {"n_estimators": 10}
QUICK = {
    "forest": SMALL,
    "boosting": SMALL,
    "boruta": SMALL | {"max_iter": 9},
    "combined": {"cv": 2},
}
SIZED = ["InformationGain", "JMI", "MRMR", "CMIM", "HSICLasso", "SequentialSelector", "CFS", "FOCI"]
SIZED += ["PanelSelector"]
EXPORTED = [*SIZED, "FCBF"]
FLAT = [0, 2, 3]


def flat(k):
    """Four near copies of one column, so that each adds less than nothing, and three constants."""
    given = make_given("classification", n_rows=60, n_columns=7, k=k)
    X = given.X / 3 + given.y[:, None] / 3
    X[:, FLAT] = 0
    return given._replace(X=X)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if not BUILT_IN[name].baseline])
def test_a_built_in_takes_constant_columns_last(name):
    choose = chooser(Entry(name, name, QUICK.get(name, {})))
    for k in (None, 4):
        choice = choose(flat(k), 0)
        assert set(choice.columns) <= {1, 4, 5, 6}
        assert not set((choice.ranking or [])[:4]) & set(FLAT)
    if not BUILT_IN[name].own_size:
        assert sorted(choose(flat(5), 0).columns) == [0, 1, 4, 5, 6]


@pytest.mark.parametrize("name", SIZED)
def test_an_exported_selector_takes_constant_columns_last(name):
    X, y = flat(None)[:2]
    for k, expected in ((4, [1, 4, 5, 6]), (5, [0, 1, 4, 5, 6])):
        selector = getattr(selection, name)(n_features_to_select=k).fit(X, y)
        assert selector.get_support(indices=True).tolist() == expected


def test_the_combined_selector_keeps_no_constant_column():
    X, y = flat(None)[:2]
    selector = selection.CombinedSelector(searches=["gsb"], cv=2).fit(X, y)
    assert selector.support_.any() and not selector.support_[FLAT].any()


def mixed():
    random = np.random.default_rng(0)
    soil, depth, noise = random.integers(3, size=200), *random.random((2, 200))
    y = np.where(soil / 3 + depth > 5 / 6, "wet", "dry")
    table = pd.DataFrame({"noise": noise, "soil": np.array(["clay", "loam", "sand"])[soil]})
    table = table.assign(depth=depth, site=pd.Categorical(random.choice(["n", "s"], 200)))
    table.loc[:4, "depth"], table.loc[5:9, "soil"] = np.nan, None
    return table, y


@pytest.mark.parametrize("name", EXPORTED)
def test_text_and_missing_values_are_as_if_coded_and_filled(name):
    table, y = mixed()
    soil = table["soil"].map({"clay": 0, "loam": 1, "sand": 2}).fillna(3)
    depth = table["depth"].fillna(table["depth"].median())
    coded = np.column_stack([table["noise"], soil, depth, table["site"] == "s"])
    kind = getattr(selection, name)
    support = kind().fit(coded, y).get_support()
    assert support[1] and support[2]
    pd.testing.assert_frame_equal(kind().fit_transform(table, y), table.loc[:, support])
    for same in (table.to_numpy(), table.astype(object), table.convert_dtypes()):
        selector = kind().fit(same, y)
        assert selector.get_support().tolist() == support.tolist()
        assert selector.transform(same).shape == (200, support.sum())


@pytest.mark.parametrize("gap", ["n.d.", -3.4028235e38])
def test_a_mark_for_no_value_leaves_the_numbers_their_order(gap):
    random = np.random.default_rng(0)
    table = pd.DataFrame(np.exp(random.normal(3, 2, (120, 4))).round(2), columns=list("abcd"))
    y = table["c"] > table["c"].median()
    marked = table.assign(c=[gap, *table["c"][1:]])
    found, expected = (
        selection.SequentialSelector(n_features_to_select=1).fit(each, y)
        for each in (marked, table.assign(c=[np.nan, *table["c"][1:]]))
    )
    assert found.get_feature_names_out().tolist() == ["c"]
    assert found.score_ == expected.score_ > 0.95


@pytest.mark.parametrize("name", EXPORTED)
def test_rows_without_a_target_are_left_out(name):
    table, y = mixed()
    kind = getattr(selection, name)
    support = kind().fit(table, [None] * 20 + list(y[20:])).get_support()
    assert support.tolist() == kind().fit(table[20:], y[20:]).get_support().tolist()


@pytest.mark.parametrize("name", EXPORTED)
@pytest.mark.parametrize("tick", ["Bike", 1])
def test_ticks_and_blanks_are_two_values(name, tick):
    table, y = mixed()
    table["bike"] = pd.Series(tick, table.index).where(y == "wet")
    assert "bike" in getattr(selection, name)().fit(table, y).get_feature_names_out()


@pytest.mark.parametrize("name", ["JMI", "SequentialSelector", "PanelSelector"])
def test_ages_are_amounts_even_as_objects(name):
    table = mixed()[0].dropna()
    ages = (18 + 49 * table["depth"]).astype(int)
    selector = getattr(selection, name)(n_features_to_select=1).fit(table.T.T, ages.astype(object))
    assert selector.get_feature_names_out().tolist() == ["depth"]
    assert getattr(selector, "task_", None) == "regression" or selector.score_ > 0.99


def test_a_polars_frame_keeps_its_names_and_stays_one():
    table, y = mixed()
    frame = pl.from_pandas(table)
    selector = selection.JMI(2).fit(frame, pl.Series(y))
    assert selector.transform(frame).equals(frame["soil", "depth"])


def test_a_name_is_never_taken_for_a_position():
    table, y = mixed()
    panel = selection.PanelSelector(1, keep=[1]).fit(table.set_axis([1, 2, 3, 4], axis=1), y)
    assert panel.get_support().tolist() == [True, False, False, False]


def test_a_code_for_no_data_in_the_target_is_refused():
    X = np.random.default_rng(0).normal(size=(60, 3))
    with pytest.raises(ValueError, match="the target has -999, a code for no data"):
        selection.MRMR(1).fit(X, np.where(np.arange(60) < 6, -999, X[:, 0]))
