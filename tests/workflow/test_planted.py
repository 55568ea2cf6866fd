"""The planted stage."""

import csv
import json
import os
import shutil

import pandas as pd
import pytest

from featforge import benchmark, load_dataset, problems
from featforge.benchmarking.stored import stored_rows

pytestmark = pytest.mark.slow

MINE = """
from helper import note


def last(X, y, k):
    note("last")
    if X.shape[1] < 30:
        raise ValueError("too narrow")
    return list(range(X.shape[1] - k, X.shape[1]))
"""
SMALL = {"seeds": 1, "variants": [], "figures": {"formats": ["png"], "dpi": 40}}


def assert_same_rows(project, expected):
    found = pd.read_csv(project.results / "planted.csv", keep_default_na=False, na_values=[""])
    assert list(found) == list(expected)
    found, expected = (
        rows.sort_values(["selector", "twin", "problem"], ignore_index=True)
        for rows in (found, expected)
    )
    for name in ("selector", "problem", "twin", "variant", "shape", "status"):
        assert found[name].tolist() == expected[name].tolist()
    assert found["columns"].fillna("").tolist() == expected["columns"].tolist()
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-12)


def test_the_stage_gives_benchmarks_scores_and_skips_a_table_that_cannot_be_planted(
    unrun, monkeypatch
):
    block = {"problems": 6, "variants": ["linear", "none"], "twins": True, "seed": 3}
    selectors = ["anova", "true_sources", {"last": {"function": "planted_mine.py:last"}}]
    unrun.write("planted_mine.py", MINE)
    config = {"run": "p", "datasets": {"iris": {"selectors": ["anova"]}, "wine": {}}}
    unrun.configure(config | SMALL | {"selectors": selectors, "planted": block})
    output = unrun.featforge("run")

    monkeypatch.chdir(unrun.folder)
    monkeypatch.syspath_prepend(unrun.folder)
    tests = problems.planted(
        {"wine": load_dataset("wine")[0]},
        6,
        variants=["linear", "none"],
        random_state=3,
        twins=True,
    )
    assert_same_rows(
        unrun, benchmark({"anova": "anova", "last": "planted_mine.py:last"}, tests).scores
    )
    assert "iris gets no planted problems: planted problems need 6 numeric columns" in output
    assert "last on problems planted in wine: error in 9 rows" in output
    assert list(json.loads((unrun.results / "run.json").read_text())["planted"]["skipped"]) == [
        "iris"
    ]
    assert (unrun.results / "tables/planted/leaderboard.csv").exists()
    jobs = [row["job"] for row in unrun.rows("jobs") if "planted" in row["rule"]]
    assert sorted(jobs) == ["wine/built-in/0", "wine/linear", "wine/own-last/0", "wine/own-last/10"]

    # One more problem selects on it and its twin alone, and evolves nothing.
    unrun.costly_work()
    unrun.change(planted=block | {"problems": 7})
    unrun.run("--until", "store_scores")
    assert {work.rpartition("/")[2] for work in unrun.costly_work()} == {"6", "twin-6"}

    rows = unrun.rows("planted")
    for name in ("work", "rows", "augmented"):
        shutil.rmtree(unrun.results / name)
    unrun.run("--until", "store_scores")
    assert (unrun.rows("planted"), unrun.costly_work()) == (rows, [])


def test_a_track_of_the_suite_needs_no_dataset_and_is_spread_over_jobs(unrun):
    selectors = {"mine": {"class": "mine.py:First"}}
    unrun.configure({"run": "s", "selectors": selectors, "planted": {"suite": "v1"}})
    jobs = unrun.would_run()
    assert sum("own-mine" in job for job in jobs) == 33  # 216 problems and 108 twins
    assert {"store_suite suite.classification", "write_report all"} < jobs
    assert not any(job.startswith(("evolve", "augment")) for job in jobs)

    target = "results/s/rows/suite.classification/planted/own-mine/from-320.json"
    unrun.run(target)
    [written] = json.loads((unrun.folder / target).read_text()).values()
    rows = list(csv.DictReader(written["planted"].splitlines()))
    tests = problems.suite("v1")[320:]
    assert [row["problem"] for row in rows] == [problem.name for problem in tests]
    assert [float(row["score"]) for row in rows] == [problem.score([0]).score for problem in tests]


# Every hundredth problem, which still has its checksum and its stored rows.
FEW = """
from featforge.problems.frozen import SUITES


def few(place):
    from featforge.problems.designs import varied_problems

    return varied_problems(place)[::100]


tracks = SUITES["v2"].tracks
for name in ("varied", "own_size"):
    tracks[name] = tracks[name]._replace(size=3, design="sitecustomize:few")
"""


def test_the_tracks_with_and_without_a_k_give_the_rows_that_ship_and_are_ranked_apart(
    unrun, monkeypatch
):
    (unrun.folder / "site").mkdir()
    unrun.write("site/sitecustomize.py", FEW)
    monkeypatch.setenv("PYTHONPATH", str(unrun.folder / "site"), prepend=os.pathsep)
    planted = {"suite": "v2", "tracks": ["varied", "own_size"]}
    unrun.configure(SMALL | {"run": "s", "selectors": ["anova", "sbs"], "planted": planted})
    unrun.run()

    for track in planted["tracks"]:
        shipped = stored_rows(problems.suite("v2", track)[::100]).set_index(["selector", "problem"])
        rows = unrun.rows("planted", track=track)
        assert {row["selector"] for row in rows} == {"anova", "all_columns", "parents", "random"}
        assert len(rows) == 4 * 3
        for row in rows:
            expected = shipped.loc[row["selector"], row["problem"]]
            assert row["columns"] == expected["columns"]
            assert float(row["score"]) == pytest.approx(expected["score"], abs=1e-9)
    page = (unrun.results / "report.html").read_text()
    assert "ranked apart" in page and "Sufficiency against size" in page
