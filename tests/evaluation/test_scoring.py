"""Selections with known answers."""

from itertools import combinations, permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from featforge import InputError
from featforge.evaluation.records import unfinished
from featforge.evaluation.registry import METRICS
from featforge.evaluation.scoring import score
from featforge.problems.splits.protocol import prepare, split_rows
from featforge.problems.splits.truth import VariantTable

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


def record(*selections):
    run = {"ranking": None, "converged": None, "seconds": 1.0, "predictions": None}
    return unfinished("ok", "") | {"repeats": [run | {"columns": list(s)} for s in selections]}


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


@pytest.mark.parametrize("metric", METRICS)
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


def test_repeats_are_paired_with_the_originals_and_averaged():
    records = {"mine": {"original": record("a", "cd"), "wide": record("a", ["c", "c2", "d", "ab"])}}
    found = score(records, VARIANTS, Y, 0)
    mean = found.scores.iloc[-1]
    assert (mean.repeats, mean.n_selected, mean.size_change) == (2, 2.5, 1)
    assert (mean.recovery, mean.surplus, mean.seconds) == (1, 0.5, 1)
    assert found.selections.group.tolist()[-4:] == [*"ccda"]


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
