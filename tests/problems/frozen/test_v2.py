"""Suite v2's planted tracks have the stated design, and their problems and scores never change."""

import hashlib
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from twins.other_cpu import pass_on_another_cpu

from featforge import problems
from featforge.problems.frozen import SUITES
from featforge.problems.frozen.challenges import CHALLENGES
from featforge.selection.contract import Choice

SUITE = SUITES["v2"]
TRACKS = ("classification", "regression")
# Selections of many sizes, at every level of every challenge and on both kinds of twin.
FROZEN = pd.read_csv(Path(__file__).with_name("v2_scores.csv"))


def test_v2_never_changes():
    checksums = json.loads((SUITE.folder / "checksums.json").read_bytes())
    for tracks, expected in (
        (("classification", "regression", "real"), "5c68218aaa8217c3"),
        (("varied", "own_size"), "7e15925125431e9e"),
    ):
        own = {name: sums for name, sums in checksums.items() if name.split("-")[1] in tracks}
        assert hashlib.sha256(json.dumps(own).encode()).hexdigest()[:16] == expected


@pytest.mark.parametrize("track", TRACKS)
def test_each_level_has_every_table_and_equal_shares_of_the_variants(track):
    tests, declared = problems.suite("v2", track), SUITE.tracks[track]
    assert [p.twin for p in tests] == [False] * declared.size + [True] * declared.twins
    own = list(tests[: declared.size])
    assert len({(p.challenge, p.level, p.table) for p in own}) == len(own) == 8 * 3 * 12
    kinds = Counter((p.challenge, p.level, p.variant, p.dials.classes) for p in own)
    assert list(kinds.values()) == [2] * (8 * 3 * 3 * 2)
    assert {p.challenge for p in own} == {n for n, c in CHALLENGES.items() if track in c.tasks}
    assert max(len(p.origins) for p in own) <= 420
    assert all(len(p.nulls) >= len(p.origins) / 2 and len(p.created) for p in own)


def test_no_two_problems_share_their_draws():
    tests = [p for t in TRACKS for draw in (0, 1) for p in problems.suite("v2", t, draw=draw)]
    assert len({p.stream for p in tests}) == sum(not p.twin for p in tests)


def test_a_twin_lacks_the_decoys_or_else_the_created_columns():
    tests = list(problems.suite("v2"))
    by_name = {p.name: p for p in tests if not p.twin}
    twins = {p.challenge: p for p in tests if p.twin}
    assert len(twins) == 8
    for challenge, twin in twins.items():
        problem = by_name[twin.name]
        np.testing.assert_array_equal(twin.y, problem.y)
        np.testing.assert_array_equal(twin.X[:, twin.parents], problem.X[:, problem.parents])
        assert len(twin.decoys) == 0
        assert (len(problem.decoys) > 0) == (len(twin.created) > 0) == (challenge == "decoys")


@pytest.mark.parametrize("track", TRACKS)
def test_a_selections_measures_never_change(track):
    """Each problem is also compared with its checksum, as it is made."""
    tests, rows = problems.suite("v2", track), FROZEN[FROZEN["track"] == track]
    assert len(rows) >= 15
    for row in rows.drop(columns="track").to_dict("records"):
        problem, chosen = tests[row.pop("index")], list(map(int, row.pop("columns").split()))
        assert problem.checksum and problem.X.shape == (problem.dials.rows, len(problem.origins))
        again = {"ceiling": problem.ceiling, **problem.measure(Choice(chosen))}
        assert {name: again[name] for name in row} == pytest.approx(row, abs=1e-9), problem


@pytest.mark.slow
def test_another_cpu_gives_the_same_problems_and_scores():
    pass_on_another_cpu(__file__, test_a_selections_measures_never_change)


def test_a_draw_is_fresh_problems_of_the_same_design():
    frozen, drawn = problems.suite("v2"), problems.suite("v2", draw=3)
    for one, other in zip(frozen, drawn, strict=True):
        design = [(p.model, p.shape, p.dials, p.cells, p.twin) for p in (one, other)]
        assert design[0] == design[1]
    assert not np.array_equal(frozen[2].X, drawn[2].X)


@pytest.mark.parametrize("track", TRACKS)
def test_a_quick_run_has_every_level_of_every_challenge(track):
    quick = [p for p in problems.suite("v2", track, quick=True) if not p.twin]
    assert len(quick) == 29
    assert len({(p.challenge, p.level) for p in quick}) == 8 * 3
