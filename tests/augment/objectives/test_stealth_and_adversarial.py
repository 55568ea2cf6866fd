"""The stealth and adversarial objectives, from their kernels to the tables that they make."""

import json
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, spearmanr
from sklearn.neighbors import KNeighborsClassifier

from featforge import GPMVRFC, GPRFC, InputError, Recipe, audit, load_dataset
from featforge.augment.objectives import SearchSetup
from featforge.augment.objectives.adversarial import (
    Aim,
    CompiledAdversarial,
    PlainAdversarial,
    gain,
    mdl_gain,
    new_classes,
    set_aims,
)
from featforge.augment.objectives.stealth import CompiledStealth, PlainStealth
from featforge.augment.recipe.groups import MinMax, Ranks
from featforge.augment.variants import make_variant
from featforge.evaluation.audit import is_stealthy
from featforge.gp import outputs as outputs_module
from featforge.gp.compiled_engine import populations
from featforge.gp.contest import LOST
from featforge.gp.population import INVALID, trees_of
from featforge.gp.primitives import execute, to_unit
from featforge.gp.settings import SearchSettings
from featforge.information.discrete import mdl_information_gain
from featforge.problems.splits.protocol import prepare, split_rows
from featforge.selection.information import information_gain_ranking

SETTINGS = SearchSettings(population_size=96, initial_depth=4)
SMALL = {"population_size": 64, "generations": 8}
AIMS = {"leader": Aim(0.5, 0.49, True), "follower": Aim(0.2, 0.3, False)}
KINDS = ["stealth", *AIMS]
HARD = ["stealth", "adversarial"]
# Continuous, heavily tied, and longer than the sample in which nearest rows are found.
GROUPS = [("wine", [6, 7, 8]), ("dermatology", [4, 5, 6, 7, 8]), ("wdbc", [0, 1])]


def problem(name, columns, kind, reuse=True):
    """Return what trees read, the compiled objective and its plain twin."""
    X, y = load_dataset(name)
    values, labels = X.to_numpy(float)[:, columns], pd.factorize(y)[0]
    X, inputs = MinMax.fit(values).scale(values), Ranks.fit(values).scale(values) + 0.001
    setup = SearchSetup(X, SETTINGS, 0, kind, labels, AIMS.get(kind))
    if kind == "stealth":
        return inputs, CompiledStealth(setup, reuse), PlainStealth(setup)
    return inputs, CompiledAdversarial(setup, reuse), PlainAdversarial(setup)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("name", "columns"), GROUPS)
def test_compiled_fitness_is_its_plain_twins(name, columns, kind):
    inputs, compiled, plain = problem(name, columns, kind)
    compared = set()
    for population, _ in islice(populations(inputs, compiled, SETTINGS, 0), 0, 16, 3):
        valid = (population.fitness > LOST) & (population.keys != INVALID).all(axis=1)
        for i in np.flatnonzero(valid)[-4:]:
            raws = [execute(tree, inputs) for tree in trees_of(population, i)]
            Y = np.column_stack([to_unit(raw, raw.min(), raw.max()) for raw in raws])
            assert population.fitness[i] == pytest.approx(plain.valid(Y), abs=1e-9)
            compared.add(population.fitness[i])
    assert len(compared) > 8


@pytest.mark.parametrize("cramped", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("name", "columns"), GROUPS[:2])
def test_short_cuts_pick_the_same_winners(name, columns, kind, cramped, monkeypatch):
    inputs, thorough, _ = problem(name, columns, kind, reuse=False)
    if cramped:
        monkeypatch.setattr(outputs_module, "_STORE_BYTES", 1)
    quick = populations(inputs, problem(name, columns, kind)[1], SETTINGS, 1)
    slow = populations(inputs, thorough, SETTINGS, 1, short_cuts=False)
    n_skipped = 0
    for (ours, chosen), (theirs, expected) in islice(zip(quick, slow, strict=True), 20):
        np.testing.assert_array_equal(chosen, expected)
        scored = ours.fitness > LOST
        np.testing.assert_array_equal(ours.fitness[scored], theirs.fitness[scored])
        assert (theirs.fitness > LOST).all()
        n_skipped += (~scored).sum()
    # A follower has no accuracy to compute, and so little to skip.
    assert n_skipped > (0 if kind == "follower" else 20)


@pytest.mark.parametrize("name", ["wine", "dermatology", "vehicle", "libras"])
def test_the_compiled_gain_is_the_rankings(name):
    X, y = load_dataset(name)
    X, labels = X.to_numpy(float)[:, :20], pd.factorize(y)[0]
    classes = new_classes(labels)
    for x, expected in zip(X.T, mdl_information_gain(X, labels), strict=True):
        levels, order = rankdata(x, "dense").astype(np.int32), np.argsort(x).astype(np.uint32)
        assert mdl_gain(classes, levels, order) == pytest.approx(expected, abs=1e-10)


def test_the_group_of_the_best_source_leads_and_must_pass_the_runner_up():
    X, y = load_dataset("wine")
    X, labels = X.to_numpy(float), pd.factorize(y)[0]
    aims = set_aims([X[:, :3], X[:, 6:9]], X[:, 12:], labels)
    assert [aim.leads for aim in aims] == [False, True]
    assert aims[0].least < aims[0].bar == aims[1].bar == gain(X[:, 12], labels) < aims[1].least


