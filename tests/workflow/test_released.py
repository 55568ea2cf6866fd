"""A results folder that version 0.1.0 made, with its recipes, stamps, selections and stores.

released.zip is that version's whole run of the config inside it, less the logs.
"""

import shutil
import zipfile
from pathlib import Path

import pytest


@pytest.fixture
def released(new_project):
    project = new_project("released")
    with zipfile.ZipFile(Path(__file__).with_name("released.zip")) as archive:
        archive.extractall(project.folder)
    return project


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


def test_its_config_evolves_nothing_and_selects_only_with_the_selector_whose_version_rose(released):
    kept = ("augmented/**/*", "combined/*/*.csv", "audit.csv", "splits.csv")
    before, scores, generation = (
        released.snapshot(*kept),
        released.rows(),
        released.rows("generation"),
    )
    released.run("--until", "store_scores", "combined_validate")

    tables = [
        f"seed-{seed}/l1svc/{variant}" for seed in "01" for variant in ("original", "gpmvrfc")
    ]
    assert released.costly_work() == [f"selected iris/{table}" for table in tables]
    assert released.calls() == []
    assert (released.snapshot(*kept), released.rows("generation")) == (before, generation)
    for old, new in zip(scores, released.rows(), strict=True):
        assert old["selector"] == "l1svc" or old.items() <= new.items()
