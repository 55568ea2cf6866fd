import copy
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from featforge import GPMVRFC, InputError, Recipe, load_dataset
from featforge.augment.recipe.format import content_checksum
from featforge.augment.recipe.groups import Group, MinMax, TreeColumn, count_earlier, mix, row_keys
from featforge.gp.trees import parse_tree

STORED = Path(__file__).with_name("version_1.recipe.json")
IRIS = load_dataset("iris")[0]
SMALL = {"population_size": 32, "generations": 3}


@pytest.fixture(scope="module")
def recipe():
    return GPMVRFC(**SMALL).fit(IRIS).recipe_


def test_a_saved_recipe_is_the_same_recipe(recipe, tmp_path):
    recipe.save(tmp_path / "a.json")
    loaded = Recipe.load(tmp_path / "a.json")
    assert loaded == recipe
    assert loaded.replay(IRIS).differing == ()
    loaded.save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def test_a_recipe_of_version_1_still_replays():
    # Its formulas use only exactly rounded arithmetic, so this holds on every CPU.
    assert Recipe.load(STORED).replay(IRIS).differing == ()


def test_checksums_tell_which_column_differs_and_ignore_other_tables(recipe):
    group = recipe.groups[0]
    shifted = replace(group.created[2], low=2 * group.created[2].low - group.created[2].high)
    changed = replace(group, created=(*group.created[:2], shifted, *group.created[3:]))
    altered = replace(recipe, groups=(changed, *recipe.groups[1:]))
    assert altered.replay(IRIS).differing == ("gpmvrfc_1_3",)
    assert altered.replay(IRIS[1:]).differing is None


def test_formulas_and_gplearn_programs_give_the_columns():
    gp = GPMVRFC(jitter=(0, 0), initial_depth=3, max_depth=3, **SMALL)
    wide = gp.fit_transform(IRIS)
    inputs = (IRIS - IRIS.min()) / (IRIS.max() - IRIS.min()) + 0.001
    for column in gp.recipe_.created:
        program = column.to_program()
        with np.errstate(all="ignore"):
            raw = program.execute(inputs[list(column.sources)].to_numpy())
        np.testing.assert_allclose(wide[column.name], (raw - raw.min()) / np.ptp(raw), atol=5.1e-6)
        assert str(program) == column.formula
        assert f"{column.name} = {column.formula}" in str(gp.recipe_)
        assert column.reads == tuple(name for name in IRIS if name in column.formula)


def test_new_rows_are_held_and_never_infinite():
    def column(name, formula, low, high):
        tree = parse_tree(formula, 2)
        return TreeColumn(name=name, sources=("a", "b"), tree=tree, low=low, high=high, fill=0.25)

    created = (
        column("sum", "add(X0, X1)", 0.0, 1.5),
        column("log", "log(add(X0, neg(X1)))", -1, 0),
    )
    group = Group(("a", "b"), MinMax((0.0, 0.0), (10.0, 10.0)), created=created)
    X = pd.DataFrame({"b": [0, 5, 5, 99, -3], "a": [10, 5, 1, 99, np.nan]})
    replay = Recipe("gpmvrfc", 0, {}, ("a", "b"), (group,), {}, ()).replay(X)
    np.testing.assert_array_equal(replay.table["sum"], [0.66667, 0.66667, 0.4, 1, np.nan])
    np.testing.assert_array_equal(replay.table["log"], [1, 0, 0.25, 0, np.nan])
    pd.testing.assert_frame_equal(replay.table[["b", "a"]], X)
    assert replay[1:4] == (3, 1, 3)


def test_a_row_out_of_range_is_served_as_the_nearest_in_range(recipe):
    far = IRIS[:3].assign(sepal_length=[100, 200, -1e300])
    near = far.clip(IRIS.min(), IRIS.max(), axis=1)
    np.testing.assert_array_equal(recipe.apply(far).iloc[:, 4:], recipe.apply(near).iloc[:, 4:])


