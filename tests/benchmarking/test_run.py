"""`benchmark`, as a notebook uses it."""

import random
import shlex
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import RFE, SelectKBest, f_classif
from sklearn.linear_model import RidgeClassifier
from twins.planted import small

from featforge import BenchmarkResult, InputError, benchmark, load_dataset, problems
from featforge.evaluation.entries import Entry
from featforge.evaluation.selecting import select
from featforge.selection.catalogue import BUILT_IN


def run(selectors, tests=None, **options):
    return benchmark(selectors, small() if tests is None else tests, verbose=False, **options)


def own(result, name):
    return result.scores[result.scores["selector"] == name].reset_index(drop=True)


def top(X, y, k):
    return np.argsort(-f_classif(X, y)[0], kind="stable")[:k]


class Told:
    def fit(self, X, y, k):
        self.support_ = np.isin(np.arange(X.shape[1]), top(X, y, k))


class Ranker:
    def fit(self, X, y):
        self.scores_ = f_classif(X, y)[0]


class Neighbours:
    """Its k is not a number of columns."""

    def __init__(self, k=2):
        self.k = k

    def fit(self, X, y):
        self.support_ = np.arange(X.shape[1]) < self.k


def test_each_way_of_being_told_k():
    best = SelectKBest()
    told = {"function": top, "fit": Told, "instance": Told(), "ranker": Ranker, "best": best}
    untold = {"three": SelectKBest(k=3), "neighbours": Neighbours, "two": lambda X, y: {0, 1}}
    rfe = {"rfe": RFE(RidgeClassifier()), "set": RFE(RidgeClassifier(), n_features_to_select=7)}
    tests = small(variants=())  # copies would tie, and libraries break ties differently
    result = run(told | untold | rfe, tests)
    expected = [problem.score(top(problem.X, problem.y, problem.k)).score for problem in tests]
    for name in told:
        assert own(result, name)["score"].tolist() == expected
    board = result.leaderboard
    assert set(board.index[board["own_size"]]) == {*untold, "set", "all_columns"}
    assert board.loc[[*untold, "set"], "size"].tolist() == [3, 2, 2, 7]
    assert own(result, "rfe")["n_selected"].tolist() == [problem.k for problem in tests]
    assert (best.k, hasattr(best, "scores_")) == (10, False)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_papers_selectors_are_told_k(task):
    names = [name for name, each in BUILT_IN.items() if each.default and not each.baseline]
    scores = run(names, small(2, task=task)).scores.query("role == 'built-in'")
    assert scores["message"].tolist() == [""] * 16
    assert (scores["n_selected"] == scores["k"]).all()


def test_failing_counts_as_0_and_is_shown():
    def fussy(X, y, k):
        return top(X, y, k) if y.max() == 1 else 1 / 0

    result = run([fussy, top])
    hard = np.array([problem.y.max() == 2 for problem in small()])
    assert 0 < result.leaderboard.loc["fussy", "failed"] == hard.sum() < 6
    assert result.leaderboard.loc["fussy", "score"] == pytest.approx(
        (own(result, "top")["score"] * ~hard).mean()
    )
    assert own(result, "fussy")["message"][hard].str.startswith("ZeroDivisionError").all()


RANDOM, UNSEEDED = np.random.default_rng(0), {"legacy": np.random.RandomState()}


def by_module(X, y, k):
    return UNSEEDED["legacy"].permutation(RANDOM.permutation(X.shape[1]))[:k]


class ByClass:
    dice = random.Random()

    def fit(self, X, y, k):
        self.support_ = np.isin(range(X.shape[1]), self.dice.sample(range(X.shape[1]), k))


def by_closure(draw=RANDOM.choice):
    return lambda X, y, k: draw(X.shape[1], k, replace=False)


def test_jobs_change_nothing_and_the_global_generator_is_left_alone():
    selectors = {
        "trees": ExtraTreesClassifier(5),
        "dice": lambda X, y, k: np.random.permutation(X.shape[1])[:k],
        "module": by_module,
        "class": ByClass(),
        "closure": by_closure(),
    }
    np.random.seed(1)
    one, two = (run(selectors, n_jobs=n).scores.drop(columns="seconds") for n in (1, 2))
    pd.testing.assert_frame_equal(one, two)
    assert np.random.random() == np.random.RandomState(1).random()
    assert RANDOM.random() == np.random.default_rng(0).random()
    assert set(one["status"]) == {"ok"}
    assert one.groupby("selector")["columns"].nunique()[["module", "class", "closure"]].min() > 3


