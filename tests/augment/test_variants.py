import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from featforge import GPMVRFC, GPRFC, InputError, Recipe, load_dataset
from featforge.augment import evolving
from featforge.augment.catalogue import CONTROL, PREPARATION, VARIANTS
from featforge.augment.evolving import draw_rows, fit_groups
from featforge.augment.recipe.groups import MinMax, checksum
from featforge.augment.variants import make_variant, original_table

X, y = load_dataset("wine")
TRAIN = np.flatnonzero(np.arange(len(X)) % 3)


def make(variant, table=X, labels=y, **options):
    defaults = {"seed": 0, "leftover": "keep", "population_size": 32, "generations": 2}
    return make_variant(variant, table, labels, train_rows=TRAIN, **defaults | options)


@pytest.mark.parametrize("fit_rows", ["all", "train"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_stored_recipe_gives_its_table_again(variant, fit_rows, tmp_path):
    table, recipe = make(variant, X.iloc[:, :5], fit_rows=fit_rows, group_size=2)
    recipe.save(tmp_path / "recipe.json")
    replay = Recipe.load(tmp_path / "recipe.json").replay(X.iloc[:, :5])
    pd.testing.assert_frame_equal(replay.table, table, check_exact=True)
    assert replay.differing == ()
    assert len(table) == len(X)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"leftover": "drop"},
        {"group_size": 5, "n_trees": 3},
        {"max_groups": 2, "leftover": "drop"},
    ],
)
def test_controls_have_gpmvrfcs_groups_and_width(options):
    evolved, recipe = make("gpmvrfc", **options)
    for control in ("linear", "noise"):
        table, own = make(control, **options)
        assert table.shape == evolved.shape
        assert [g.sources for g in own.groups] == [g.sources for g in recipe.groups]


def test_trimmed_is_the_original_without_its_leftovers():
    pd.testing.assert_frame_equal(make("trimmed")[0], X.drop(columns="proline"))


def test_linear_columns_are_distinct_lines_through_every_source():
    table, recipe = make("linear")
    for column in recipe.created:
        assert table[column.name].corr(X[column.reads[0]]) == pytest.approx(1, abs=1e-12)
    assert {column.reads[0] for column in recipe.created} == set(recipe.sources)
    assert not table.T.duplicated().any()


def test_noise_columns_are_independent_shuffles():
    table, recipe = make("noise")
    for column in recipe.created:
        assert sorted(table[column.name]) == sorted(X[column.sources[column.source]])
        assert column.reads == ()
    correlations = table.corr("spearman").to_numpy()[np.tril_indices(53, -1)][13 * 12 // 2 :]
    # Between independent columns, Spearman's correlation has a variance of 1 / (n - 1).
    assert np.mean(correlations**2) * (len(X) - 1) == pytest.approx(1, abs=0.15)
    assert not make("noise", seed=1)[0].equals(table)


def test_fitting_on_training_rows_leaves_the_rest_unseen():
    changed = X.astype(float)
    changed.iloc[::3] *= 3
    first, second = (make("gpmvrfc", table, fit_rows="train")[0] for table in (X, changed))
    np.testing.assert_array_equal(first.iloc[TRAIN], second.iloc[TRAIN])
    assert not make("gpmvrfc", changed)[0].iloc[TRAIN].equals(second.iloc[TRAIN])


def test_only_training_labels_reach_a_search(monkeypatch):
    seen, evolve = [], evolving.evolve_group

    def record(*arrays, labels, **options):
        seen.append(labels)
        return evolve(*arrays, labels=labels, **options)

    monkeypatch.setattr(evolving, "evolve_group", record)
    for variant in ("gpmvrfc", "adversarial"):
        make(variant, X.iloc[:, :2])
    assert len(set(seen[0])) == 1
    np.testing.assert_array_equal(seen[1], y[TRAIN] - 1)


def test_the_original_loses_constant_columns_only_on_request():
    table = load_dataset("segmentation")[0]
    assert original_table(table, "keep").equals(table)
    assert set(table) - set(original_table(table, "drop")) == {"region_pixel_count"}
    assert original_table(table, "drop", ["region_pixel_count"]).equals(table)


def test_unknown_choices_are_refused():
    with pytest.raises(InputError, match="no variant is called 'cubic'"):
        make("cubic")
    with pytest.raises(InputError, match="fit_rows"):
        make("linear", fit_rows="test")


def test_results_change_only_with_their_version():
    """If a checksum here changes, raise its version too, so that stored tables are made again."""
    groups = [group.sources for group in make("trimmed")[1].groups]
    prepared = fit_groups(X, groups, MinMax, 0.001, (1e-6, 1e-3), seed=0)
    inputs = np.hstack([r.inputs[draw_rows(r.complete, 100, seed=0)] for _, r in prepared])
    controls = np.hstack([make(control)[0] for control in ("linear", "noise")])
    assert (PREPARATION, checksum(inputs)) == (1, "48056b014ca7db0c")
    assert (CONTROL, checksum(controls)) == (1, "499e611c00021035")


@pytest.mark.parametrize(("variant", "transformer"), [("gpmvrfc", GPMVRFC), ("gprfc", GPRFC)])
def test_a_variants_recipe_is_the_transformers_byte_for_byte(variant, transformer, tmp_path):
    X, y = load_dataset("iris")
    budget = {"population_size": 64, "generations": 3, "n_trees": 2}
    options = {"seed": 4, "leftover": "keep", "train_rows": X.index, **budget}
    make_variant(variant, X, y, **options)[1].save(tmp_path / "variant")
    transformer(random_state=4, **budget).fit(X).recipe_.save(tmp_path / "transformer")
    assert (tmp_path / "variant").read_bytes() == (tmp_path / "transformer").read_bytes()
    with pytest.raises(InputError, match="unknown setting 'population'"):
        make_variant(variant, X, y, population=9, **options)


def test_evolving_a_variant_needs_no_scikit_learn():
    modules = "featforge.augment.evolving, featforge.augment.objectives.gpmvrfc"
    code = f"import sys, {modules}; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