def test_sources_are_found_by_name(recipe):
    moved = IRIS.iloc[:, ::-1].rename(columns=str.upper).assign(note="x")
    np.testing.assert_array_equal(recipe.apply(moved).iloc[:, 5:], recipe.apply(IRIS).iloc[:, 4:])
    assert recipe.apply(IRIS[:0]).shape == (0, 24)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (IRIS.drop(columns="petal_width"), "source 'petal_width' is not in the table"),
        (IRIS.assign(petal_width="wide"), "'petal_width' must hold numbers"),
        (IRIS.assign(petal_width=np.inf), "'petal_width' has an infinity"),
        (IRIS.assign(gpmvrfc_1_1=0), "already has the created columns 'gpmvrfc_1_1'"),
        (IRIS.to_numpy()[:, :3], "needs the recipe's 4 columns"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(recipe, X, message):
    with pytest.raises(InputError, match=message):
        recipe.apply(X)


def places(node, path=()):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield (*path, key)
        if isinstance(node[key], dict | list):
            yield from places(node[key], (*path, key))


def edited(document, place, value):
    result = node = copy.deepcopy(document)
    for key in place[:-1]:
        node = node[key]
    if value is ...:
        del node[place[-1]]
    else:
        node[place[-1]] = value
    return result


def test_any_edit_is_refused_and_with_a_fresh_checksum_is_refused_or_safe(tmp_path):
    document, path = json.loads(STORED.read_text()), tmp_path / "edited.json"
    values = [..., None, "x", -1, 2.0, 1e308, 10**400, [], {}, True]
    rng = np.random.default_rng(0)
    for place in places(document):
        for choice in rng.choice(len(values), size=2, replace=False):
            damaged = edited(document, place, values[choice])
            if damaged == document:
                continue
            path.write_text(json.dumps(damaged))
            with pytest.raises(InputError, match="recipe"):
                Recipe.load(path)
            path.write_text(json.dumps(damaged | {"checksum": content_checksum(damaged)}))
            try:
                table = Recipe.load(path).apply(IRIS[:5])
            except InputError:
                continue
            assert np.isfinite(table).all(axis=None), place


FIRST = ("groups", 0, "created", 0)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("version",), 2, "has version 2, and this featforge reads version 1"),
        ((*FIRST, "formula"), "__import__('os').getcwd()", r"groups\[0\]: '__import__' is not a"),
        ((*FIRST, "formula"), "add(X0, X2)", "'X2' is not a function or a source"),
        ((*FIRST, "formula"), "add(X0)", "not a whole formula"),
        ((*FIRST, "low"), float("nan"), "NaN is not a finite number"),
        ((*FIRST, "high"), ..., r"groups\[0\].created\[0\]: 'high' is a required"),
        ((*FIRST, "name"), "sepal_width", "repeats a name"),
        ((*FIRST, "fill"), 0.125, "changed since it was written"),
        (("groups", 0, "scaling", "kind"), "other", "scaling.kind: 'other' is not one of"),
    ],
)
def test_damage_is_named(tmp_path, place, value, message):
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(edited(json.loads(STORED.read_text()), place, value)))
    with pytest.raises(InputError, match=message):
        Recipe.load(path)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\x80\x04", b"[" * 10**5, b'{"format": "fe'], ids=len
)
def test_other_files_are_not_recipes(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(InputError, match="not a recipe"):
        Recipe.load(tmp_path / "other")


def test_reformatting_is_not_damage(tmp_path):
    text = json.dumps(json.loads(STORED.read_text()), indent=8, sort_keys=True)
    (tmp_path / "tidy.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert Recipe.load(tmp_path / "tidy.json") == Recipe.load(STORED)


def test_loading_imports_neither_numba_nor_scikit_learn():
    script = (
        "import sys, featforge, featforge.augment.variants; featforge.Recipe.load(sys.argv[1]);"
        "print(*{'numba', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, STORED], text=True) == "\n"


def test_the_hash_is_splitmix64():
    # The generator's first two outputs from the state 0.
    states = np.array([0, 0x9E3779B97F4A7C15], dtype=np.uint64)
    assert mix(states).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_equal_rows_are_counted_whatever_their_bits():
    rows = np.array([[0.0, np.nan], [1, 2], [-0.0, -np.nan], [2, 1], [0.0, np.nan]])
    assert count_earlier(row_keys(rows)).tolist() == [0, 0, 1, 0, 2]
