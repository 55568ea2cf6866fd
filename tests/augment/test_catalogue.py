import subprocess
import sys

import numpy as np
import pytest

from featforge import GPMVRFC, GPRFC, InputError, load_dataset
from featforge.augment.catalogue import OBJECTIVES, VARIANTS, Forms, Objective, evolved
from featforge.augment.parameters import METHODS, check_parameters, defaults
from featforge.augment.variants import make_variant

X, y = load_dataset("wine")
SMALL = {"population_size": 32, "generations": 2}
CONFIG = {
    **{"seeds": 3, "leftover": "drop", "fit_rows": "all", "engine": "compiled"},
    **{"objective": "release", "population_size": 64, "generations": {"gpmvrfc": 9, "gprfc": 4}},
    "gp": {"n_trees": {"gpmvrfc": 6, "gprfc": 3}, "group_size": None, "max_groups": None},
}


def make(variant, **options):
    return make_variant(variant, X, y, seed=0, leftover="keep", train_rows=X.index, **options)


def test_a_variant_takes_only_its_own_settings_from_a_config():
    search = {"fit_rows": "all", "engine": "compiled", "population_size": 64}
    shape = {"fit_rows": "all", "n_trees": 6, "group_size": None}
    expected = {
        "gpmvrfc": search | shape | {"generations": 9, "objective": "release"},
        "gprfc": search | {"generations": 4, "n_trees": 3, "objective": "release"},
        "stealth": search | shape | {"generations": 9},
        "noise": shape,
    }
    assert {name: VARIANTS[name].arguments(CONFIG) for name in expected} == expected
    limited = CONFIG | {"gp": {"max_groups": 2}}
    assert {variant.arguments(limited)["max_groups"] for variant in VARIANTS.values()} == {2}
    for size, expected in ((None, []), (128, ["gpmvrfc"])):
        sampled = CONFIG | {"gp": {"sample_rows": size}}
        assert [n for n, v in VARIANTS.items() if "sample_rows" in v.arguments(sampled)] == expected


@pytest.mark.parametrize(("method", "transformer"), [("gpmvrfc", GPMVRFC), ("gprfc", GPRFC)])
def test_the_declared_defaults_are_the_transformers(method, transformer):
    actual = {"group_size": 1, "sample_rows": None} | transformer().get_params()
    assert defaults(method).items() <= actual.items()
    others = set(actual) - set(defaults(method))
    assert others == {"exclude", "leftover", "n_jobs", "random_state", "verbose"}


@pytest.mark.parametrize("options", [{"max_groups": 2}, {"max_groups": 2, "n_trees": 3}])
@pytest.mark.parametrize("name", ["gpmvrfc", "gprfc", "linear"])
def test_the_declared_width_is_the_tables(name, options):
    assert make(name, **SMALL, **options)[0].shape[1] == VARIANTS[name].width(13, options)


@pytest.mark.parametrize("name", [name for name, variant in VARIANTS.items() if variant.evolves])
def test_costs_honour_the_limits_on_rows_and_groups(name):
    def seconds(rows, columns, **settings):
        return VARIANTS[name].seconds(rows, columns, settings)

    assert seconds(100_000, 10) < 1.5 * seconds(5000, 10)
    assert seconds(100_000, 10, max_rows=None) > 10 * seconds(5000, 10)
    assert seconds(500, 2000, max_groups=20) < seconds(500, 2000) / 10


class Flat:
    """Prefers columns with little spread."""

    def __init__(self, setup):
        pass

    def valid(self, Y):
        return 1 - Y.std(axis=0).mean()

    def invalid(self, n_invalid):
        return -float(n_invalid)


def test_a_new_objective_needs_only_its_declaration(monkeypatch):
    monkeypatch.setitem(sys.modules, "flat", sys.modules[__name__])
    flat = Objective("flat", "Flat", "", {"gpmvrfc": Forms("flat:Flat", "", (1, 0, 1))})
    monkeypatch.setitem(OBJECTIVES, "flat", flat)
    monkeypatch.setitem(VARIANTS, "flat", evolved("flat", "Flat", "", "gpmvrfc", flat))
    table, recipe = make("flat", engine="gplearn", max_groups=1, n_trees=2, **SMALL)
    assert recipe.settings["objective"] == "flat"
    expected = 1 - np.std(table.iloc[:, -2:].to_numpy(), axis=0).mean()
    assert recipe.groups[0].fitness == pytest.approx(expected, abs=1e-5)
    assert VARIANTS["flat"].seconds(178, 13, {}) == pytest.approx(4, abs=0.5)


@pytest.mark.parametrize("method", METHODS)
def test_settings_are_checked_without_a_table(method):
    check_parameters(defaults(method) | {"max_depth": 8}, method)
    for name, value in {"n_trees": 1, "max_rows": 5, "max_depth": 10**9, "max_groups": 0}.items():
        with pytest.raises(InputError, match=f"{name} must be a whole number .*, not {value}"):
            check_parameters({name: value}, method)
    with pytest.raises(InputError, match="initial_depth must not be more than max_depth"):
        check_parameters({"initial_depth": 9, "max_depth": 8}, method)
    with pytest.raises(InputError, match="min_initial_depth must not be more"):
        check_parameters({"min_initial_depth": 9, "max_depth": 8}, method)


def test_the_declarations_import_nothing_heavy():
    script = (
        "import sys, featforge.augment.catalogue; print(*{'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
