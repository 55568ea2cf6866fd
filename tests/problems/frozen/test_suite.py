"""The frozen suite is the same everywhere, and its stored results are today's."""

import hashlib
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from twins.other_cpu import OTHER_CPU

from featforge import InputError, benchmark, problems
from featforge.benchmarking.stored import stored_rows
from featforge.problems.frozen import SUITES
from featforge.rivals import RIVALS
from featforge.selection import MRMR
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Choice

FOLDER, TRACKS = SUITES["v1"].folder, SUITES["v1"].tracks


def test_v1_never_changes():
    files = sorted(FOLDER.rglob("*.json"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    assert digest[:16] == "28053731fd08ac94", "a change to the suite is v2"
    assert sum(file.stat().st_size for file in FOLDER.rglob("*.*")) < 3e6


@pytest.mark.parametrize(
    ("track", "size"), [("classification", 216), ("regression", 216), ("wide", 72)]
)
def test_the_design_is_balanced(track, size):
    tests = problems.suite("v1", track)
    assert [problem.twin for problem in tests] == [False] * size + [True] * (size // 2)
    for axes, cells in (
        (("table", "variant"), 36),
        (("table", "shape"), 36),
        (("variant", "shape"), 9),
    ):
        counts = Counter(tuple(getattr(p, axis) for axis in axes) for p in tests[:size])
        assert list(counts.values()) == [size // cells] * cells
    assert len({problem.stream for problem in tests}) == size
    for problem in tests[:36]:
        settings = problem.model.recipe.settings
        budget = (1024, 100 if problem.variant == "gprfc" else 200)
        assert (settings["population_size"], settings["generations"]) == budget


CHECK = """
from featforge import problems
for track in ("classification", "regression", "wide"):
    for problem in problems.suite("v1", track=track)[:36:1 if track == "regression" else 7]:
        print(problem.name, problem.score(range(problem.X.shape[1] // 12)).score)
"""


@pytest.mark.slow
def test_another_cpu_gives_the_same_problems_and_scores():
    """The checksums are compared as each problem is made."""
    here, there = (
        subprocess.check_output([sys.executable, "-c", CHECK], env=os.environ | env, text=True)
        for env in ({}, OTHER_CPU)
    )
    assert here == there
    assert len(set(here.split()[1::2])) > 40


def test_a_problem_that_differs_stops_the_benchmark():
    other = replace(problems.suite("v1")[0], shape="bent")
    with pytest.raises(InputError, match="came out differently on this machine"):
        benchmark({"mine": lambda X, y: [0]}, [other], verbose=False)


def test_a_draw_is_fresh_problems_of_the_same_design():
    frozen, drawn = problems.suite("v1")[5], problems.suite("v1", draw=2)[5]
    assert (drawn.table, drawn.variant, drawn.shape) == (frozen.table, frozen.variant, frozen.shape)
    assert not np.array_equal(drawn.X, frozen.X)
    result = benchmark(["anova"], [drawn], verbose=False)
    assert list(result.leaderboard["role"]).count("built-in") == 1
    assert "not v1's scores" in repr(result)


@pytest.mark.parametrize("track", TRACKS)
def test_every_built_in_is_stored_at_its_version(track):
    rows, design = stored_rows(problems.suite("v1", track)), TRACKS[track]
    expected = {
        (name, str(each.version)): design.size * 3 // 2
        for name, each in BUILT_IN.items()
        if "planted" in each.problems
        and design.task in each.tasks
        and name not in design.too_costly
    }
    assert rows.groupby(["selector", "version"]).size().to_dict() == expected
    assert set(rows["status"]) == {"ok"}
    # Each stored score follows from its stored selection.
    problem = problems.suite("v1", track=track)[7]
    own = rows[(rows["problem"] == problem.name) & ~rows["twin"]]
    again = [problem.score(list(map(int, cell.split()))).score for cell in own["columns"]]
    assert again == pytest.approx(own["score"].tolist(), abs=1e-9)


@pytest.mark.parametrize("track", ["classification", "regression", "real"])
def test_every_built_in_and_rival_is_stored_for_v2_at_its_version(track):
    tests, design = problems.suite("v2", track), SUITES["v2"].tracks[track]
    rows, declared = stored_rows(tests), BUILT_IN | RIVALS
    absent = {"combined", "true_sources"}
    absent |= {"regression": {"lassonet"}, "real": {"parents"}}.get(track, set())
    # LassoNet is slow, so it skips the twins too.
    expected = {
        (name, str(each.version)): design.size if name == "lassonet" else len(tests)
        for name, each in declared.items()
        if name not in absent
    }
    assert rows.groupby(["selector", "version"]).size().to_dict() == expected
    assert set(rows["status"]) == {"ok"}
    own = rows[(rows["problem"] == tests[7].name) & ~rows["twin"]]
    again = [tests[7].measure(Choice(list(map(int, c.split()))))["score"] for c in own["columns"]]
    assert again == pytest.approx(own["score"].tolist(), abs=1e-9)


def test_a_built_in_run_as_a_users_selector_gets_its_stored_scores():
    result = benchmark(
        {"mrmr": MRMR(), "again": "tree"}, problems.suite("v1", quick=True)[:6], verbose=False
    )
    scores = result.scores.pivot(index="problem", columns="selector", values="score")
    for ours, stored in (("mrmr", "mrmr (built-in)"), ("again", "tree")):
        pd.testing.assert_series_equal(scores[ours], scores[stored], check_names=False)
    assert "Not citable: these are 6 of the track's 216" in repr(result)


@pytest.mark.parametrize("arguments", [{"version": "v0"}, {"track": "long"}, {"draw": -1}])
def test_bad_arguments(arguments):
    with pytest.raises(InputError, match=next(iter(map(str, arguments.values())))):
        problems.suite(**arguments)
