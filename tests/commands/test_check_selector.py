from pathlib import Path

import pytest
from click.testing import CliRunner

from featforge.cli import main

CODE = """
import os, time
import numpy as np

class First:
    def __init__(self, n): self.n = n
    def fit(self, X, y): self.width = X.shape[1]
    def get_support(self): return np.arange(self.width) < self.n

class Indices(First):
    def get_support(self): return np.arange(self.n)

class FixedWidth(First):
    def fit(self, X, y): self.width = 13

class Slow(First):
    def fit(self, X, y): time.sleep(60)

class Restless(First):
    def fit(self, X, y): self.width, First.calls = X.shape[1], getattr(First, "calls", 0) + 1
    def get_support(self): return np.arange(self.width) < First.calls

class Empty: ...

def match(X, y): return np.abs(np.corrcoef(X.T, y)[-1, :-1])
def strongest(X, y, k): return np.argsort(-match(X, y))[:k]
def weakest(X, y, k): return np.argsort(match(X, y))[:k]
def from_one(X, y, k=1): return strongest(X, y, k) + 1
def ranks(X, y, k): return np.maximum(1, np.argsort(-match(X, y)).argsort() - k + 2)
def measured(X, y, k=2): return strongest(X, y, k) if y.dtype.kind == "f" else None
"""


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CODE)
    Path("broken.py").write_text("class A(:\n")
    Path("needy.py").write_text("import not_installed\n")
    return lambda line: CliRunner().invoke(main, ["check-selector", *line.split()])


def test_a_sound_selector(check):
    result = check("mine.py:strongest --k 3")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "Wine: chose 3 of 13" in result.stdout
    assert "regression, k = 2: chose 2 of 13 in" in result.stdout
    assert result.stdout.endswith("is sound.\n")


def test_a_selector_for_regression_alone(check):
    assert check("mine.py:measured").exit_code == 1
    assert check("mine.py:measured --task regression").stdout.endswith("is sound.\n")


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("mine.py:First -p n=0", "chose nothing"),
        ("mine.py:Restless -p n=0", "the same seed"),
        ("mine.py:weakest --k 2", "the wrong way round"),
        ("sklearn.feature_selection.SelectKBest --k 2", "f_classif, which is for classes"),
    ],
)
def test_warnings(check, line, warning):
    result = check(line)
    assert result.exit_code == 0
    assert warning in result.stderr
    assert "sound" not in result.stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gone.py:First", "there is no file gone.py"),
        ("mine.py", "write FILE.py:Class"),
        ("mine.py:first", "it defines Empty, First"),
        ("broken.py:A", "SyntaxError"),
        ("needy.py:A", "No module named 'not_installed' (needy.py, line 1)"),
        ("mine.py:First", "missing 1 required positional argument: 'n'"),
        ("mine.py:First -p n", "NAME=VALUE"),
        ("mine.py:First -p n=1 --k 2", "`k` cuts a ranking"),
        ("mine.py:Empty --k 1", "no fit(X, y)"),
        ("mine.py:Indices -p n=3", "one boolean per column (13)"),
        ("mine.py:FixedWidth -p n=3", "one boolean per column (26)"),
        ("mine.py:from_one", "Does it count from 1?"),
        ("mine.py:ranks --k 2", "positions repeat"),
        ("sklearn.linear_model.Lasso --k 2", "coef_ is all 0"),
        ("mine.py:Slow -p n=3 --time-limit 0.1", "time limit of 0.1 s"),
    ],
)
def test_the_cause_is_named_without_a_traceback(check, line, cause):
    result = check(line)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "Traceback" not in result.output
