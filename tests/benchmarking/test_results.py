"""Results are ranked on the same problems, merged by what they are, and never lost."""

import zipfile
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from twins.planted import small

from featforge import BenchmarkResult, InputError, benchmark, problems
from featforge.problems.frozen import SUITES
from featforge.problems.measures import Measure
from featforge.selection.catalogue import BUILT_IN


def first(X, y, k):
    return range(k)


def run(selectors, tests):
    return benchmark(selectors, tests, verbose=False)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("featforge.reporting.report.write_benchmark", Mock())


@pytest.fixture
def released(tmp_path):
    """Benchmarks that featforge 0.1 saved, less their reports."""
    with zipfile.ZipFile(Path(__file__).with_name("saved_by_0.1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_two_tracks_are_ranked_by_the_selectors_that_have_both():
    tests = problems.suite("v1")[:2] + problems.suite("v1", "wide")[:2]
    board = run({}, tests).leaderboard
    assert set(board["problems"]) == {4}
    assert "jmi" in board.index and "sfbs" not in board.index


def test_a_selector_that_lacks_rows_is_never_ranked():
    whole = run([first], problems.suite("v1")[:3])
    cut = BenchmarkResult(whole.scores.drop(index=0))
    assert "first" not in cut.leaderboard.index
    assert "Not ranked, as they lack some of the problems: first" in repr(cut)
    with pytest.raises(InputError, match="first lacks some of the problems"):
        whole.merge(cut)


def test_a_built_in_appears_once_beside_a_users_selector_of_its_name():
    tests = problems.suite("v1")[:2]
    theirs, ours = run({"jmi": first}, tests), run({}, tests)
    for merged in (theirs.merge(ours), ours.merge(theirs)):
        roles = merged.leaderboard["role"]
        assert roles.filter(like="jmi").to_dict() == {"jmi": "user", "jmi (built-in)": "built-in"}


def test_a_new_measure_or_scorer_scores_the_stored_selections_again(monkeypatch):
    tests = problems.suite("v1")[:1]
    before = run({}, tests).scores
    suite = SUITES["v1"]._replace(measures=(Measure("size", "", "", size, "planted"),))
    monkeypatch.setitem(SUITES, "v1", suite)
    rows = run({}, tests).scores
    assert rows["size"].tolist() == before["n_selected"].tolist()
    assert rows["score"].equals(before["score"])

    suite = suite._replace(measures=(Measure("score", "", "", size, "planted"),), scorer=2)
    monkeypatch.setitem(SUITES, "v1", suite)
    assert run({}, tests).scores["score"].tolist() == before["n_selected"].tolist()


def size(problem, columns):
    return len(columns)


@pytest.mark.parametrize("name", ["suite", "table", "real", "two_tracks"])
@pytest.mark.slow
def test_a_released_result_opens_whole(released, name):
    written = pd.read_csv(released / name / "scores.csv", dtype={"columns": str})
    result = BenchmarkResult.load(released / name)
    text = {"message": "", "columns": ""}
    pd.testing.assert_frame_equal(result.scores[written.columns], written.fillna(text), False)
    assert "first" in repr(result)
    assert result.leaderboard["problems"].nunique() == 1
    result.save(released / "again")
    assert BenchmarkResult.load(released / "again").scores.equals(result.scores)


def test_a_merge_with_a_released_result_labels_the_versions(released):
    old, new = BenchmarkResult.load(released / "suite"), run({}, problems.suite("v1")[:3])
    assert "featforge suite v1, classification track" in repr(old)
    names = set(old.merge(new).leaderboard.index)
    for name, built_in in BUILT_IN.items():
        if name in new.leaderboard.index and name in old.leaderboard.index:
            was = 2 if name == "l1svc" else 1
            both = {f"{name} (version {number})" for number in (was, built_in.version)}
            assert ({name} if built_in.version == was else both) <= names


def test_saving_over_another_result_keeps_it(tmp_path, no_report):
    one, more = run([first], small(2)), run({"first": first, "again": first}, small(2))
    one.save(tmp_path)
    more.save(tmp_path)
    assert not (tmp_path / "earlier").exists()  # Every row is still there.
    run({"first": lambda X, y: 1 / 0}, small(2)).save(tmp_path)
    run([first], small(3)).save(tmp_path)
    kept = [BenchmarkResult.load(tmp_path / "earlier" / number) for number in "12"]
    pd.testing.assert_frame_equal(kept[0].leaderboard, more.leaderboard)
    assert kept[1].leaderboard.loc["first", "failed"] == 2