def test_a_selector_can_reach_no_answer_and_spoil_no_rows():
    def shown(target):
        spy = Mock(needs={}, **{"run.return_value": []})
        select(Entry("a", target), problem, worker=spy)
        return spy.run.call_args.args[1][0]

    problem = small()[0]
    assert shown("mine.py:Mine").answer is shown("jmi").answer is None
    assert shown("parents").answer == problem.parents.tolist()

    def vandal(X, y):
        assert X.base is None and X.flags.c_contiguous
        X[:] = y[:] = 0
        return []

    after = run([vandal, top])
    assert after.leaderboard["failed"].sum() == 0
    assert own(after, "top")["score"].equals(own(run([top]), "top")["score"])


def test_a_users_name_wins_over_a_built_ins():
    board = run({"random": top, "jmi": lambda X, y: [0]}).leaderboard
    assert board["role"].to_dict() == {
        **dict.fromkeys(["random", "jmi"], "user"),
        **dict.fromkeys(["parents", "random (built-in)", "all_columns"], "baseline"),
    }
    assert board.loc["jmi", "size"] == 1


def test_trivial_selectors_are_worse_than_jmi():
    def unlike(X, y):
        alike = np.abs(np.corrcoef(X.T)) > 0.8
        return ~np.tril(alike, -1).any(axis=1)

    trivial = {"top": lambda X, y: top(X, y, 1), "all": lambda X, y: range(X.shape[1])}
    tests = problems.suite("v1", draw=1)[:18]
    result = run(trivial | {"unlike": unlike, "jmi": "jmi"}, tests)
    assert result.compare("jmi")["verdict"].to_dict() == dict.fromkeys(
        ["top", "all", "unlike"], "better"
    )
    assert result.compare("top").loc["jmi", "verdict"] == "worse"
    with pytest.raises(InputError, match="is a baseline"):
        result.compare("parents")


def test_real_labels():
    X, y = load_dataset("wine")
    result = run({"mine": Ranker, "jmi": "jmi"}, problems.real(X, y, seeds=5, variants=["linear"]))
    assert list(result.leaderboard["role"])[2:] == ["baseline"] * 2
    assert result.leaderboard.loc["mine", "score"] == pytest.approx(
        own(result, "mine")["accuracy"].mean()
    )
    assert list(result.compare("mine").index) == ["jmi"]
    assert "mine" in repr(result)
    everything = own(result, "all_columns").query("variant == 'original'")["columns"]
    assert shlex.split(everything[0]) == sorted(X.columns)


@pytest.mark.parametrize(
    ("selectors", "tests", "cause"),
    [
        ({"a": "nope"}, None, "'nope' is not built in"),
        ({"a": 3}, None, "expected a built-in's name"),
        ([top, top], None, "two selectors are called 'top'"),
        (["true_sources"], None, "real labels"),
        ([top], [], "no problems"),
        ([top], [1], "must come from"),
    ],
)
def test_bad_arguments(selectors, tests, cause):
    with pytest.raises(InputError, match=cause):
        run(selectors, tests)


def test_a_problem_counts_once():
    with pytest.raises(InputError, match="listed twice"):
        run([top], small() + small())


def test_saving_loading_and_merging(tmp_path):
    first = run({"=1+1": top, "NA": lambda X, y: 1 / 0})
    first.save(tmp_path)
    assert "=1+1" in (tmp_path / "report.html").read_text()
    assert "\n=1+1" not in (tmp_path / "scores.csv").read_text()
    loaded = BenchmarkResult.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.leaderboard, first.leaderboard)

    merged = loaded.merge(run({"=1+1": top, "NA": Ranker}))
    assert list(merged.compare("NA").index) == ["=1+1", "NA (2)"]
    assert len(merged.scores) == 6 * 6
    with pytest.raises(InputError, match="not on the same problems"):
        loaded.merge(run([top], small(3)))
    (tmp_path / "scores.csv").write_text("selector\n")
    with pytest.raises(InputError, match="damaged"):
        BenchmarkResult.load(tmp_path)
