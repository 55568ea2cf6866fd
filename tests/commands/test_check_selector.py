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
"""


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CODE)
    Path("broken.py").write_text("class A(:\n")
    Path("needy.py").write_text("import not_installed\n")
    return lambda line: CliRunner().invoke(main, ["check-selector", *line.split()])


def test_a_sound_selector(check):
    result = check("mine.py:First -p n=3")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "chose 3 of 13" in result.stdout


@pytest.mark.parametrize(
    ("line", "warning"),
    [("mine.py:First -p n=0", "chose nothing"), ("mine.py:Restless -p n=0", "the same seed")],
)
def test_warnings(check, line, warning):
    result = check(line)
    assert result.exit_code == 0
    assert warning in result.stderr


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
        ("mine.py:Slow -p n=3 --time-limit 0.1", "time limit of 0.1 s"),
    ],
)
def test_the_cause_is_named_without_a_traceback(check, line, cause):
    result = check(line)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "Traceback" not in result.output
