"""Both engines' fitness against the authors' code, and against each other."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from twins.oracles import oracle

from featforge import InputError, load_dataset
from featforge.augment.evolving import evolve_group
from featforge.augment.objectives import SearchSetup, gpmvrfc
from featforge.augment.objectives.gpmvrfc import CompiledGPMVRFC, PlainGPMVRFC
from featforge.augment.objectives.gprfc import WORST, CompiledGPRFC, PlainGPRFC
from featforge.gp import outputs as outputs_module
from featforge.gp.compiled_engine import populations
from featforge.gp.contest import LOST, new_contest
from featforge.gp.outputs import count_invalid, fetch, new_memo, new_outputs, with_room
from featforge.gp.population import new_population, trees_of
from featforge.gp.primitives import execute, to_unit
from featforge.gp.settings import SearchSettings
from featforge.gp.trees import EXP, FIRST_SOURCE, LOG, NEG
from featforge.information.kraskov import z_scores
from featforge.information.kraskov_pairs import set_axis

CASES = oracle("fitness")["cases"]
MULTIVARIATE = SearchSettings(population_size=96, generations=12)
UNIVARIATE = replace(MULTIVARIATE, n_trees=5, initial_depth=15, max_crossover_size=15)
KINDS = ["paper", "release", "gprfc"]


def objectives(kind, X, reuse=True):
    """Return the settings, the compiled objective and its plain twin."""
    if kind == "gprfc":
        setup = SearchSetup(X, UNIVARIATE, 0)
        return UNIVARIATE, CompiledGPRFC(setup, reuse), PlainGPRFC(setup)
    setup = SearchSetup(X, MULTIVARIATE, 0, kind)
    return MULTIVARIATE, CompiledGPMVRFC(setup, reuse), PlainGPMVRFC(setup)


def group(name, columns, kind, n_rows=120):
    X = load_dataset(name)[0].to_numpy(float)[:n_rows, columns[:1] if kind == "gprfc" else columns]
    X = np.ascontiguousarray((X - X.min(axis=0)) / np.ptp(X, axis=0))
    return X, X + 0.001 + np.random.default_rng(0).uniform(1e-6, 1e-3, X.shape)


def plain_fitness(plain, trees, inputs):
    raws = [execute(tree, inputs) for tree in trees]
    with np.errstate(all="ignore"):
        n_invalid = sum(not 0 < np.ptp(raw) < np.inf for raw in raws)
    if n_invalid:
        return plain.invalid(n_invalid)
    return plain.valid(np.column_stack([to_unit(raw, raw.min(), raw.max()) for raw in raws]))


def score_columns(compiled, settings, Y, invalid):
    """Score one individual whose trees just read the columns of Y."""
    trees = [[LOG, NEG, EXP] * (t in invalid) + [FIRST_SOURCE + t] for t in range(Y.shape[1])]
    starts = np.cumsum([0, *map(len, trees)])
    population = new_population(np.concatenate(trees).astype(np.int16), starts, len(trees))
    outputs = new_outputs(Y, settings, compiled.slots, reuse=True)
    outputs = outputs._replace(subtrees=with_room(outputs.subtrees, 4))
    contest = new_contest(population.fitness, np.zeros((1, 1), np.int64), 1, bounded=True)
    if isinstance(compiled, CompiledGPRFC) and not invalid:
        # These cases have more decimals than a tree's output, so they go in after the rounding.
        terms = compiled._terms
        count_invalid(outputs, population, 0, 1)
        for t, column in enumerate(z_scores(Y).T + terms.noise[:-2]):
            slot = fetch(outputs, population, 0, t)
            outputs.derived[slot], terms.axes.order[slot] = 1, np.argsort(column)
            set_axis(terms.axes, slot, column.copy())
    compiled.score(outputs, population, contest)
    return population.fitness[0]


@pytest.mark.parametrize("objective", ["paper", "release"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_both_engines_match_the_authors(case, objective):
    X, Y, invalid = np.array(case["X"]), np.array(case["Y"]), case["invalid_trees"]
    settings, compiled, plain = objectives("gprfc" if case["method"] == "GPRFC" else objective, X)
    expected = pytest.approx(case.get(objective, case)["fitness"], abs=1e-9, rel=0)
    assert (plain.invalid(len(invalid)) if invalid else plain.valid(Y)) == expected
    assert score_columns(compiled, settings, Y, invalid) == expected


def test_an_exact_copy_of_a_tied_column_shares_about_everything():
    X = np.random.default_rng(0).integers(4, size=(400, 1)) / 3
    plain = PlainGPRFC(SearchSetup(X, UNIVARIATE, 0))
    # Each tree has MI near 1 with the source and with the others, so the two terms cancel.
    assert plain.valid(np.tile(X, 5)) == pytest.approx(0, abs=0.1)
    assert plain.base == pytest.approx(np.log(4), abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["wine", "dermatology"])
def test_compiled_scores_are_the_plain_ones(name, kind):
    X, inputs = group(name, [0, 1, 2], kind, n_rows=60)
    settings, compiled, plain = objectives(kind, X)
    n_valid = 0
    for population, _ in islice(populations(inputs, compiled, settings, 0), 0, 13, 4):
        for i in np.flatnonzero(population.fitness > LOST)[:40]:
            expected = plain_fitness(plain, trees_of(population, i), inputs)
            assert population.fitness[i] == pytest.approx(expected, abs=1e-9, rel=1e-9)
            n_valid += expected != WORST and expected != round(expected)
    assert n_valid > 50


@pytest.mark.parametrize("cramped", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "columns"), [("wine", [0, 1, 2]), ("wdbc", [0, 1]), ("dermatology", [4, 5, 6, 7, 8])]
)
def test_short_cuts_pick_the_same_winners(name, columns, kind, cramped, monkeypatch):
    X, inputs = group(name, columns, kind)
    settings, thorough, _ = objectives(kind, X, reuse=False)
    if cramped:
        monkeypatch.setattr(outputs_module, "_STORE_BYTES", 1)
    quick = populations(inputs, objectives(kind, X)[1], settings, 1)
    slow = populations(inputs, thorough, settings, 1, short_cuts=False)
    n_skipped = 0
    for (ours, chosen), (theirs, expected) in islice(zip(quick, slow, strict=True), 30):
        np.testing.assert_array_equal(chosen, expected)
        scored = ours.fitness > LOST
        np.testing.assert_array_equal(ours.fitness[scored], theirs.fitness[scored])
        assert (theirs.fitness > LOST).all()
        n_skipped += (~scored).sum()
    assert n_skipped > 50


def evolve(X, inputs, kind, engine, settings, seed=0, **options):
    method, objective = ("gprfc", "paper") if kind == "gprfc" else ("gpmvrfc", kind)
    choices = {"method": method, "objective": objective, "engine": engine}
    return evolve_group(X, inputs, **choices, settings=settings, seed=seed, **options)


@pytest.mark.parametrize("engine", ["compiled", "gplearn"])
@pytest.mark.parametrize("kind", ["paper", "gprfc"])
def test_a_search_improves_repeats_and_reports_its_true_fitness(kind, engine):
    X, inputs = group("wine", [0, 1], kind, n_rows=40)
    settings, _, plain = objectives(kind, X)
    short, ticks = replace(settings, population_size=32, generations=3), []
    early = evolve(X, inputs, kind, engine, short, progress=lambda: ticks.append(1))
    late = evolve(X, inputs, kind, engine, replace(short, generations=20))
    assert len(ticks) == 3
    assert late.fitness > early.fitness
    assert late.fitness == pytest.approx(plain_fitness(plain, late.trees, inputs), abs=1e-9)
    assert early == evolve(X, inputs, kind, engine, short)
    assert early != evolve(X, inputs, kind, engine, short, seed=1)


def test_a_function_can_be_the_objective():
    X, inputs = group("wine", [0, 1], "paper")
    settings = SearchSettings(n_trees=1, population_size=200, generations=10)

    def like_the_product(X, Y):
        return np.corrcoef(X[:, 0] * X[:, 1], Y[:, 0])[0, 1]

    assert evolve(X, inputs, like_the_product, "gplearn", settings).fitness > 0.99
    with pytest.raises(InputError, match="gplearn"):
        evolve(X, inputs, like_the_product, "compiled", settings)
    with pytest.raises(InputError, match="finite"):
        evolve(X, inputs, lambda X, Y: np.nan, "gplearn", settings)


@pytest.mark.parametrize("engine", ["compiled", "gplearn"])
def test_a_search_that_finds_nothing_valid_says_so(engine):
    X, inputs = group("wine", [0, 1], "paper")
    settings = SearchSettings(population_size=4, generations=1)
    with pytest.raises(InputError, match="no valid individual was found in 201 generations"):
        evolve(X, np.ones_like(inputs), "paper", engine, settings)


@pytest.mark.parametrize("kind", ["paper", "release"])
@pytest.mark.parametrize("name", ["wine", "wdbc"])
def test_a_sampled_search_improves_repeats_and_reports_its_exact_fitness(name, kind):
    X, inputs = group(name, [0, 1], kind)
    settings, _, plain = objectives(kind, X)

    def run(generations, **options):
        budget = replace(settings, generations=generations)
        return evolve(X, inputs, kind, "compiled", budget, **options)

    early, late = run(5, sample_rows=20), run(35, sample_rows=20)
    assert late.fitness > early.fitness
    assert late.fitness == pytest.approx(plain_fitness(plain, late.trees, inputs), abs=1e-9)
    assert late == run(35, sample_rows=20) != run(35)
    assert run(35, sample_rows=len(X)) == run(35)


def test_no_fitness_outlives_its_sample(monkeypatch):
    X, inputs = group("wine", [0, 1, 2], "paper")
    score, samples = gpmvrfc.score, set()

    def checked(terms, outputs, population, contest):
        score(terms, outputs, population, contest)
        if terms.fixed.n_scanned == len(X):  # the leader's exact fitness
            return
        samples.add(terms.fixed.rows.tobytes())
        afresh = population._replace(fitness=np.full(len(population.fitness), np.nan))
        unbounded = new_contest(afresh.fitness, contest.entrants, 1, bounded=False)
        score(terms._replace(memo=new_memo(False)), outputs, afresh, unbounded)
        scored = population.fitness > LOST
        np.testing.assert_array_equal(population.fitness[scored], afresh.fitness[scored])

    monkeypatch.setattr(gpmvrfc, "score", checked)
    evolve(X, inputs, "paper", "compiled", replace(MULTIVARIATE, generations=25), sample_rows=10)
    assert len(samples) == 3
