"""Rows that belong together, and columns that number the rows."""

import numpy as np
import pandas as pd
import pytest

from featforge import InputError
from featforge.data import leaks
from featforge.data.table import check_table
from featforge.problems import real

PATIENT = np.repeat(np.arange(40), 3)


def patients(seed, columns=5, jitter=0.01):
    """Three rows for each patient, who has a label that nothing predicts."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(40, columns))[PATIENT] + jitter * random.normal(size=(120, columns))
    return pd.DataFrame(X).add_prefix("x"), random.permutation(40)[PATIENT] % 2


def accuracy(X, y, **options):
    tests = real(X, y, variants=[], **options)
    return np.mean([p.score(np.arange(len(p.names))).score for p in tests])


def together(groups, whose=PATIENT):
    return groups is not None and (pd.Series(groups).groupby(whose).nunique() == 1).all()


@pytest.mark.parametrize("columns", [3, 8, 300])
def test_replicates_with_jitter_stay_together(columns):
    for seed in range(10):
        groups = check_table(*patients(seed, columns)).groups
        assert together(groups) and groups.max() >= 30


def test_replicates_score_as_chance_unless_the_split_is_random():
    tables = [patients(seed) for seed in range(4)]
    assert np.mean([accuracy(*table) for table in tables]) < 0.6
    assert accuracy(*tables[0], split="random") > 0.75


def test_replicates_are_found_among_other_rows_and_in_a_long_table(monkeypatch):
    monkeypatch.setattr(leaks, "_LONG", 100)
    X, y = patients(0, columns=20)
    others = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 20))).add_prefix("x")
    groups = check_table(pd.concat([X, others]), np.r_[y, np.arange(200) % 2]).groups
    assert together(groups[:120]) and groups.max() + 1 == 240


@pytest.mark.parametrize("columns", [4, 30])
def test_replicates_may_differ_in_their_visit(columns):
    X, y = patients(0, columns)
    assert together(check_table(X.assign(visit=np.arange(120) % 3), y).groups)


@pytest.mark.parametrize("copies", [15, 120])
def test_copies_may_differ_in_one_column_unless_the_target_follows_it(copies):
    X, y = patients(0, jitter=np.where(np.arange(120) < copies, 0, 9)[:, None])
    X["heat"] = np.random.default_rng(1).normal(size=120)
    assert together(check_table(X, y).groups[:copies], PATIENT[:copies])
    assert check_table(X, X["heat"] + X["x0"]).groups is None


def test_replicates_are_found_in_a_tenth_of_the_rows_and_in_a_short_table():
    X, y = patients(0, columns=10)
    others = pd.DataFrame(np.random.default_rng(1).normal(size=(270, 10))).add_prefix("x")
    groups = check_table(pd.concat([X[:30], others]), np.arange(300) // 3 % 2).groups
    assert together(groups[:30], PATIENT[:30]) and groups.max() + 1 == 280
    assert check_table(X[:24], y[:24]).groups.tolist() == PATIENT[:24].tolist()


def test_a_split_by_time_alone_joins_nothing():
    X, y = patients(0)
    table = check_table(X.assign(day=np.arange(120)), y, time="day")
    assert table.groups is None and "one side" not in " ".join(table.notes)


@pytest.mark.parametrize(
    "whose", [PATIENT + 1, PATIENT * 37 % 101, [f"P{n}" for n in PATIENT]], ids=str
)
@pytest.mark.parametrize("name", ["patient_id", "mouse", None])
def test_rows_that_share_a_hidden_identifier_stay_together(name, whose):
    X, y = patients(0, jitter=0.6)
    assert check_table(X, y).groups is None
    assert together(check_table(X.set_index(pd.Index(whose, name=name)), y).groups)
    if name:
        assert together(check_table(X.assign(**{name: whose}), y, hide=name).groups)


def test_visits_that_follow_each_other_are_joined_by_their_patient():
    X, y = patients(0, jitter=0.6)
    by_visit = np.argsort(np.arange(120) % 3, kind="stable")
    X = X.assign(id=PATIENT).iloc[by_visit]
    assert together(check_table(X, y[by_visit], hide="id").groups, PATIENT[by_visit])


@pytest.mark.parametrize("seed", range(5))
def test_an_outcome_a_site_or_a_restarting_index_joins_nothing(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(300, 20))).add_prefix("x")
    stay = (20 + 8 * X["x0"] + random.normal(size=300)).round()
    hidden = {"stay": stay, "died": stay > 25, "site_id": random.integers(6, size=300)}
    hidden["diagnosis"] = [f"{'AB'[int(long)]}x{random.integers(10)}" for long in stay > 20]
    hidden["stage"] = (5 * X["x1"]).round().map("stage {:z.0f}".format)
    hidden["left"] = (np.datetime64("2020-01-01") + stay.to_numpy(int)).astype(str)
    X = X.assign(**hidden)
    X = pd.concat([X[start : start + 100].reset_index(drop=True) for start in (0, 100, 200)])
    for y in stay.to_numpy(), stay.to_numpy() > 20:
        assert check_table(X, y, hide=list(hidden)).groups is None
        assert check_table(X.reset_index(), y, hide=[*hidden, "index"]).groups is None


@pytest.mark.parametrize(
    ("rows", "columns"), [(100_000, 3), (30, 2), (60, 2), (500, 1), (500, 2), (40, 3)]
)
def test_independent_rows_join_nothing(rows, columns):
    for seed in range(1 if rows > 1000 else 10):
        X = np.random.default_rng(seed).normal(size=(rows, columns))
        assert check_table(X, np.arange(rows) % 2).groups is None


@pytest.mark.parametrize("rows", [40, 200])
def test_skewed_and_binary_columns_join_nothing(rows):
    for random in map(np.random.default_rng, range(5)):
        X = np.c_[random.integers(2, size=(rows, 6)), random.lognormal(sigma=2, size=(rows, 2))]
        assert check_table(X, np.arange(rows) % 2).groups is None


def test_classes_that_form_tight_clusters_are_no_replicates():
    X, _ = patients(0)
    assert check_table(X, PATIENT, "classification").groups is None


CLASSES = np.repeat(["alder", "birch", "hazel"], 40)
NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3))).add_prefix("x")
STEPS = np.random.default_rng(0).integers(1, 30, 120).cumsum()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Sample Number", np.arange(120) % 40 + 1),
        ("n", np.r_[1:41, 1:41, 11:51]),
        ("mrn", STEPS * 1000),
        ("chart", STEPS),
        ("chart", 4_000_000 + STEPS * 97),
    ],
)
def test_numbers_that_restart_or_rise_with_gaps_are_refused(name, values):
    X = NOISE.assign(**{name: values})
    with pytest.raises(InputError, match=f"Numbers the rows: '{name}'"):
        check_table(X, CLASSES)
    assert check_table(X, CLASSES, hide=name).groups is None


def test_a_setting_in_even_steps_and_a_cycle_are_features():
    X = NOISE[:40].assign(heat=np.arange(20, 220, 5))
    assert "heat" in check_table(X, X["heat"] > 100).names
    assert "heat" in check_table(X, np.sqrt(X["heat"])).names
    assert "hour" in check_table(NOISE.assign(hour=np.arange(120) % 12), CLASSES).names


def test_a_town_that_decides_the_class_is_a_feature():
    random = np.random.default_rng(0)
    towns = random.integers(100, size=2000)
    X = pd.DataFrame({"town": [f"town {n}" for n in towns], "x": random.normal(size=2000)})
    problem = real(X, random.integers(2, size=100)[towns], variants=[])[0]
    assert problem.score([problem.names.index("town")]).score > 0.99


def test_a_district_that_sways_the_target_is_a_feature():
    random = np.random.default_rng(0)
    codes = np.arange(200) % 20
    X = pd.DataFrame({"zip": 10_000 + 37 * codes, "x": random.normal(size=200)})
    rent = random.normal(size=20)[codes] + random.normal(scale=0.3, size=200)
    assert check_table(X.astype({"zip": "category"}), rent).unordered[0]
    with pytest.raises(InputError, match="few rows of one target: 'zip'"):
        check_table(X.astype({"zip": "category"}), codes % 3)
    assert check_table(X, codes % 3, categories="zip").unordered[0]