def test_stealth_columns_pass_the_audit_on_a_new_table_and_are_no_accident_of_its_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        np.exp(rng.normal(size=(600, 3)) + rng.normal(size=(600, 1))), columns=[*"abc"]
    )
    gp = GPMVRFC(objective="stealth", group_size=3).fit(X[:300])
    fitted, unseen = (audit(gp.transform(rows), gp.recipe_) for rows in (X[:300], X[300:]))
    assert is_stealthy(fitted).mean() >= 0.8
    # A correlation on other rows differs by chance, with a standard error near 1 / sqrt(rows).
    assert unseen["visibility"].max() <= 0.3 + 3 / np.sqrt(300)
    assert (unseen["group_r2"] >= 0.7).mean() >= 0.8


def test_decoys_lower_the_rankings_test_accuracy_without_being_copies():
    X, y = load_dataset("wine")
    split = split_rows(y, 200)
    table, recipe = make_variant(
        "adversarial", X, y, seed=200, leftover="keep", train_rows=split[0]
    )

    def top_five(table):
        X_train, y_train, X_test, y_test = prepare(table, y, split)
        top = information_gain_ranking(X_train, y_train)[:5]
        return KNeighborsClassifier(3).fit(X_train[:, top], y_train).score(X_test[:, top], y_test)

    assert top_five(table) <= top_five(X) - 0.05
    for group in recipe.groups:
        own = table[[column.name for column in group.created] + list(group.sources)]
        assert np.abs(np.triu(spearmanr(own).statistic, 1)[:10]).max() <= 0.8


@pytest.mark.parametrize(
    ("variant", "options"), [("adversarial", {}), ("gpmvrfc", {"objective": "adversarial"})]
)
def test_test_rows_change_no_adversarial_column(variant, options):
    X, y = load_dataset("iris")
    train, test = split_rows(y, 0)

    def made(X, y):
        fixed = {"seed": 0, "leftover": "keep", "train_rows": train, "fit_rows": "all"}
        return make_variant(variant, X, y, **fixed, **options, **SMALL)[0]

    def shuffled(table, rows):
        order = np.arange(len(table))
        order[rows] = np.random.default_rng(0).permutation(rows)
        return table.iloc[order].reset_index(drop=True)

    table, moved = made(X, y), X.copy()
    moved.iloc[test] *= 2
    assert made(X, shuffled(y, test)).equals(table)
    assert made(moved, y).iloc[train].equals(table.iloc[train])
    assert not made(X, shuffled(y, train)).equals(table)


@pytest.mark.parametrize("engine", ["compiled", "gplearn"])
@pytest.mark.parametrize("objective", HARD)
def test_a_recipe_replays_as_a_function_of_the_sources_alone(objective, engine, tmp_path):
    X, y = load_dataset("iris")
    X.iloc[3, 0], y = np.nan, y.astype(object).mask(y.index == 7)
    budget = {"population_size": 32, "generations": 4, "n_trees": 3}
    gp = GPMVRFC(objective=objective, engine=engine, **budget)
    table = gp.fit_transform(X, y)
    assert (gp.fitness_ > 0).all()
    assert gp.set_params(n_jobs=2).fit_transform(X, y).equals(table)
    gp.recipe_.save(tmp_path / "r.json")
    recipe, rows = Recipe.load(tmp_path / "r.json"), [9, 9, 3, 140, 9]
    assert recipe.replay(X).differing == ()
    assert recipe.apply(X.iloc[rows]).equals(table.iloc[rows])
    assert recipe.apply(X.iloc[10:] * 3 - 5).iloc[:, 4:].stack().between(0, 1).all()


def test_rank_scaling_follows_the_ranks():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.lognormal(size=999), rng.integers(3, size=999)])
    expected = 4 * (rankdata(values, axis=0) - 0.5) / 999 - 2
    scaled = Ranks.fit(values).scale(values)
    # A value stays between its two knots, which are 1/32 of the range apart.
    np.testing.assert_allclose(scaled[:, 0], expected[:, 0], atol=4 / 32)
    np.testing.assert_allclose(scaled[:, 1], expected[:, 1], atol=1e-6)


@pytest.mark.parametrize("knots", [[], [2.0, 1.0], [1.0]])
def test_damaged_knots_are_refused(knots, tmp_path):
    path = tmp_path / "r.json"
    GPMVRFC(objective="stealth", **SMALL).fit(load_dataset("iris")[0]).recipe_.save(path)
    document = json.loads(path.read_text())
    for field in ("knots", "ranks"):
        document["groups"][0]["scaling"][field][0] = knots
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"damaged recipe: at \$.groups\[0\]"):
        Recipe.load(path)


def test_what_cannot_work_is_refused():
    X, y = load_dataset("iris")
    adversarial = GPMVRFC(objective="adversarial", **SMALL)
    for gp, labels, message in [
        (adversarial, None, "needs a class for each row"),
        (adversarial, np.zeros(150), "1 different value"),
        (adversarial, np.arange(150) / 7, "150 different value"),
        (adversarial, y.astype(object).where(y.index % 25 == 0), "too few rows: 6"),
        (GPMVRFC(objective="stealth", group_size=1), None, "group_size must be 2 or more"),
        (GPRFC(objective="stealth"), None, "gprfc's objective must be one of"),
    ]:
        with pytest.raises(InputError, match=message):
            gp.fit(X, labels)
