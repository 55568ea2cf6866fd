import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from featforge import GPMVRFC, GPRFC, InputError, load_dataset
from featforge.augment import evolving
from featforge.augment.parameters import default_group_size
from featforge.gp.settings import SearchSettings

SMALL = {"population_size": 32, "generations": 3}


def numbers(rows=40, columns=4, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    return pd.DataFrame(values, columns=list("abcdefghijklm"[:columns]))


@pytest.fixture
def searches(monkeypatch):
    """What each group's search was given."""
    calls, evolve = [], evolving.evolve_group

    def record(sources, inputs, **options):
        calls.append({"sources": sources, "inputs": inputs, **options})
        return evolve(sources, inputs, **options)

    monkeypatch.setattr(evolving, "evolve_group", record)
    return calls


TINY = {"population_size": 32, "generations": 1, "n_trees": 2}


@estimator_checks.parametrize_with_checks([GPMVRFC(**TINY), GPRFC(**TINY)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learns_checks_of_names(check):
    check("GPMVRFC", GPMVRFC(**TINY))


def test_defaults_are_the_papers():
    defaults = dataclasses.asdict(SearchSettings())
    assert defaults.items() <= GPMVRFC().get_params().items()
    own = {"generations": 100, "n_trees": 5, "initial_depth": 15, "max_crossover_size": 15}
    lacks = {"group_size": None, "sample_rows": None}
    assert GPRFC().get_params() | lacks == GPMVRFC().get_params() | own


def test_every_setting_of_the_search_reaches_it(searches):
    settings = {
        **{"n_trees": 3, "population_size": 40, "generations": 2, "elites": 4},
        **{"tournament_size": 3, "crossover_rate": 0.5, "function_rate": 0.8, "full_rate": 0.25},
        **{"min_initial_depth": 3, "initial_depth": 4, "max_depth": 6, "max_crossover_size": None},
    }
    GPMVRFC(**settings).fit(numbers(columns=2))
    assert dataclasses.asdict(searches[0]["settings"]) == settings


def test_group_sizes_follow_equation_3():
    for m in range(2, 100):
        assert default_group_size(m) == int(np.floor(max(2, min(m / 4, 5))))


@pytest.mark.parametrize(
    ("name", "width"),
    {
        **{"iris": 24, "wine": 52, "wdbc": 48, "dermatology": 90},
        **{"vehicle": 56, "segmentation": 56, "libras": 270},
    }.items(),
)
def test_dropping_leftovers_gives_table_2(name, width):
    X, _ = load_dataset(name)
    gp = GPMVRFC(leftover="drop", max_rows=30, **SMALL)
    assert gp.fit_transform(X).shape == (len(X), width)


def test_gprfc_gives_five_columns_for_each_source():
    gp = GPRFC(**SMALL).fit(numbers(columns=3))
    assert [{c.reads for c in g.created} for g in gp.recipe_.groups] == [{(n,)} for n in "abc"]
    assert gp.transform(numbers(columns=3)).shape == (40, 18)
    assert gp.fitness_.shape == (3,)


def mixed_table():
    X = numbers(columns=5).set_axis(range(140, 100, -1))
    X.insert(0, "id", np.arange(40) + 2**60)
    X.insert(2, "town", ["NA", "007"] * 20)
    X.insert(3, "constant", 1.5)
    X.insert(4, "day", pd.date_range("2024-01-01", periods=40))
    X.insert(5, "grade", pd.Categorical([1, 2] * 20))
    X.insert(6, "flag", [True, False] * 20)
    X.insert(7, "empty", np.nan)
    X["b"] = pd.array([None, *range(39)], dtype="Int64")
    return X


def test_keep_loses_nothing_and_changes_no_value():
    X = mixed_table()
    gp = GPMVRFC(exclude="ID", **SMALL)
    wide = gp.fit_transform(X)
    pd.testing.assert_frame_equal(wide.iloc[:, : X.shape[1]], mixed_table(), check_exact=True)
    pd.testing.assert_frame_equal(X, mixed_table())
    assert [group.sources for group in gp.recipe_.groups] == [("a", "b"), ("c", "d")]
    assert list(wide) == list(gp.get_feature_names_out())


def test_drop_takes_only_constant_and_leftover_columns():
    X = mixed_table().assign(same_word="x", spared=0)
    gp = GPMVRFC(exclude=["id", "spared"], leftover="drop", **SMALL)
    wide = gp.fit_transform(X)
    assert set(X) - set(wide) == set(gp.recipe_.dropped) == {"constant", "e"}
    assert list(wide) == list(gp.get_feature_names_out())


def test_a_missing_source_blanks_its_own_group_only():
    X = numbers()
    X.loc[3, "a"] = X.loc[7, "d"] = np.nan
    expected = np.zeros((40, 20), dtype=bool)
    expected[3, :10] = expected[7, 10:] = True
    np.testing.assert_array_equal(GPMVRFC(**SMALL).fit_transform(X).iloc[:, 4:].isna(), expected)


def test_created_names_never_collide():
    once = GPMVRFC(**SMALL).fit_transform(numbers(columns=2)).rename(columns=str.upper)
    twice = GPMVRFC(**SMALL).fit_transform(once)
    assert twice.columns.str.lower().is_unique
    pd.testing.assert_frame_equal(twice[list(once)], once)


def test_fitness_reads_the_clean_x_and_trees_the_jittered_one(searches):
    X = numbers(rows=400, columns=2).round()
    GPMVRFC(**SMALL).fit(X)
    clean = ((X - X.min()) / (X.max() - X.min())).to_numpy()
    np.testing.assert_array_equal(searches[0]["sources"], clean)
    d = searches[0]["inputs"] - clean - 0.001
    assert 1e-6 <= d.min() < 2e-5
    assert 0.98e-3 < d.max() <= 1e-3
    assert len(np.unique(d)) == d.size
    GPMVRFC(offset=0.25, jitter=(0, 0), **SMALL).fit(X)
    np.testing.assert_array_equal(searches[1]["inputs"], clean + 0.25)


def test_the_output_is_what_the_fitness_scored():
    def objective(X, Y):
        return float(np.abs(Y - X[:, :1]).mean())

    X = numbers(columns=2)
    gp = GPMVRFC(engine="gplearn", objective=objective, n_trees=2, **SMALL)
    created = gp.fit_transform(X).to_numpy()[:, 2:]
    clean = ((X - X.min()) / (X.max() - X.min())).to_numpy()
    assert gp.fitness_[0] == pytest.approx(objective(clean, created), abs=1e-6)
    assert gp.recipe_.settings["objective"] == "function objective"


@pytest.mark.parametrize("method", [GPMVRFC, GPRFC])
@pytest.mark.parametrize("tied", [False, True])
def test_a_row_gets_the_same_values_in_any_order_or_batch(method, tied):
    X = numbers().round().drop_duplicates() if tied else numbers()
    gp = method(**SMALL)
    wide = gp.fit_transform(X)
    shuffled = X.sample(frac=1, random_state=1)
    for batch in (shuffled, shuffled[:7], shuffled[7:8]):
        pd.testing.assert_frame_equal(gp.transform(batch), wide.loc[batch.index], check_exact=True)


def test_without_ties_a_group_depends_on_no_other_column():
    X = numbers()
    gp = GPMVRFC(**SMALL).fit(X)
    first = [column.name for column in gp.recipe_.groups[0].created]
    changed = gp.transform(X.assign(c=np.nan, d=0.0))
    pd.testing.assert_frame_equal(changed[first], gp.transform(X)[first], check_exact=True)


def test_duplicate_rows_differ_and_the_first_is_unchanged():
    X = numbers()
    gp = GPMVRFC(**SMALL).fit(X)
    doubled = gp.transform(pd.concat([X, X])).to_numpy()
    np.testing.assert_array_equal(doubled[:40], gp.transform(X))
    assert (doubled[:40] != doubled[40:]).any(axis=1).all()


def test_threads_change_nothing_but_the_seed_does():
    X = numbers(columns=8)
    one = GPMVRFC(**SMALL).fit(X)
    assert GPMVRFC(n_jobs=3, **SMALL).fit(X).recipe_ == one.recipe_
    assert pickle.loads(pickle.dumps(one)).transform(X).equals(one.transform(X))
    assert not GPMVRFC(random_state=1, **SMALL).fit_transform(X).equals(one.transform(X))


def test_a_failure_in_a_thread_names_its_group():
    def objective(X, Y):
        raise InputError("no good")

    with pytest.raises(InputError, match=r"in the group '[ac]' and '[bd]': no good"):
        GPMVRFC(engine="gplearn", objective=objective, n_trees=2, n_jobs=2, **SMALL).fit(numbers())


def test_a_long_table_evolves_on_a_sample_and_every_row_is_served(searches):
    X = numbers(rows=3000, columns=2)
    X.loc[::3, "a"] = np.nan
    labels = (X["b"] > 0).to_numpy()
    gp = GPMVRFC(max_rows=20, **SMALL)
    created = gp.fit_transform(X, labels).dropna().iloc[:, 2:]
    assert created.shape == (2000, 10)
    assert (created.min() == 0).all()
    assert (created.max() == 1).all()
    assert gp.recipe_.replay(X).sources_held == 0
    assert gp.recipe_.replay(X).created_held > 0

    GPMVRFC(max_rows=20, objective="adversarial", **SMALL).fit(X, labels)
    sample = searches[1]
    positive = sample["sources"][:, 1] > -X["b"].min() / np.ptp(X["b"])
    assert len(positive) == len(searches[0]["sources"]) == 20
    np.testing.assert_array_equal(sample["labels"], positive != labels[0])
    GPMVRFC(max_rows=None, **SMALL).fit(X[:90])
    assert len(searches[2]["sources"]) == 60


def test_labels_change_nothing():
    X, y = load_dataset("iris")
    assert GPMVRFC(**SMALL).fit(X, y).recipe_ == GPMVRFC(**SMALL).fit(X).recipe_


def test_arrays_give_arrays_with_the_same_values():
    X = numbers(columns=5)
    gp = GPMVRFC(exclude=[0], **SMALL)
    wide = gp.fit_transform(X.to_numpy())
    assert isinstance(wide, np.ndarray)
    np.testing.assert_array_equal(wide, GPMVRFC(exclude=["a"], **SMALL).fit_transform(X))
    assert list(gp.get_feature_names_out()[4:6]) == ["x4", "gpmvrfc_1_1"]
    np.testing.assert_array_equal(gp.recipe_.apply(X.to_numpy()), wide)


@pytest.mark.parametrize(
    ("names", "exclude", "excluded"),
    [([1, 2, 3, 4], 3, "3"), ([850, 852, 854, 856], 3, "856"), ([0, 1, 2, 3], "x3", "x3")],
)
def test_a_whole_number_to_exclude_is_a_position_unless_it_may_be_a_name(names, exclude, excluded):
    gp = GPRFC(exclude=[exclude], **TINY).fit(numbers().set_axis(names, axis=1))
    assert gp.recipe_.unused == {excluded: "excluded"}


def test_in_a_pipeline():
    X, y = load_dataset("iris")
    pipeline = make_pipeline(GPMVRFC(**SMALL), KNeighborsClassifier(3)).fit(X[::2], y[::2])
    assert pipeline.score(X[1::2], y[1::2]) > 0.8


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (numbers(rows=9), "too few rows"),
        (numbers(columns=2).assign(b=1), "too few usable columns.*constant: 'b'"),
        (numbers().replace(numbers().loc[5, "c"], np.inf), "'c' has an infinity at row 5"),
        (numbers().set_axis(list("abca"), axis=1), "columns 1 and 4 repeat the name 'a'"),
        (
            numbers().assign(a=lambda X: X.a[:22], b=lambda X: X.b[18:]),
            "'a' and 'b': too few rows: 4",
        ),
    ],
)
def test_unusable_tables_are_refused(X, message):
    with pytest.raises(InputError, match=message):
        GPMVRFC(**SMALL).fit(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("population_size", 1), ("generations", 2.5), ("n_trees", True), ("group_size", 0)],
        *[("max_rows", 3), ("crossover_rate", 60), ("offset", np.nan), ("jitter", (1e-3, 1e-6))],
        *[("initial_depth", 16), ("n_jobs", 0), ("leftover", "lose"), ("objective", "best")],
        *[("engine", "java"), ("exclude", ["z"]), ("exclude", [4]), ("sample_rows", 3)],
    ],
)
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        GPMVRFC(**SMALL | {name: value}).fit(numbers())


@pytest.mark.parametrize("method", [GPMVRFC, GPRFC])
def test_a_lower_max_depth_lowers_the_default_initial_depth(method):
    lowered, spelt = (method(max_depth=4, **SMALL, **own) for own in ({}, {"initial_depth": 4}))
    assert lowered.fit(numbers()).recipe_.groups == spelt.fit(numbers()).recipe_.groups


def test_a_polars_frame_gives_what_the_pandas_one_does():
    X = numbers().assign(word=lambda X: np.where(X.a > X.b, "yes", "no"))
    gp = GPMVRFC(population_size=64, generations=3, n_trees=2)
    expected = gp.fit_transform(X)
    pd.testing.assert_frame_equal(gp.fit_transform(pl.from_pandas(X)), expected)
    pd.testing.assert_frame_equal(gp.recipe_.apply(pl.from_pandas(X)), expected)
