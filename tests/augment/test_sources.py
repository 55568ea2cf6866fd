"""Which columns the transformers evolve, and what becomes of the others."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from featforge import GPMVRFC, GPRFC, Recipe, load_dataset
from featforge.augment.sources import group_columns
from featforge.augment.variants import make_variant
from featforge.cli import main

X, y = load_dataset("wine")
SMALL = {"population_size": 32, "generations": 2, "n_trees": 2}


def test_the_seed_chooses_evenly_and_a_higher_limit_only_adds_groups():
    def chosen(limit, seed):
        return group_columns(X, 3, "keep", None, limit, seed)[0]

    every = chosen(None, 0)
    assert chosen(4, 1) == chosen(99, 2) == every
    draws = [chosen(1, seed)[0] for seed in range(100)]
    # Each count is binomial, with a mean of 25 and a standard deviation of 4.3.
    assert all(12 <= draws.count(group) <= 38 for group in every)
    assert all(draws[seed] in chosen(2, seed) for seed in range(10))


@pytest.mark.parametrize(("method", "dropped"), [(GPMVRFC, ["proline"]), (GPRFC, [])])
def test_groups_that_are_not_chosen_pass_through_even_under_drop(method, dropped, tmp_path):
    gp = method(max_groups=2, leftover="drop", **SMALL)
    wide = gp.fit_transform(X)
    assert len(gp.recipe_.groups) == 2
    pd.testing.assert_frame_equal(wide.iloc[:, :-4], X.drop(columns=dropped))
    assert list(wide) == list(gp.get_feature_names_out())
    gp.recipe_.save(tmp_path / "recipe.json")
    assert Recipe.load(tmp_path / "recipe.json").apply(X).equals(wide)


def test_the_command_takes_max_groups(tmp_path):
    options = ["--max-groups", "1", "--population", "32", "--generations", "2"]
    result = CliRunner().invoke(main, ["augment", "wine", "-o", tmp_path / "w.csv", *options])
    assert "Passed through as not among the groups that --max-groups chose" in result.output
    assert pd.read_csv(tmp_path / "w.csv").shape == (178, 13 + 1 + 10)


def test_numbers_as_names_survive_as_text():
    spectra = X.iloc[:, :4].set_axis([400, 402, 404, 406], axis=1)
    gp = GPMVRFC(exclude=[402], **SMALL)
    wide = gp.fit_transform(spectra)
    assert list(wide)[:4] == ["400", "402", "404", "406"]
    assert list(wide) == list(gp.get_feature_names_out())
    assert gp.recipe_.sources == ("400", "404")
    assert gp.recipe_.apply(spectra[[404, 400]]).iloc[:, 2:].equals(wide.iloc[:, 4:])
    assert make_pipeline(gp, KNeighborsClassifier(1)).fit(spectra, y).score(spectra, y) == 1


@pytest.mark.parametrize("variant", ["gpmvrfc", "noise"])
def test_variants_take_numbers_as_names(variant):
    spectra = X.iloc[:, :2].set_axis([400, 402], axis=1)
    table, recipe = make_variant(
        variant, spectra, y, seed=0, leftover="keep", train_rows=X.index, **SMALL
    )
    assert tuple(table)[:2] == recipe.sources == ("400", "402")


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
def test_row_labels_are_never_sources(name):
    labelled = X.iloc[:, :2].copy()
    labelled.insert(0, name, np.arange(len(X)))
    assert GPMVRFC(**SMALL).fit(labelled).recipe_.sources == tuple(X.columns[:2])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("variant", ["gpmvrfc", "gprfc", "linear", "stealth", "adversarial"])
def test_a_source_that_spans_all_floats_gives_the_columns_of_a_small_one(variant, tmp_path):
    small = pd.DataFrame(np.random.default_rng(0).uniform(-1.9, 1.9, (40, 2)), columns=["a", "b"])
    # The jitter hashes the values, and a power of two changes no other digit.
    given = {"seed": 0, "leftover": "keep", "train_rows": small.index, "jitter": (0, 0), **SMALL}
    expected, _ = make_variant(variant, small, small["b"] > 0, **given)
    huge = small.assign(a=small["a"] * 2.0**1023)
    table, recipe = make_variant(variant, huge, small["b"] > 0, **given)
    np.testing.assert_allclose(table.iloc[:, 2:], expected.iloc[:, 2:], atol=1e-5, equal_nan=False)
    recipe.save(tmp_path / "recipe.json")
    assert Recipe.load(tmp_path / "recipe.json").replay(huge).differing == ()
