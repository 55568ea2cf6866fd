"""Selections with known answers."""

from itertools import combinations, permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from twins.selections import score

from featforge import InputError
from featforge.evaluation.selecting import unfinished
from featforge.problems.splits.protocol import prepare, split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import TASKS

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.random((200, 4)), columns=[*"abcd"])
Y = (X.a + X.b > 0.8) * 1
READS = {"a2": "a", "ab": "ab", "ab2": "ab", "noise": "", "c2": "c"}
WIDE = X.assign(a2=X.a**2, ab=X.a + X.b, ab2=X.a - X.b, noise=RANDOM.random(200), c2=1 - X.c)


def group(sources, created):
    made = [SimpleNamespace(name=name, reads=READS[name], formula="f") for name in created]
    return SimpleNamespace(sources=sources, created=made)


RECIPE = SimpleNamespace(groups=[group("ab", ["a2", "ab", "ab2", "noise"]), group("c", ["c2"])])
VARIANTS = {
    "original": VariantTable(X),
    "wide": VariantTable(WIDE, RECIPE),
    "trimmed": VariantTable(X[[*"abc"]]),
}
DATA = prepare(WIDE, Y, split_rows(Y, 0))


def record(*selections, rankings=None):
    run = {"told_k": False, "converged": None, "seconds": 1.0, "predictions": None}
    pairs = zip(selections, rankings or [None] * len(selections), strict=True)
    repeats = [run | {"columns": list(chosen), "ranking": order} for chosen, order in pairs]
    return unfinished("ok", "") | {"repeats": repeats}


def scored(selections, original="abcd", variant="wide", **options):
    records = {"original": record(*[original] * len(selections)), variant: record(*selections)}
    return score({"mine": records}, VARIANTS, Y, 0, **options)


def row(columns, original="abcd", **options):
    return scored([columns], original, **options).scores.iloc[-1]


def parts(columns):
    places = [WIDE.columns.get_loc(name) for name in columns]
    return DATA.X_train[:, places], DATA.X_test[:, places]


def test_everything():
    found = row(WIDE.columns)
    assert (found.n_columns, found.n_selected, found.size_change) == (9, 9, 5)
    assert found.surplus == found.surplus_random == 5
    assert found.recovery == found.recovery_random == 1
    assert found.created_share == found.created_share_random == 5 / 9


def test_the_sources():
    found = row("abcd")
    assert (found.surplus, found.recovery, found.created_share) == (0, 1, 0)
    assert (found.accuracy_change, found.size_change) == (0, 0)
    assert found.surplus_random > 0
    assert found.recovery_random < 1


def test_nothing():
    found = row([])
    assert found.accuracy == np.mean(DATA.y_test == 1)
    assert found.surplus == found.surplus_random == found.recovery == found.recovery_random == 0
    assert np.isnan([found.created_share, found.created_share_random]).all()
    assert np.isnan(row([], original=[]).recovery)


def test_one_column():
    assert (row("a", original="ac").recovery, row("a").surplus) == (0.5, 0)
    assert (row(["noise"]).surplus, row(["noise"]).created_share) == (1, 1)
    assert row(["noise"], original="a").recovery == 0  # its R2 is negative


def test_surplus_of_every_subset_and_its_random_mean():
    def surplus(subset):
        def matched(order):
            # Each source is offered to one column, or to none.
            pairs = zip(order, "abcd", strict=True)
            return sum(column is not None and s in READS.get(column, column) for column, s in pairs)

        padded = [*subset, None, None, None][: max(4, len(subset))]
        return len(subset) - max(map(matched, permutations(padded, 4)))

    subsets = [s for size in (1, 3, 5) for s in combinations(WIDE.columns, size)]
    repeats = scored(subsets).repeats.query("variant == 'wide'")
    assert repeats.surplus.tolist() == [surplus(subset) for subset in subsets]
    means = repeats.groupby("n_selected").mean(numeric_only=True)
    # Three standard errors of the draws, for standard deviations of 0.7 and 0.2.
    assert means.surplus_random.tolist() == pytest.approx(means.surplus.tolist(), abs=0.07)
    assert means.recovery_random.tolist() == pytest.approx(means.recovery.tolist(), abs=0.06)
    assert means.created_share_random.tolist() == pytest.approx(means.created_share.tolist())


def test_recovery_uses_the_chosen_columns_of_the_group_only():
    def r2(columns, source):
        (train, test), (known, truth) = parts(columns), parts(source)
        return KNeighborsRegressor(5).fit(train, known).score(test, truth)

    expected = [r2(["ab", "ab2"], "a"), r2(["ab", "ab2"], "b"), r2(["c2"], "c"), 0]
    assert row(["ab", "ab2", "c2"]).recovery == pytest.approx(np.mean(expected))
    assert min(expected[:3]) > 0.9


def test_a_source_that_the_variant_lacks_is_not_asked_for():
    assert row("a", original="ad", variant="trimmed").recovery == 1


