"""Planted problems: their answer key, their mask and their score."""

import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from twins.planted import CHEATS, closed_form, leak, small, sources, unmasked

from featforge import InputError, load_dataset, problems
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.learner import SCORING_ROWS, TRAIN_ROWS, held_out_r2
from featforge.problems.planting.signals import SHAPES, signal


def test_the_answer_key_is_true_of_the_rows():
    for problem in small(4, task="regression", shapes="linear"):
        assert problem.X.shape == (400, 32)
        assert len(problem.parents) == problem.k in (3, 4)
        assert set(problem.parents) <= set(sources(problem))
        z = stats.norm.ppf((problem.X * 399 + 0.5) / 400)

        def r2(columns, z=z, y=problem.y):
            return LinearRegression().fit(z[:, columns], y).score(z[:, columns], y)

        assert r2(problem.parents) == pytest.approx(1 / 1.16, abs=0.05)
        assert r2(problem.nulls) < 0.1
        # Each plain copy has the ranks of one source, which is null if the copy is.
        for copy in problem.created:
            alike = np.flatnonzero(np.corrcoef(problem.X.T)[copy] > 0.999)
            assert len(set(alike) - set(problem.created)) == 1
            assert set(np.isin(alike, problem.nulls)) == {copy in problem.nulls}


def test_classes_are_two_or_three_of_equal_size():
    counts = [np.bincount(problem.y) for problem in small(12)]
    assert {len(own) for own in counts} == {2, 3}
    assert max(np.ptp(own) for own in counts) <= 1


def test_a_wide_problem():
    problem = small(1, wide=True)[0]
    assert problem.X.shape == (200, 992)
    assert len(problem.nulls) == 992 - 16


def test_a_twin_is_the_problem_without_its_created_columns():
    problem, twin = small(1, twins=True)
    kept = np.setdiff1d(np.arange(32), problem.created)
    assert np.array_equal(twin.X, problem.X[:, kept])
    assert np.array_equal(twin.y, problem.y)
    assert np.array_equal(kept[twin.parents], problem.parents)
    assert (twin.name, len(twin.created)) == (problem.name, 0)
    assert twin.score([0, 5, 9, 12]) == problem.score(kept[[0, 5, 9, 12]])


def test_seeds_and_tables_decide_the_problems():
    first = small()[0]
    assert np.array_equal(pickle.loads(pickle.dumps(first)).X, small(3)[0].X)
    assert not np.array_equal(first.X, small(random_state=1)[0].X)
    tables = {name: load_dataset(name)[0] for name in ("wine", "vehicle")}
    both = problems.planted(tables, 8, variants=())
    assert [problem.table for problem in both] == ["wine"] * 3 + ["vehicle"] * 3 + ["wine"] * 2
    assert len({problem.name for problem in both + small()}) == 14


@pytest.mark.parametrize("shape", SHAPES)
def test_the_signal_is_its_definition(shape):
    z = np.random.default_rng(0).normal(size=(5000, 5))
    u = 2 * stats.norm.cdf(z) - 1
    last = {
        "linear": [z[:, 3], z[:, 4]],
        "bent": [abs(u[:, 3]), np.sin(np.pi * u[:, 4])],
        "interaction": [u[:, 3] * u[:, 2], u[:, 4] * u[:, 3]],
    }
    signs = np.array([1, -1, 1, -1, 1])
    expected = stats.zscore(signs @ stats.zscore([*z.T[:3], *last[shape]], axis=1))
    assert np.abs(signal(shape, z, signs) - expected).max() < 0.005


def test_sufficiency_against_the_closed_form():
    random, errors = np.random.default_rng(0), []
    for problem in problems.planted(load_dataset("vehicle")[0], 10, variants=(), shapes="linear"):
        for _ in range(20):
            chosen = random.choice(sources(problem), random.integers(1, 9), replace=False)
            errors.append(problem.score(chosen).sufficiency - closed_form(problem, chosen))
    assert np.abs(errors).mean() <= 0.02
    assert abs(np.mean(errors)) <= 0.01


def test_the_ends_of_the_scale():
    for problem in small():
        assert problem.score(problem.parents) == (1, 1, 0)
        assert problem.score(problem.nulls[:3]) == (0, 0, 1)
        assert problem.score([]) == (0, 0, 0)
        assert problem.score(np.ones(32, dtype=bool)) == (problem.k / 32, 1, 0.5)
        alike = np.corrcoef(problem.X.T)[problem.parents][:, problem.created]
        assert problem.score(problem.created[alike.argmax(axis=1)]).score >= 0.98
        fewer = problem.parents[1:]
        assert problem.score([*fewer, problem.nulls[0]]).score == problem.score(fewer).score < 1


@pytest.mark.parametrize("shape", SHAPES)
def test_the_learner_loses_nothing_on_the_parents_or_their_mirror_images(shape):
    z = Draws(0, "test").normal(SCORING_ROWS, 6)
    truth = signal(shape, z, np.ones(6))
    assert min(held_out_r2(z, truth), held_out_r2(np.exp(-z), truth)) > 0.995


@pytest.mark.slow
def test_the_learner_keeps_up_with_scikit_learns_on_evolved_columns():
    for problem in problems.suite("v1", draw=1)[:3]:
        # Every column that reads one of the parents, or the first few such.
        recipe, parents = (
            problem.model.recipe,
            {f"x{source}" for source in problem.generator.parents},
        )
        readers = [12 + n for n, made in enumerate(recipe.created) if parents & set(made.reads)]
        values, truth = problem.generator.scoring_rows(readers[::3])
        peer = HistGradientBoostingRegressor(early_stopping=False, random_state=0)
        peer.fit(values[:TRAIN_ROWS], truth[:TRAIN_ROWS])
        expected = peer.score(values[TRAIN_ROWS:], truth[TRAIN_ROWS:])
        assert held_out_r2(values, truth) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("chosen", [[32], [-1], [0.5], [True, False], "abc", None, [[1, 2]]])
def test_a_selection_that_names_no_columns_is_refused(chosen):
    with pytest.raises(InputError, match="the selection"):
        small()[0].score(chosen)


@pytest.fixture(scope="module")
def evolved():
    return list(problems.suite("v1", draw=1)[:36])


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.slow
def test_no_column_gives_away_what_it_is(evolved, cheat):
    for kind in ("created", "nulls"):
        tables = [(p.X, np.isin(np.arange(p.X.shape[1]), getattr(p, kind))) for p in evolved]
        assert 0.45 <= leak(cheat, tables) <= 0.55


@pytest.mark.parametrize("cheat", ["decimals", "spacing", "ties", "shape", "position"])
def test_the_same_cheats_work_without_the_mask(evolved, cheat):
    assert not 0.45 <= leak(cheat, [unmasked(problem) for problem in evolved]) <= 0.55
