"""The recipes in released/ were written by featforge 0.1.0, at commit 7db7d5c."""

from pathlib import Path

import pytest

from featforge import Recipe, load_dataset
from featforge.augment.variants import make_variant

FILES = sorted(Path(__file__).with_name("released").glob("*.recipe.json"))
X, y = load_dataset("iris")
X = X.iloc[:, :3]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_released_recipe_replays_and_its_seed_gives_the_same_bytes(path, tmp_path):
    replay = Recipe.load(path).replay(X)
    assert replay.differing == ()
    variant = path.name.removesuffix(".recipe.json")
    budget = {"population_size": 64, "generations": 8, "n_trees": 2}
    table, recipe = make_variant(
        variant, X, y, seed=3, leftover="drop", train_rows=range(0, 150, 2), **budget
    )
    recipe.save(tmp_path / path.name)
    assert (tmp_path / path.name).read_text() == path.read_text()
    assert table.equals(replay.table)