@pytest.mark.parametrize("metric", TASKS["classification"].metrics)
@pytest.mark.parametrize(
    ("classifier", "model"),
    [
        ("knn", KNeighborsClassifier(3)),
        (
            {"class": "sklearn.linear_model.LogisticRegression", "params": {"C": 3}},
            LogisticRegression(C=3),
        ),
    ],
)
def test_classifier_and_metric(classifier, model, metric):
    def expected(columns):
        train, test = parts(columns)
        return get_scorer(metric)(model.fit(train, DATA.y_train), test, DATA.y_test)

    found = row(["b", "a2", "noise"], original="ac", classifier=classifier, metric=metric)
    assert found.accuracy == pytest.approx(expected(["b", "a2", "noise"]))
    assert found.accuracy_change == pytest.approx(found.accuracy - expected("ac"))
    majority = DummyClassifier().fit(DATA.X_train, DATA.y_train)
    assert found.accuracy_constant == get_scorer(metric)(majority, DATA.X_test, DATA.y_test)


@pytest.mark.parametrize("metric", ["r2", "rmse"])
@pytest.mark.parametrize(
    ("classifier", "model"),
    [
        ("knn", KNeighborsRegressor(3)),
        ({"class": "sklearn.linear_model.LinearRegression"}, LinearRegression()),
    ],
)
def test_regression_is_scored_as_scikit_learn_would(classifier, model, metric):
    y = 100 * X.a + 30 * X.b**2
    data = prepare(WIDE, y, split_rows(y, 0, "regression"), "regression")

    def expected(model, columns, metric):
        places = WIDE.columns.get_indexer(columns)
        name, sign = ("r2", 1) if metric == "r2" else ("neg_root_mean_squared_error", -1)
        model.fit(data.X_train[:, places], data.y_train)
        return pytest.approx(sign * get_scorer(name)(model, data.X_test[:, places], data.y_test))

    order = ["ab", "noise", "a2"]
    records = {"mine": {"wide": record(order[:2], rankings=[order])}}
    options = {"task": "regression", "classifier": classifier, "metric": metric}
    found = score(records, VARIANTS, y, 0, **options)
    [scores] = found.scores.itertuples()
    assert scores.r2 == expected(model, order[:2], "r2")
    assert scores.rmse == expected(model, order[:2], "rmse")
    assert scores.accuracy == getattr(scores, metric)
    assert scores.accuracy_constant == expected(DummyRegressor(), order, metric)
    knn = KNeighborsRegressor(3)
    assert found.curves.accuracy.tolist() == [expected(knn, order[:n], metric) for n in (1, 2, 3)]


def curve(*rankings, **options):
    records = {"mine": {"wide": record(*rankings, rankings=rankings)}}
    return score(records, VARIANTS, Y, 0, **options).curves.accuracy.tolist()


def test_an_order_has_a_curve_even_if_its_record_names_no_model():
    assert curve([*"cab"]) == [row(top).accuracy for top in ("c", "ca", "cab")]
    assert curve([*"cab"], max_features=2) == curve([*"ca"])


def test_an_order_that_stops_short_keeps_its_last_score_in_the_mean_curve():
    assert curve([*"cab"], ["a"]) == [(top + row("a").accuracy) / 2 for top in curve([*"cab"])]


def test_the_first_releases_columns_keep_their_places():
    assert " ".join(scored(["a"]).scores.columns).startswith(
        "variant seed selector status message n_columns n_selected accuracy accuracy_change "
        "size_change surplus surplus_random recovery recovery_random created_share "
        "created_share_random converged repeats seconds"
    )


def test_repeats_are_paired_with_the_originals_and_averaged():
    records = {"mine": {"original": record("a", "cd"), "wide": record("a", ["c", "c2", "d", "ab"])}}
    found = score(records, VARIANTS, Y, 0)
    mean = found.scores.iloc[-1]
    assert (mean.repeats, mean.n_selected, mean.size_change) == (2, 2.5, 1)
    assert (mean.recovery, mean.surplus, mean.seconds) == (1, 0.5, 1)
    assert found.selections.group.tolist()[-4:] == [*"cdac"]  # in the table's order


def test_a_failure_keeps_its_row_and_empties_what_depends_on_it():
    records = {"mine": {"original": unfinished("timeout", "slow"), "wide": record("ab")}}
    failed, finished = score(records, VARIANTS, Y, 0).scores.itertuples()
    assert (failed.status, failed.message, failed.repeats) == ("timeout", "slow", 0)
    assert np.isnan([failed.accuracy, failed.n_selected, failed.surplus]).all()
    assert np.isnan([finished.recovery, finished.accuracy_change, finished.size_change]).all()
    assert finished.accuracy > 0.9


@pytest.mark.parametrize(
    ("columns", "options"), [("a", {"metric": "auc"}), ("a", {"classifier": "svm"}), ("z", {})]
)
def test_unknown_names_are_refused(columns, options):
    with pytest.raises(InputError, match=r"'auc'|'svm'|'z'"):
        row(columns, **options)
