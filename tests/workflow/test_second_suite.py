"""A suite is its own folder and one line. Here the line is in `sitecustomize`."""

import json
import os
import sys

import pandas as pd
import pytest

from featforge import BenchmarkResult

pytestmark = pytest.mark.slow

TOY = """
from pathlib import Path

from featforge.problems.frozen import Suite, Track
from featforge.problems.measures import Measure

FIRST = Measure(
    "first", "first column", "The least position.", lambda _, columns: min(columns), "planted",
    leaderboard=True,
)
TRACKS = {"tiny": Track("classification", 3, 0, (400, 110))}
SUITE = Suite("toy", Path(__file__).parent, TRACKS, "toy:design", measures=(FIRST,))


def design(place):
    from dataclasses import replace

    from featforge import problems

    made = problems.suite("v1", draw=5 + place.draw)[:3]
    return [replace(p, name=place.problem_name(n), place=place) for n, p in enumerate(made)]
"""
LINE = "import toy, featforge.problems.frozen as frozen; frozen.SUITES['toy'] = toy.SUITE"
MINE = "def odd(X, y, k):\n    return range(1, 2 * k, 2) if y.max() == 1 else 1 / 0\n"
IN_PYTHON = """
from featforge import benchmark, problems
result = benchmark({"odd": "odd.py:odd"}, problems.suite("toy", "tiny"))
result.scores.to_csv("python.csv", index=False)
"""


def test_it_gives_the_same_rows_from_python_the_command_and_the_workflow(unrun, monkeypatch):
    (unrun.folder / "site/toy").mkdir(parents=True)
    unrun.write("site/toy/__init__.py", TOY)
    checksums = {f"toy-tiny-{n:03}": [None] for n in range(3)}
    unrun.write("site/toy/checksums.json", json.dumps(checksums))
    unrun.write("site/sitecustomize.py", LINE)
    unrun.write("odd.py", MINE)
    monkeypatch.setenv("PYTHONPATH", str(unrun.folder / "site"), prepend=os.pathsep)

    unrun.call(sys.executable, "-c", IN_PYTHON)
    printed = unrun.featforge("benchmark", "odd.py:odd", "--suite=toy", "--track=tiny", "-j1")
    planted = {"suite": "toy", "tracks": ["tiny"]}
    unrun.configure(
        {"run": "t", "selectors": {"odd": {"function": "odd.py:odd"}}, "planted": planted}
    )
    unrun.run("--until", "store_suite")

    files = ("python.csv", "results/benchmark/scores.csv", "results/t/planted.csv")
    python, *others = (
        pd.read_csv(unrun.folder / name)
        .drop(columns="seconds")
        .sort_values(["selector", "problem"], ignore_index=True)
        for name in files
    )
    for rows in others:
        pd.testing.assert_frame_equal(rows, python, check_dtype=False, check_like=True)
    odd = python.query("selector == 'odd'").groupby("status")["first"].max()
    assert list(odd.index) == ["error", "ok"] and odd["ok"] == 1
    assert set(python["suite"] + python["track"]) == {"toytiny"}
    assert "featforge suite toy, tiny track" in printed and " first" in printed
    # Without the suite, its saved result still opens.
    assert "odd" in BenchmarkResult.load(unrun.folder / "results/benchmark").leaderboard.index
