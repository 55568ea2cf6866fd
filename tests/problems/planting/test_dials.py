"""The dials of planted problems, their sweeps, and the signals of random curves."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from twins.planted import small, sources

from featforge import InputError, load_dataset, problems
from featforge.problems.measures import MEASURES
from featforge.problems.planting.draws import GRID, cosines
from featforge.problems.planting.learner import COSINES, _solve
from featforge.problems.planting.signals import TOGETHER

TECATOR = load_dataset("tecator")[0].iloc[:, :12]  # its columns are all but the same


def plain(n=1, **options):
    return problems.planted(TECATOR, n, **{"task": "regression", "variants": ()} | options)


def normal(problem):
    rows = len(problem.X)
    return stats.norm.ppf((problem.X * (rows - 1) + 0.5) / rows)


def explained_by_cells(y, *columns, bins=12):
    """Var(E[y | columns]) / Var(y), by brute force."""
    cells = [np.minimum(column * bins, bins - 1).astype(int) for column in columns]
    return pd.Series(y).groupby(cells).transform("mean").var() / y.var()


def test_dials_at_their_defaults_give_the_same_problems():
    for usual, same in zip(small(3), small(3, rows=400, noise=0.4, decoys=0), strict=True):
        assert usual.name == same.name
        assert np.array_equal(usual.X, same.X) and np.array_equal(usual.y, same.y)


def test_rows_columns_and_k():
    problem = small(1, rows=50, columns=100, k=7)[0]
    assert problem.X.shape == (50, 96)  # three copies, of two blocks of 16
    assert (problem.k, len(problem.parents), len(problem.nulls)) == (7, 7, 64)
    assert problem.score(problem.parents).score == 1 > problem.score(problem.parents[1:]).score


def test_a_sweep_changes_one_thing():
    quiet, loud, *_ = sweep = plain(2, noise=(0, 2), rows=4000, shapes="curves")
    assert np.array_equal(quiet.X, loud.X)
    assert (quiet.y.std(), (loud.y - quiet.y).std()) == pytest.approx((1, 2), rel=0.05)
    keys = pd.DataFrame(problem.key() for problem in sweep)
    assert keys["noise"].tolist() == [0, 2, 0, 2] and set(keys["sweep"]) == {"noise"}
    assert (keys["problem"].nunique(), keys["base"].nunique()) == (4, 2)

    few, many = plain(rows=np.array([50, 200]), shapes="pairs")
    assert np.array_equal(few.X.argsort(axis=0), many.X[:50].argsort(axis=0))
    two, nine = plain(k=[2, 9])
    assert np.array_equal(two.X, nine.X) and set(two.parents) < set(nine.parents)
    narrow, wide = plain(columns=[24, 120])
    assert np.array_equal(narrow.y, wide.y) and wide.key()["width"] == 120
    assert len({problem.id for problem in plain(k=[2, 3], decoys=[0, 1], twins=True)}) == 8


@pytest.mark.parametrize("shape", ["pairs", "triples"])
def test_a_pure_interaction_shows_in_no_fewer_parents_even_of_a_correlated_table(shape):
    k = TOGETHER[shape]
    problem = plain(shapes=shape, k=k, rows=40_000, noise=0)[0]
    parents = problem.X[:, problem.parents].T
    assert explained_by_cells(problem.y, *parents) > 0.85
    for left_out in range(k):
        assert explained_by_cells(problem.y, *np.delete(parents, left_out, axis=0)) < 0.01


def test_purity_is_the_share_that_no_single_parent_shows():
    problem = plain(shapes="pairs", k=2, purity=0.7, rows=40_000, noise=0)[0]
    alone = [explained_by_cells(problem.y, problem.X[:, p], bins=40) for p in problem.parents]
    assert alone == pytest.approx([0.15, 0.15], abs=0.02)


def test_suppressors_matter_by_their_difference_and_every_source_has_a_partner():
    problem = plain(shapes="suppressors", k=2, correlation=0.95, rows=20_000, noise=0)[0]
    z = normal(problem)
    partners = np.sort(np.corrcoef(z.T), axis=1)[:, -2]
    assert partners == pytest.approx(np.full(24, 0.95), abs=0.005)
    first, second = problem.parents
    difference = stats.rankdata(z[:, first] - z[:, second]) / len(z)
    assert explained_by_cells(problem.y, difference, bins=40) > 0.98
    assert explained_by_cells(problem.y, problem.X[:, first]) < 0.04


def test_decoys_carry_a_quarter_and_no_columns_cancel_their_noise():
    problem, twin = plain(shapes="pairs", k=4, decoys=4, rows=20_000, noise=0, twins=True)
    z = normal(problem)
    shares = [np.corrcoef(z[:, decoy], problem.y)[0, 1] ** 2 for decoy in problem.decoys]
    assert shares == pytest.approx([0.25] * 4, abs=0.025)
    # The mean of four has a quarter of signal, 3/8 of shared noise and 3/32 of their own.
    assert problem.score(problem.decoys).score == pytest.approx(0.25 / (0.25 + 15 / 32), abs=0.04)
    # The null copy has decoys too.
    correlations = (np.corrcoef(z[:, half].T) for half in (sources(problem), problem.nulls))
    assert np.abs(np.subtract(*(np.sort(c.ravel()) for c in correlations))).max() < 0.04
    differs = (problem.X != twin.X).any(axis=0)
    assert differs.sum() == 8 and differs[problem.decoys].all() and not len(twin.decoys)
    assert np.array_equal(problem.y, twin.y)


def test_what_was_taken_in_the_parents_place():
    problem = small(1, k=4, decoys=2, rows=2000)[0]
    kinds = [problem.parents, problem.stand_ins, problem.decoys, problem.nulls]
    assert sorted(np.concatenate(kinds)) == list(range(32))
    made, drawn = (f(problem.decoys, problem.created) for f in (np.intersect1d, np.setdiff1d))
    assert np.corrcoef(problem.X.T)[np.ix_(made, drawn)].max(axis=1) == pytest.approx([1, 1])
    chosen = [*problem.parents[:1], *problem.stand_ins[:2], *problem.decoys[:3], *problem.nulls[:4]]
    measures = ("parents_found", "stand_in_share", "decoy_share", "false_share")
    assert [MEASURES[m].of(problem, chosen) for m in measures] == [0.25, 0.2, 0.3, 0.4]


def test_rare_and_unordered_classes():
    ordered, shuffled = small(1, classes=4, ordered=(True, False))
    assert np.count_nonzero(pd.crosstab(ordered.y, shuffled.y)) == 4
    assert np.corrcoef(ordered.y, shuffled.y)[0, 1] == pytest.approx(0)
    two, three = small(1, classes=(2, 3), rare=0.05)
    assert (list(np.bincount(two.y)), list(np.bincount(three.y))) == ([380, 20], [20, 360, 20])


@pytest.mark.parametrize("tails", [1, 3])
def test_heavy_tailed_noise_is_students_t(tails):
    clean, noisy = plain(noise=[0, 0.5], tails=tails, rows=20_000)
    assert stats.kstest((noisy.y - clean.y) / 0.5, stats.t(tails).cdf).pvalue > 0.01


@pytest.mark.parametrize("shape", TOGETHER)
def test_a_copy_of_each_parent_gets_full_credit(shape):
    problem = small(1, shapes=shape, k=7)[0]  # two blocks, and a parent that is left over
    alike = np.corrcoef(problem.X.T)[problem.parents][:, problem.created]
    assert problem.score(problem.created[alike.argmax(axis=1)]).score > 0.99
    assert 0.99 < problem.ceiling <= 1


@pytest.mark.parametrize(("shape", "k"), [("curves", 2), ("triples", 6), ("suppressors", 4)])
def test_sufficiency_against_brute_force(shape, k):
    problem = plain(shapes=shape, k=k, rows=60_000, noise=0)[0]
    place = np.argsort(problem.origins)
    # One whole term, and then with another column for one of its parents.
    term = list(place[problem.generator.parents[: TOGETHER[shape]]])
    for chosen in (term, [*term[1:], problem.stand_ins[0]]):
        expected = explained_by_cells(
            problem.y, *problem.X[:, chosen].T, bins=[60, 50, 13][len(term) - 1]
        )
        assert problem.score(chosen).sufficiency == pytest.approx(expected, abs=0.05)


def test_the_learners_own_arithmetic():
    design, targets = np.hsplit(np.random.default_rng(0).normal(size=(50, 12)), [9])
    found = _solve(design.T @ np.hstack([design, targets]))
    assert found == pytest.approx(np.linalg.lstsq(design, targets, rcond=None)[0])
    # No machine's cosine or quantile can round to another point of the grid.
    ranks = (np.arange(GRID) + 0.5) / GRID
    waves = np.cos(np.pi * np.outer(ranks, np.arange(1, COSINES + 1)))
    assert np.abs(cosines(COSINES) - waves).max() < 0.5 / GRID - 1e-11
    quantiles = stats.norm.ppf((np.arange(GRID - 1) + 0.5) / (GRID - 1))
    assert np.abs(quantiles * GRID % 1 - 0.5).min() > 1e-8


@pytest.mark.parametrize(
    ("dials", "cause"),
    [
        ({"rows": [100, 5]}, "rows must be a whole number from 20 to 100,000, not 5"),
        ({"rows": []}, "empty"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"decoys": True}, "decoys must be a whole number"),
        ({"noise": float("nan")}, "noise must be a number"),
        ({"noise": "0.5"}, "noise must be a number"),
        ({"ordered": "no"}, "True or False"),
        ({"columns": 5}, "too few: .* take 12"),
        ({"rows": 100_000, "columns": 1000}, "rows times columns"),
        ({"rare": 0.005}, "a class would have 2 of the 400 rows"),
        ({"rare": 0.4, "classes": 4}, "0.25 or less"),
        ({"rare": 0.1, "task": "regression"}, "needs the task 'classification'"),
        ({"purity": 0.5}, "needs the shape 'pairs' or 'triples'"),
        ({"shapes": "triples", "k": 2}, "a k of 3 or more"),
    ],
)
def test_dials_that_make_no_problem_are_refused(dials, cause):
    with pytest.raises(InputError, match=cause):
        plain(**{"task": "classification"} | dials)
