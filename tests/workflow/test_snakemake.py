"""Snakemake's own targets and flags, on the real files."""

import csv
import os
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.slow

TABLE = "results/tiny run/augmented/iris/noise/seed-1.csv"


def test_a_file_named_as_a_target_is_all_that_is_built(unrun, finished):
    assert unrun.jobs(unrun.run(TABLE)) == {"augment_table iris/noise/seed-1"}
    assert (unrun.folder / TABLE).read_bytes() == (finished.folder / TABLE).read_bytes()
    assert len(list(unrun.results.glob("augmented/*/*/*"))) == 2

    for_figure = unrun.would_run("results/tiny run/figures/iris.png")
    assert "draw_figures iris" in for_figure and all("iris" in job for job in for_figure)
    for_table = unrun.would_run("results/tiny run/tables/table2.md")
    assert {"write_report all", "store_scores iris"} < for_table


def test_the_report_named_as_a_target_is_made_from_what_is_there(project):
    (project.results / "report.html").unlink()
    assert project.would_run("results/tiny run/report.html") == {"redraw report.html"}


@pytest.mark.parametrize("flags", [(), ("--max-jobs-per-timespan", "50/1s")])
def test_only_a_users_own_rate_limit_is_kept(unrun, flags):
    output = unrun.run(TABLE, "--verbose", *flags)
    free = int(re.search(r"after job selection: .*'_job_count': (\d+)", output)[1])
    assert free == 50 if flags else free > 100


def summary(project):
    lines = project.run("--summary").splitlines()
    start = next(place for place, line in enumerate(lines) if line.startswith("output_file"))
    return {row["output_file"]: row for row in csv.DictReader(lines[start:], delimiter="\t")}


def test_summary_dag_and_report_show_the_real_files(project):
    files = summary(project)
    assert {"results/tiny run/report.html", "results/tiny run/store/iris.zip"} < set(files)
    assert files[TABLE]["rule"] == "augment_table"
    assert {(row["status"], row["plan"]) for row in files.values()} == {("ok", "no update")}

    assert re.search(
        r"augment_table\\ndataset: iris\\nseed: 1\\nvariant: noise", project.run("--dag")
    )
    project.run("--report", "snakemake.html")
    page = (project.folder / "snakemake.html").read_text()
    assert "evaluate_selectors" in page and "report.html" in page

    project.change("iris", gp={"n_trees": 3})
    assert summary(project)[TABLE]["plan"] == "update pending"


def test_touch_accepts_the_files_as_they_are_and_deletes_nothing(project):
    before, cache = project.snapshot(), project.times("work/*/**/*.json")
    project.change("iris", gp={"n_trees": 3})
    project.run("--touch", "--forceall")
    assert (project.snapshot(), project.times("work/*/**/*.json")) == (before, cache)
    assert project.would_run() == set()


def test_forcerun_passes_the_cache_by_for_that_job_alone(project):
    before = project.snapshot("augmented/**/*", "scores.csv")
    project.run("--forcerun", TABLE, "--until", "store_scores")
    assert project.costly_work() == ["evolved augment_table/iris/noise/seed-1"]
    assert project.snapshot("augmented/**/*", "scores.csv") == before


def test_delete_all_output_leaves_only_the_cache_which_restores_the_rows(project):
    rows = project.rows()
    project.run("--delete-all-output")
    left = [p.relative_to(project.results) for p in project.results.rglob("*") if p.is_file()]
    named = {path.parts[0] for path in left if project.table not in path.name}
    assert named == {"work", "jobs.csv", "config.yaml"}
    project.run("--until", "store_scores")
    assert (project.rows(), project.costly_work()) == (rows, [])


def test_lint_finds_nothing(unrun):
    unrun.change(combined={})
    assert "your workflow is in a good condition" in unrun.run("--lint")


def test_j1_means_one_core_and_a_flag_brings_back_snakemakes_output(unrun):
    output = unrun.featforge("run", TABLE, "-j1", "--snakemake-output")
    assert "Provided cores: 1 " in output and "rule augment_table:" in output
    again = unrun.featforge("run", TABLE)
    assert (
        again
        == "Nothing to be done: the results are up to date.\nThe results are in results/tiny run/\n"
    )


@pytest.mark.conda
def test_jobs_run_in_the_rules_conda_environment(unrun, tmp_path, monkeypatch):
    if not shutil.which("conda"):
        create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", tmp_path / "conda", "conda"], check=True)
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{tmp_path / 'conda/condabin'}")
    unrun.folder = unrun.folder.rename(tmp_path / "project")  # conda takes no space in a path
    unrun.replace("mine.py", "note(f", "note(__import__('sys').prefix)\n        note(f")
    selectors = {"mine": {"class": "mine.py:First"}}
    unrun.configure(
        {"run": "x", "datasets": ["iris"], "seeds": 1, "variants": [], "selectors": selectors}
    )
    unrun.run("--sdm", "conda", "--until", "store_scores")

    assert [row["status"] for row in unrun.rows()] == ["ok"]
    assert unrun.calls()[0].startswith(str(unrun.folder / ".snakemake/conda"))
