"""Results folders that version 0.1.0 made, with their recipes, stamps, selections and stores.

Each zip file is a run of the config inside it, less the logs. released.zip was made by 7db7d5c, and
released_planted.zip, which has planted problems, by cdc5ba6.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def unpacked(project, name):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(project.folder)
    return project


@pytest.fixture
def released(new_project):
    return unpacked(new_project("released"), "released.zip")


@pytest.fixture
def planted(new_project):
    return unpacked(new_project("planted"), "released_planted.zip")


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


def test_its_config_evolves_nothing_and_selects_again_on_rows_in_a_seeded_order(released):
    kept = ("augmented/**/*", "combined/*/*.csv", "audit.csv")
    before, generation = released.snapshot(*kept), released.rows("generation")
    released.run("--until", "store_scores", "combined_validate")

    work = released.costly_work()
    assert len(work) == 12 and all(each.startswith("selected") for each in work)
    assert (released.snapshot(*kept), released.rows("generation")) == (before, generation)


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
