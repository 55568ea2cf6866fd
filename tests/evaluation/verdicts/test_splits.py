import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from featforge.evaluation.verdicts.splits import group_stability, ranks, verdicts
from featforge.evaluation.verdicts.statistics import corrected_t


def table(dataset="d", **accuracies):
    """Scores of a variant with no created columns. None is a seed that failed."""
    return pd.DataFrame(
        {
            "dataset": dataset,
            "selector": selector,
            "seed": seed,
            "status": "ok" if accuracy is not None else "error",
            "accuracy": np.nan if accuracy is None else accuracy,
            **dict.fromkeys(["surplus", "surplus_random", "created_share_random"], 0.0),
            "recovery": 1.0,
            "recovery_random": 0.5,
        }
        for selector, values in accuracies.items()
        for seed, accuracy in enumerate(values)
    )


def judged(scores, reference, measure="accuracy"):
    found = verdicts(scores, reference)
    return found[found["measure"] == measure].set_index("selector")


def test_verdicts_follow_the_adjusted_p():
    rng = np.random.default_rng(0)
    base = rng.uniform(0.6, 0.8, 10)
    shifts = {"up": 0.1, "down": -0.1, "same": 0}
    others = {name: base + shift + rng.normal(0, 0.01, 10) for name, shift in shifts.items()}
    found = judged(table(base=base, **others).sample(frac=1, random_state=0), "base")

    t = [stats.ttest_rel(values, base).statistic for values in others.values()]
    p = 2 * stats.t.sf(np.abs(t) / np.sqrt(1 + 10 * 3 / 7), 9)
    assert list(found.loc[list(others), "p_adjusted"]) == pytest.approx(
        multipletests(p, method="holm")[1]
    )
    assert found["verdict"].to_dict() == {
        "base": "reference",
        "up": "better",
        "down": "worse",
        "same": "undecided",
    }


def test_holm_withdraws_a_marginal_verdict():
    base = np.full(5, 0.5)
    marginal = base + 0.04 + np.array([-2, -1, 0, 1, 2]) / 100
    assert judged(table(base=base, a=marginal), "base").loc["a", "verdict"] == "better"
    crowded = judged(table(base=base, a=marginal, b=base, c=base), "base")
    assert crowded.loc["a", "verdict"] == "undecided"


def test_only_seeds_that_both_finished_are_paired_and_five_are_needed():
    scores = table(
        base=[None, 0.5, 0.6, 0.5, 0.6, 0.5, 0.6],
        five=[0.0, 0.7, 0.8, 0.7, 0.8, 0.7, None],
        four=[0.0, 0.7, 0.8, 0.7, 0.8, None, None],
    )
    found = judged(scores, "base")
    assert list(found.loc["five", ["pairs", "verdict"]]) == [5, "better"]
    assert found.loc["five", "difference"] == pytest.approx(0.2)
    assert list(found.loc["four", ["pairs", "verdict"]]) == [4, ""]
    assert np.isnan(found.loc["four", "p"])


@pytest.mark.parametrize("reference", ["broken", "absent"])
def test_no_verdict_without_a_reference(reference):
    found = judged(table(broken=[None] * 6, mine=[0.9] * 6), reference).loc["mine"]
    assert (found["verdict"], found["note"]) == ("", "the reference has no result")
    assert found["mean"] == pytest.approx(0.9)


def test_redundancy_is_not_judged_where_there_is_none():
    assert set(verdicts(table(a=[0.5] * 6, b=[0.6] * 6), "a")["measure"]) == {"accuracy"}


def equal_selectors(trials, n_seeds, n_columns):
    """Return paired differences in accuracy, a row per table and a column per 70/30 split.

    Each selector keeps the best of its own columns, and the two sets are distributed alike. On any
    one table one of them is luckier, and splits of that table keep seeing the same luck.
    """
    rng = np.random.default_rng(0)
    # Table, class, row, column.
    X = rng.normal(size=(trials, 2, 50, 2 * n_columns)).astype(np.float32)
    X[:, 1] += 0.8
    differences = []
    for _ in range(n_seeds):
        train, test = np.split(X[:, :, rng.permutation(50)], [35], axis=2)
        centres = train.mean(axis=2, keepdims=True)
        right = np.abs(test - centres) < np.abs(test - centres[:, ::-1])
        accuracy = right.mean(axis=(1, 2)).reshape(trials, 2, n_columns)
        best = np.ptp(centres, axis=1).reshape(accuracy.shape).argmax(axis=2, keepdims=True)
        first, second = np.take_along_axis(accuracy, best, axis=2)[..., 0].T
        differences.append(first - second)
    return np.transpose(differences)


def false_verdicts(differences, test_ratio=3 / 7):
    # A verdict needs this p under 0.05, as the tests above show.
    return np.mean([corrected_t(row, test_ratio).p < 0.05 for row in differences])


def test_two_equally_good_selectors_get_at_most_five_percent_false_verdicts():
    differences = equal_selectors(trials=5000, n_seeds=40, n_columns=4)
    for n_seeds in (5, 10, 40):
        corrected, plain = (false_verdicts(differences[:, :n_seeds], r) for r in (3 / 7, 0))
        print(f"{n_seeds} seeds: {corrected:.1%} false verdicts, {plain:.1%} uncorrected")
        assert corrected <= 0.05 < plain


def test_mean_ranks_count_each_dataset_once_however_many_seeds_it_has():
    scores = pd.concat(
        [
            table("big", a=[0.9] * 40, b=[0.1] * 40, c=[0.1] * 40, partial=[1.0] * 40),
            table("small", a=[0.5], b=[0.7], c=[0.6], partial=[None]),
        ]
    )
    found = ranks(scores, "accuracy", {})
    assert found.mean().dropna().to_dict() == {"a": 2, "b": 1.75, "c": 2.25}
    assert found.count().to_dict() == {"a": 2, "b": 2, "c": 2, "partial": 0}
    assert ranks(scores, "surplus_avoided", {}).empty


def test_failing_on_a_hard_seed_does_not_lift_a_rank():
    found = ranks(table(steady=[0.9, 0.2], quitter=[0.8, None]), "accuracy", {})
    assert list(found.mean()) == [1, 2]


def test_stability_is_by_group_across_seeds_and_counts_empty_selections():
    def chosen(*rows):
        return pd.DataFrame(rows, columns=["seed", "repeat", "group"])

    # Two columns of a group count once, and repeats aren't compared with each other.
    steady = chosen((0, 0, "a"), (0, 0, "a"), (1, 0, "a"), (0, 1, "b"), (1, 1, "b"))
    assert group_stability(steady, pd.Series([0, 1]), n_groups=3) == 1
    # [[1, 0], [1, 0], [0, 0]]: a mean variance of 1/6, over (1/3)(2/3).
    gapped = chosen((0, 0, "a"), (1, 0, "a"))
    assert group_stability(gapped, pd.Series([0, 1, 2]), n_groups=2) == pytest.approx(1 / 4)
