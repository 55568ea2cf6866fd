"""What every declaration promises."""

import subprocess
import sys

import numpy as np
import pytest
from twins import knn as twin
from twins.given import SIGNAL, TASKS, choose, make_given

from featforge.selection import search
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.cut import cut

QUICK = {
    "forest": {"n_estimators": 10},
    "boosting": {"n_estimators": 10},
    "boruta": {"n_estimators": 15, "max_iter": 12},
}
RIVALS = [s for s in BUILT_IN.values() if not s.baseline and s.name != "combined"]
SIZED = [s.name for s in RIVALS if not s.own_size]


def run(name, given):
    return choose(name, given, **QUICK.get(name, {}))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", SIZED)
def test_told_k_it_finds_a_plain_signal(name, task):
    assert sorted(run(name, make_given(task, n_rows=240, k=2)).columns) == SIGNAL


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("selector", RIVALS, ids=lambda s: s.name)
def test_an_awkward_table_gives_a_sound_choice_and_the_same_again(selector, task):
    given = make_given(task, n_rows=40, max_features=4)
    given.X[:, 0], given.X[:, 1], given.X[:, 3] = 0, given.X[:, 2], given.X[:, 3] > 0.5
    given.y[0] = 3  # a class of one row, or an outlier
    X, y = given.X.copy(), given.y.copy()
    choice = run(selector.name, given)
    assert (given.X == X).all() and (given.y == y).all()
    assert choice == run(selector.name, given)
    assert len(set(choice.columns) & set(range(8))) == len(choice.columns)
    if selector.ranks and choice.columns:
        assert 1 <= len(set(choice.ranking)) == len(choice.ranking) <= 4


@pytest.mark.parametrize("name", SIZED)
def test_k_outranks_max_features_but_not_the_table(name):
    assert len(run(name, make_given("classification", 60, k=3, max_features=2)).columns) == 3
    assert len(run(name, make_given("regression", 60, k=20)).columns) == 8


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["sfs", "sbs", "sffs", "sfbs"])
@pytest.mark.parametrize("seed", range(3))
def test_a_search_told_k_gives_what_its_whole_path_has(name, task, seed):
    given = make_given(task, n_rows=40, seed=seed)
    scorer = twin.Scorer(given.X, given.y, given.folds, task=task)
    path = search.sequential_path(
        scorer, 8, forward=name in ("sfs", "sffs"), floating=name in ("sffs", "sfbs")
    )
    for k in path:
        assert choose(name, given._replace(k=k)).columns == path[k].subset
    if BUILT_IN[name].ranks:
        ranking = choose(name, given).ranking
        assert all(tuple(sorted(ranking[:k])) == path[k].subset for k in path)


@pytest.mark.parametrize("name", ["sfs", "sffs", "anova"])
def test_the_work_stops_at_max_features(monkeypatch, name):
    from featforge.selection.knn_search import Neighbours

    sizes, predict = [], Neighbours.predict

    def counted(self, subset, columns, add):
        sizes.append(len(subset) + add)
        return predict(self, subset, columns, add)

    monkeypatch.setattr(Neighbours, "predict", counted)
    choose(name, make_given("regression", n_columns=30, max_features=5))
    assert max(sizes) == 5


def test_a_ranking_is_cut_at_its_best_r2():
    given, ranking = make_given("regression"), [5, 0, 2, 1, 7, 3, 4, 6]
    scorer = twin.Scorer(given.X, given.y, given.folds, task="regression")
    best = np.argmax([scorer.score(ranking[:n]) for n in range(1, 9)]) + 1
    assert cut(given, ranking)[:2] == (tuple(sorted(ranking[:best])), ranking)


def test_a_tree_told_k_is_not_scored_by_its_own_predictions():
    given = make_given("regression")
    given = given._replace(X_test=given.X[:5])
    assert choose("tree", given).predictions == given.y[:5].tolist()
    assert choose("tree", given._replace(k=1)).predictions is None


def test_declaring_is_light_and_searching_needs_no_scikit_learn():
    code = """
import sys, pkgutil
from featforge.selection.catalogue import BUILT_IN
assert "numpy" not in sys.modules
pkgutil.resolve_name(BUILT_IN["sfs"].choose)
pkgutil.resolve_name(BUILT_IN["sfs"].warm_up)()
assert "sklearn" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
