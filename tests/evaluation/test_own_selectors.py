"""Users' classes: how they are loaded and called, and what happens when they fail."""

import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import psutil
import pytest
from sklearn.feature_selection import RFE, SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from skrebate import ReliefF
from twins.selections import score, select

from featforge import load_dataset
from featforge._seeds import derive_seed
from featforge.evaluation.calling import chooser
from featforge.evaluation.entries import Entry
from featforge.evaluation.selecting import was_killed
from featforge.evaluation.worker import Worker
from featforge.problems.splits.protocol import inner_folds, prepare, split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.selection.contract import Given

X, Y = load_dataset("iris")
DATA = prepare(X, Y, split_rows(Y, 0))
TASK = Given(DATA.X_train, DATA.y_train, inner_folds(DATA.y_train, 0), X_test=DATA.X_test)
VARIANTS = {"original": VariantTable(X), "narrow": VariantTable(X.iloc[:, :2])}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def choose(target, **block):
    """Run in this process, which has scikit-learn already."""
    return chooser(Entry.from_config("mine", {"class": target, **block}))(TASK, 0)


def write(fit, file="mine.py", head=""):
    """Write a selector that keeps every column unless the lines `fit` say otherwise."""
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(
        f"import os, sys, time, numpy as np\n{head}\n"
        "class Mine:\n"
        "    def __init__(self, random_state=0): self.seed = random_state\n"
        "    def get_support(self): return self.mask\n"
        "    def fit(self, X, y):\n"
        "        self.mask = [True] * X.shape[1]\n"
        f"        {fit}\n"
    )
    return f"{file}:Mine"


def run(target, variants=VARIANTS, worker=None, **block):
    entry = Entry.from_config("mine", {"class": target, **block})
    with nullcontext(worker) if worker else Worker() as process:
        return select(entry, variants, Y, 0, log="logs/mine.log", worker=process)


def test_rfe_and_select_k_best():
    model = {"class": "sklearn.linear_model.LogisticRegression", "params": {"C": 9}}
    rfe = RFE(LogisticRegression(C=9)).fit(TASK.X, TASK.y)
    found = choose("sklearn.feature_selection.RFE", params={"estimator": model})
    assert found.columns == rfe.get_support(indices=True).tolist()

    params = {"k": 3, "score_func": {"function": "sklearn.feature_selection.chi2"}}
    best = SelectKBest(chi2, k=3).fit(TASK.X, TASK.y)
    target = "sklearn.feature_selection.SelectKBest"
    assert choose(target, params=params).columns == best.get_support(indices=True).tolist()
    assert choose(target, params=params, k=1).columns == [best.scores_.argmax()]


def test_relieff_is_a_ranker():
    merits = ReliefF(n_neighbors=5).fit(TASK.X, TASK.y).feature_importances_
    found = choose("skrebate.ReliefF", params={"n_neighbors": 5})
    assert found.ranking == np.argsort(-merits).tolist()
    assert set(found.columns) == set(found.ranking[: len(found.columns)])


class Ranker:
    def __init__(self, **attributes):
        self.attributes = attributes

    def fit(self, X, y):
        vars(self).update(self.attributes)


@pytest.mark.parametrize(
    ("attributes", "ranking"),
    [
        ({"scores_": [np.nan, 2, -np.inf, 2]}, [1, 3, 2, 0]),
        ({"feature_importances_": np.array([0, 3, 1, 2], dtype=np.uint8)}, [1, 3, 2, 0]),
        ({"ranking_": [np.nan, 3, 1, 2]}, [2, 3, 1, 0]),
    ],
)
def test_each_kind_of_ranking(attributes, ranking):
    assert choose(f"{__name__}.Ranker", params=attributes, k=2)[:2] == (ranking[:2], ranking)
    assert choose(f"{__name__}.Ranker", params=attributes, k=9).columns == ranking


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({}, "no get_support"),
        ({"scores_": [1, 2]}, r"one number per column \(4\), but holds 2 values"),
        ({"get_support": lambda: None}, "but gave None"),
        ({"get_support": lambda: [0, 1, 2, 3]}, "one boolean per column"),
        ({"get_support": lambda: [0.5] * 4}, "one boolean per column"),
    ],
)
def test_wrong_answers(attributes, cause):
    with pytest.raises(ValueError, match=cause):
        choose(f"{__name__}.Ranker", params=attributes)


