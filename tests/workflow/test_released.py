"""Results that earlier releases stored, with their recipes, selections and stores.

Each zip file is a run of the config inside it, less its logs and figures. released.zip was made by
7db7d5c, released_planted.zip by cdc5ba6, and released_0.2.zip, with saved benchmarks, by fe155b7.
"""

import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from featforge import BenchmarkResult
from featforge.experiment.merging import merge


def unpacked(project, name):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(project.folder)
    return project


def timeless(rows):
    return sorted(list((row | {"seconds": ""}).items()) for row in rows)


@pytest.fixture
def released(new_project):
    return unpacked(new_project("released"), "released.zip")


@pytest.fixture
def planted(new_project):
    return unpacked(new_project("planted"), "released_planted.zip")


@pytest.mark.slow
def test_it_redraws_as_it_is(released):
    stored = ("store/*", "combined/**/*", "augmented/**/*", "config.yaml", "jobs.csv")
    before, scores, summary = (
        released.times("store/*"),
        released.rows(),
        released.rows("tables/summary"),
    )
    files = released.snapshot(*stored)
    for name in ("figures", "tables"):
        shutil.rmtree(released.results / name)
    for name in ("report.html", "scores.csv", "run.json"):
        (released.results / name).unlink()
    released.featforge("run", "figures", "report")

    assert (released.times("store/*"), released.snapshot(*stored)) == (before, files)
    assert released.rows() == scores
    drawn = {(row["selector"], row["variant"]): row for row in released.rows("tables/summary")}
    assert [drawn[r["selector"], r["variant"]]["accuracy"] for r in summary] == [
        r["accuracy"] for r in summary
    ]
    assert {"iris.png", "combined_worths.png"} < {
        p.name for p in released.results.glob("figures/*")
    }
    assert "mine" in (released.results / "report.html").read_text()


@pytest.mark.slow
def test_its_config_evolves_nothing_and_selects_again_on_rows_in_a_seeded_order(released):
    kept = ("augmented/**/*", "combined/*/*.csv", "audit.csv")
    before, generation = released.snapshot(*kept), released.rows("generation")
    released.run("--until", "store_scores", "combined_validate")

    work = released.costly_work()
    assert len(work) == 12 and all(each.startswith("selected") for each in work)
    assert (released.snapshot(*kept), released.rows("generation")) == (before, generation)


@pytest.mark.slow
def test_planted_rows_open_whole_and_a_new_run_changes_only_the_selector_whose_version_rose(
    planted,
):
    old, real, recipes = (
        planted.rows("planted"),
        planted.rows(),
        planted.snapshot("**/*.recipe.json"),
    )
    board = planted.rows("tables/planted/leaderboard")
    for name in ("planted.csv", "scores.csv", "run.json"):
        (planted.results / name).unlink()
    planted.featforge("run", "report")
    assert (planted.rows("planted"), planted.rows()) == (old, real)
    drawn = planted.rows("tables/planted/leaderboard")
    assert [(r["selector"], r["score"]) for r in drawn] == [
        (r["selector"], r["score"]) for r in board
    ]

    # The recipe of real labels was fitted on the training rows, which are still the same.
    planted.run("--until", "store_scores")
    assert not [work for work in planted.costly_work() if work.startswith("evolved")]
    assert planted.snapshot("**/*.recipe.json") == recipes
    new = {(r["selector"], r["problem"], r["twin"]): r for r in planted.rows("planted")}
    for row in old:
        again = new[row["selector"], row["problem"], row["twin"]]
        if row["selector"] == "cfs":
            assert again["n_selected"] == again["k"]
        else:
            assert (again["columns"], again["score"]) == (row["columns"], row["score"])


@pytest.mark.parametrize("name", ["released.zip", "released_planted.zip", "released_0.2.zip"])
def test_the_stores_of_every_release_give_the_rows_that_it_wrote(new_project, monkeypatch, name):
    old = unpacked(new_project("old"), name)
    monkeypatch.chdir(old.folder)
    files = [path.stem for path in old.results.glob("*.csv") if path.stem != "jobs"]
    written = {file: old.rows(file) for file in files}
    for file in files:
        (old.results / f"{file}.csv").unlink()
    merge(Path("results/old"))
    assert len(files) >= 9 and {file: old.rows(file) for file in files} == written


@pytest.mark.parametrize("name", ["suite", "table", "real"])
def test_a_benchmark_that_0_2_saved_opens_whole(new_project, name):
    folder = unpacked(new_project("old"), "released_0.2.zip").folder / "saved" / name
    text = ("message", "columns", "version")
    written = pd.read_csv(folder / "scores.csv", dtype=dict.fromkeys(text, str))
    result = BenchmarkResult.load(folder)
    expected = written.fillna(dict.fromkeys(text, ""))
    kept = [name for name in written if expected[name].notna().any()]
    pd.testing.assert_frame_equal(result.scores[kept], expected[kept], check_dtype=False)
    assert "Widest" in result.leaderboard.index


@pytest.mark.slow
def test_a_run_of_0_2_goes_on_without_evolving_and_keeps_its_scores(new_project):
    old = unpacked(new_project("old"), "released_0.2.zip")
    kept = ("augmented/**/*", "combined/*/*.csv", "audit.csv", "generation.csv")
    before, wine, planted = old.snapshot(*kept), old.rows(dataset="wine"), old.rows("planted")
    shutil.rmtree(old.results / "work")
    old.featforge("run")

    # A user's selector runs under each release, and a user's table is read in a new way.
    assert all(re.match("selected (plots/|wine/.*/mine/)", work) for work in old.costly_work())
    assert old.snapshot(*kept) == before
    for earlier, now in ((wine, old.rows(dataset="wine")), (planted, old.rows("planted"))):
        assert timeless(now) == timeless(earlier)
