"""`PanelSelector` on tables whose answer is known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from featforge import InputError
from featforge.selection import PanelSelector


def chosen(X, y, *size, groups=None, **settings):
    return PanelSelector(*size, **settings).fit(X, y, groups).get_support(indices=True).tolist()


def table(rows=300, columns=16, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, columns)), random.normal(size=rows)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Skipping check")
def test_scikit_learns_checks():
    check_estimator(PanelSelector(2))


SIGNALS = {
    "curves": lambda a, b, c: a + np.abs(b) * 1.5 + np.sin(2 * c),
    "pair": lambda a, b, c: a * b + c / 2,
    "triple": lambda a, b, c: 4 * np.tanh(a) * np.tanh(b) * np.tanh(c),
}


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("shape", SIGNALS)
def test_it_finds_the_columns_and_their_number(shape, classes):
    X, noise = table()
    y = SIGNALS[shape](*X[:, [3, 7, 12]].T) + 0.2 * noise
    if classes:  # whose numbers don't follow their order
        y = np.array([1, 2, 0])[pd.qcut(y, 3, labels=False)]
    assert chosen(X, y) == [3, 7, 12]


def test_it_keeps_two_near_copies_whose_difference_matters():
    X, noise = table(columns=60)
    X[:, 30:] = X[:, :30] + 0.25 * X[:, 30:]
    assert chosen(X, np.abs(X[:, 4] - X[:, 34]) + 0.05 * noise, 2) == [4, 34]


def test_wild_targets_and_skewed_columns_do_not_mislead_it():
    X, noise = table()
    y = X[:, 1] + X[:, 5] + 0.5 * noise / table(seed=1)[1]
    assert chosen(np.exp(5 * X), y) == [1, 5]


def test_it_finds_what_marks_a_rare_class():
    X, noise = table(rows=400)
    risk = X[:, 2] + X[:, 9] + 0.3 * noise
    assert chosen(X, risk > np.quantile(risk, 0.95), 2) == [2, 9]


def test_a_column_that_only_tells_groups_apart_loses_when_they_are_left_out():
    X, noise = table(rows=320, columns=4)
    groups = np.arange(320) // 40
    X[:, 0] = groups
    y = 2.0 * np.array([1, -1, -1, 1, -1, 1, 1, -1])[groups] + X[:, 1] + 0.1 * noise
    X[:, 2] = y + 3.5 * X[:, 2]
    assert chosen(X, y, 1) == [0]
    assert chosen(X, y, groups=[f"site {group}" for group in groups]) == [1, 2]


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_many_categories_count_in_any_order_but_a_name_for_each_row_does_not(classes):
    X, noise = table(rows=400, columns=3)
    towns = np.arange(400) % 20
    y = (towns % 2 - 0.5) * 2 + X[:, 0] / 2 + 0.3 * noise
    y = pd.qcut(y, classes, labels=False) if classes else y
    named = pd.DataFrame(X).add_prefix("x")
    named = named.assign(
        town=[f"town {chr(97 + t)}" for t in towns], id=[f"r{i}" for i in range(400)]
    )
    selector = PanelSelector(1).fit(named, y)
    assert selector.get_feature_names_out().tolist() == ["town"]
    assert selector.loss(["id"]) == pytest.approx(selector.loss([]))


def test_a_category_of_noise_does_not_give_a_groups_mean_away():
    X, noise = table(rows=600, columns=2)
    groups = np.arange(600) // 150
    letters = np.random.default_rng(1).choice(list("abcdefgh"), 600)
    named = pd.DataFrame({"letter": letters, "x": X[:, 0]})
    selector = PanelSelector(1).fit(named, groups + X[:, 0] / 2 + noise / 4, groups)
    assert selector.get_feature_names_out().tolist() == ["x"]
    assert selector.loss(["letter"]) > 0.95 * selector.loss([])


def test_a_name_shared_by_a_case_and_its_control_says_nothing():
    X, _ = table(rows=200, columns=1)
    y = np.arange(200) % 2
    named = pd.DataFrame({"pair": [f"pair {row // 2}" for row in range(200)], "x": X[:, 0] + y})
    assert chosen(named, y) == [1]


def test_a_pair_that_parts_only_two_of_five_classes_is_found():
    X, _ = table(rows=500, columns=50)
    y = np.arange(500) % 5
    y = np.where(y < 3, y, 3 + (X[:, 8] * X[:, 31] > 0))
    assert chosen(X, y, 2) == [8, 31]


def test_a_column_that_is_the_target_is_kept_alone():
    X, _ = table()
    assert chosen(X, X[:, 4]) == chosen(X, X[:, 4] > 0) == [4]


def test_the_seed_alone_decides_among_columns_of_noise():
    X, noise = table(rows=40, columns=200)
    first, again, other = (chosen(X, noise, 8, random_state=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_class_for_each_row_is_refused():
    with pytest.raises(InputError, match="300 classes"):
        chosen(table()[0], [f"row {number}" for number in range(300)])


def test_the_search_is_conditional_on_the_columns_to_keep():
    X, noise = table()
    y = 2 * X[:, 0] + X[:, 1] + 0.2 * noise
    X[:, 2] = X[:, 0] + 0.3 * X[:, 2]
    named = pd.DataFrame(X).add_prefix("x")
    selector = PanelSelector(3, keep=["x2", 9]).fit(named, y)
    assert selector.subsets_ == {2: [2, 9], 3: [1, 2, 9]}


def test_the_subsets_have_no_holes_and_the_loss_takes_any_columns():
    X, noise = table()
    selector = PanelSelector().fit(X, X[:, 0] + X[:, 1] + noise / 2)
    assert [(size, len(s)) for size, s in selector.subsets_.items()] == [
        (n, n) for n in range(1, 7)
    ]
    loss = pickle.loads(pickle.dumps(selector)).loss
    # The shares of the variance that are left: all, all, 5/9 and 1/9.
    assert [loss(s) for s in ([], [7], [0], [0, 1])] == pytest.approx(
        [1, 1, 5 / 9, 1 / 9], abs=0.06
    )


def test_it_has_no_ceiling_and_ranks_every_column():
    X, noise = table(rows=1000, columns=60)
    X[:, 59] = 0
    selector = PanelSelector().fit(X, X[:, :30] @ np.linspace(2, 1, 30) + 2 * noise)
    assert set(range(30)) <= set(selector.get_support(indices=True))
    assert selector.support_.sum() <= 33
    assert sorted(selector.ranking_) == list(range(1, 61))
    assert selector.ranking_[:10].mean() < selector.ranking_[20:30].mean()
    assert selector.ranking_[59] == 60
    assert selector.subsets_[selector.support_.sum()] == selector.get_support(indices=True).tolist()


@pytest.mark.parametrize(("tolerance", "size"), [(0.003, 3), (0.1, 2), (0.4, 1)])
def test_the_tolerance_is_a_share_of_the_gain_over_guessing(tolerance, size):
    # Of what can be explained, the columns have 70%, 25% and 5%. Half of the variance is noise.
    X, noise = table(rows=2500, columns=6)
    y = X[:, :3] @ np.sqrt([0.7, 0.25, 0.05]) + noise
    assert chosen(X, y, tolerance=tolerance) == list(range(size))


@pytest.mark.parametrize("classes", [False, True])
def test_noise_gets_one_column_and_adds_none_to_the_kept_ones(classes):
    X, noise = table(rows=100, columns=300)
    cut = (lambda y: y > 0) if classes else (lambda y: y)
    assert len(chosen(X, cut(noise))) == 1
    assert chosen(X, cut(X[:, 7] + noise / 2), keep=[7]) == [7]


def test_a_gap_is_information():
    X, noise = table()
    y = X[:, 0] + 3 * (X[:, 15] > 0.5) + noise / 2
    X[X[:, 15] > 0.5, 4] = np.nan
    assert chosen(X[:, :15], y) == [0, 4]


def test_it_keeps_a_column_whose_effect_is_too_wiggly_for_a_curve():
    X, noise = table(rows=600, columns=8)
    assert chosen(X, 2 * np.sin(6 * X[:, 2]) + X[:, 5] + noise / 4) == [2, 5]


@pytest.mark.slow
def test_a_longer_table_reveals_weaker_columns_and_is_not_stored():
    X, noise = table(rows=30_000, columns=12)
    y = 0.03 * X[:, :4].sum(axis=1) + noise
    assert not PanelSelector().fit(X[:3000], y[:3000]).support_[:4].all()
    selector = PanelSelector().fit(X, y)
    assert selector.support_[:4].all()
    assert sorted(selector.ranking_[:4]) == [1, 2, 3, 4]
    assert len(pickle.dumps(selector)) < X.nbytes / 10


def test_a_wide_table_is_screened_and_a_long_one_sampled():
    X, noise = table(rows=80, columns=1500)
    assert chosen(X, X[:, 1400] + X[:, 20] + 0.2 * noise, 2) == [20, 1400]
    X, _ = table(rows=40_000, columns=3)
    assert chosen(X, X[:, 1] > np.sort(X[:, 1])[-7], 1) == [1]


@pytest.mark.slow
def test_past_the_searched_sizes_it_still_takes_the_signal_first():
    X, noise = table(rows=500, columns=40)
    X[:, 0] = 1
    selector = PanelSelector(39).fit(X, X[:, 16:].sum(axis=1) + 0.1 * noise)
    assert selector.subsets_[24] == list(range(16, 40))
    assert not selector.support_[0]


@pytest.mark.parametrize(
    "y", [[0] * 6 + [1] * 5 + [2], np.arange(12) / 7], ids=["classes", "numbers"]
)
@pytest.mark.parametrize(
    "columns", [["a"], ["flat"], ["flat", "empty"], ["empty", "a", "b", "flat"]]
)
def test_a_tiny_table_gives_a_choice(columns, y):
    X = pd.DataFrame({"a": np.arange(12), "b": list("xyz" * 4), "flat": 1, "empty": np.nan})[
        columns
    ]
    for groups in (None, np.arange(12) % 2):
        selector = PanelSelector().fit(X, y, groups)
        assert columns[selector.ranking_.argmin()] == ("a" if "a" in columns else "flat")
        assert selector.support_.sum() == 1 or selector.get_feature_names_out().tolist() == [
            "a",
            "b",
        ]
        assert 0 < selector.loss([]) < 2


@pytest.mark.parametrize(
    ("settings", "groups", "message"),
    [
        ({"n_features_to_select": 0}, None, "whole number of 1 or more"),
        ({"n_features_to_select": 1, "keep": [0, 1]}, None, "`keep` has 2 columns"),
        ({"keep": ["age"]}, None, "'age' is not in the table"),
        ({"keep": [3]}, None, "names or positions, not 3"),
        ({"keep": [True, False, True]}, None, "names or positions, not True"),
        ({"tolerance": 5}, None, "`tolerance` must be from 0 to below 1"),
        ({"task": "ranking"}, None, "`task` must be"),
        ({}, [1] * 20, "one group"),
        ({}, [None, *range(19)], "missing in data row 1"),
    ],
)
def test_bad_settings_are_refused(settings, groups, message):
    with pytest.raises(InputError, match=message):
        PanelSelector(**settings).fit(*table(20, 3), groups)