def test_what_a_selector_is_given():
    checks = "X.dtype == float and X.min() == 0 and X.max() == 1 and set(y) == {0, 1, 2}"
    target = write(f"assert {checks}; print(len(X), self.seed); X[:] = y[:] = 7")
    assert [record["status"] for record in run(target, repeats=2).values()] == ["ok", "ok"]
    lines = [f"105 {derive_seed(0, 'repeat', repeat)}" for repeat in range(2)]
    assert Path("logs/mine.log").read_text().splitlines() == lines * 2


def test_random_columns_are_reproducible_and_score_as_random():
    target = write("self.mask = np.random.permutation(X.shape[1]) < 2")
    wide = {"original": VariantTable(X), "again": VariantTable(X)}
    found = score({"mine": run(target, wide, repeats=5)}, wide, Y, 0)
    chosen = found.selections.groupby(["variant", "repeat"]).column.agg(frozenset)
    assert chosen["original"].tolist() == chosen["again"].tolist()
    assert chosen.nunique() > 1
    assert (found.scores.surplus == found.scores.surplus_random).all()


def test_siblings_of_the_same_name_stay_apart():
    with Worker() as worker:
        for folder, n, head in (("one", 1, "from helper import N"), ("two", 3, "import helper")):
            count = "N" if folder == "one" else "helper.N"
            # Python has a module called selectors too.
            target = write(f"self.mask = np.arange(4) < {count}", f"{folder}/selectors.py", head)
            Path(folder, "helper.py").write_text(f"N = {n}\n")
            record = run(target, {"v": VariantTable(X)}, worker)["v"]
            assert len(record["repeats"][0]["columns"]) == n


def test_a_ranker_by_import_path_gets_a_curve():
    Path("random.py").write_text("raise SystemExit('not the standard module')\n")
    Path("spread.py").write_text("class S:\n    def fit(self, X, y): self.scores_ = X.std(0)\n")
    curves = score({"mine": run("spread.S", k=1)}, VARIANTS, Y, 0).curves
    assert curves.n.tolist() == [1, 2, 3, 4, 1, 2]
    assert set(curves.classifier) == {"knn"}


@pytest.mark.parametrize(
    ("fault", "status", "message", "killed"),
    [
        ("1 / 0", "error", "ZeroDivisionError: division by zero (mine.py, line 8)", False),
        ("sys.exit(0)", "error", "SystemExit", False),
        ("input()", "error", "EOFError", False),
        ("np.empty(2**58)", "error", "MemoryError", True),
        ("os._exit(0)", "crashed", "exit code 0", False),
        ("os.kill(os.getpid(), 11)", "crashed", "signal 11", False),
        ("os.kill(os.getpid(), 9)", "crashed", "signal 9", True),
    ],
)
def test_a_fault_on_one_variant_spares_the_next(fault, status, message, killed):
    failed, spared = run(write(f"if X.shape[1] == 4: {fault}")).values()
    assert (failed["status"], was_killed(failed), spared["status"]) == (status, killed, "ok")
    assert message in failed["message"]
    assert message in Path("logs/mine.log").read_text()


def has_ended(pid):
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_the_time_limit_ends_the_selectors_children_too():
    target = write("if X.shape[1] == 4: os.fork() or print(os.getpid()); time.sleep(120)")
    late, spared = run(target, time_limit=2).values()
    assert (late["status"], was_killed(late), spared["status"]) == ("timeout", False, "ok")
    assert has_ended(int(Path("logs/mine.log").read_text().splitlines()[-2]))


def test_the_worker_ends_with_a_parent_that_is_killed():
    target = write("print(os.getpid()); os.kill(os.getppid(), 9); time.sleep(120)")
    command = [sys.executable, "-m", "featforge", "check-selector", target, "--log", "log"]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert has_ended(int(Path("log").read_text()))
