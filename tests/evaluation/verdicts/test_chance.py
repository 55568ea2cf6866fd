"""Choosing nothing or at random must never come out as good at removing redundancy."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from featforge.evaluation.verdicts.splits import beats_chance, finished, ranks, verdicts

# Wine's shape: 4 groups of 3 sources and 10 created columns, each of which reads its whole group.
GROUP = np.repeat(np.arange(4), 13)
SOURCES = np.flatnonzero(np.arange(52) % 13 < 3)


def measures(subsets):
    """Return the surplus and recovery of boolean rows. Two columns recover 2/3 of a source."""
    per_group = np.stack([subsets[:, group == GROUP].sum(axis=1) for group in range(4)], axis=1)
    predicted = np.minimum(per_group / 3, 0.9)[:, GROUP[SOURCES]]
    recovery = np.where(subsets[:, SOURCES], 1, predicted).mean(axis=1)
    return np.maximum(per_group - 3, 0).sum(axis=1), recovery


def at_random(size, n, rng):
    return rng.permuted(np.tile(np.arange(52) < size, (n, 1)), axis=1)


def always(columns, n):
    return np.tile(np.isin(np.arange(52), columns), (n, 1))


@cache
def chance(size):
    return [values.mean() for values in measures(at_random(size, 5000, np.random.default_rng(1)))]


def rows(selector, subsets):
    surplus, recovery = measures(subsets)
    size = int(subsets[0].sum())
    return pd.DataFrame(
        {
            "dataset": "d",
            "selector": selector,
            "seed": range(len(subsets)),
            "status": "ok",
            "accuracy": 0.9,
            "surplus": surplus,
            "surplus_random": chance(size)[0],
            # Nothing was chosen on the original either, so there is nothing to recover.
            "recovery": recovery if size else np.nan,
            "recovery_random": chance(size)[1] if size else np.nan,
            "created_share_random": 40 / 52 if size else np.nan,
        }
    )


def field(n):
    rng = np.random.default_rng(n)
    choices = {
        # Like a univariate ranking, which takes one group's columns over and over.
        "hoarder": always(range(3, 13), n),
        "sources": always(SOURCES, n),
        "nothing": always([], n),
        "one": always([5], n),
        "everything": always(range(52), n),
        **{f"random{size}": at_random(size, n, rng) for size in (2, 5, 12, 26, 45)},
    }
    return pd.concat(rows(name, subsets) for name, subsets in choices.items())


@pytest.mark.parametrize("n_seeds", [5, 40])
@pytest.mark.parametrize("measure", ["surplus_avoided", "recovery_gain"])
def test_only_skill_is_better_than_a_reference_that_is_worse_than_chance(n_seeds, measure):
    found = verdicts(field(n_seeds), "hoarder").query("measure == @measure").set_index("selector")
    assert list(found.index[found["verdict"] == "better"]) == ["sources"]
    assert list(found.index[found["beats_chance"] == "yes"]) == ["sources"]
    assert found.loc["random2", "p_adjusted"] < 0.05, "the plain test would have praised it"
    assert "random subsets" in found.loc["random2", "note"]


def test_choosing_nothing_is_worse_than_the_sources_although_neither_has_surplus():
    found = verdicts(field(5), "sources").query("measure == 'surplus_avoided'")
    assert set(found.set_index("selector").loc[["nothing", "one", "random2"], "verdict"]) == {
        "worse"
    }


@pytest.mark.parametrize("measure", ["surplus_avoided", "recovery_gain"])
def test_whatever_does_not_beat_chance_ranks_last(measure):
    found = ranks(field(10), measure, {"d": 3 / 7}).loc["d"]
    assert found["sources"] == 1
    assert (found.drop("sources") == 10).all()


def test_avoiding_surplus_by_losing_the_sources_does_not_beat_chance():
    lossy = rows("lossy", always(SOURCES, 10)).assign(recovery=0.2)
    assert not beats_chance(finished(lossy), "surplus_avoided")


def test_a_steady_gain_beats_chance_even_where_most_surplus_is_forced():
    large = rows("large", always(range(40), 5)).assign(surplus=[27, 27, 28, 27, 27], recovery=1.0)
    assert beats_chance(finished(large.assign(surplus_random=30.0)), "surplus_avoided")
    assert not beats_chance(finished(large.assign(surplus_random=28.0)), "surplus_avoided")


@pytest.mark.parametrize("size", [4, 6, 8, 12, 26])
def test_random_subsets_all_but_never_beat_chance(size):
    trials = 200
    drawn = finished(rows("random", at_random(size, 5 * trials, np.random.default_rng(size))))
    runs = [run for _, run in drawn.groupby(drawn["seed"] // 5)]
    for measure in ("surplus_avoided", "recovery_gain"):
        assert sum(beats_chance(run, measure) for run in runs) <= 0.005 * trials
