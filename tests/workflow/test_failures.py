"""Kills, full disks and selectors that fail."""

import os
import re
import resource
import signal
import subprocess
import time

import pytest

pytestmark = pytest.mark.slow

FAULTY = """
import os
import signal
import time
from pathlib import Path

from helper import note
from mine import First


class Faulty(First):
    def __init__(self, fault):
        self.k, self.fault = 1, fault

    def fit(self, X, y):
        note(self.fault)
        tries = Path("calls.txt").read_text().split().count(self.fault)
        if self.fault == "raises" and not Path("mended").exists():
            raise ValueError("no good")
        if self.fault == "sleeps":
            time.sleep(600)
        if self.fault == "killed" or (self.fault == "killed_once" and tries == 1):
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "job_killed":
            os.kill(os.getppid(), signal.SIGKILL)  # as a scheduler does
            time.sleep(600)
        self.support = [True] + [False] * (X.shape[1] - 1)
        return self
"""


def configure_faults(project, *faults, **settings):
    project.write("faulty.py", FAULTY)
    selectors = {
        fault: {"class": "faulty.py:Faulty", "params": {"fault": fault}}
        | ({"time_limit": 1} if fault == "sleeps" else {})
        for fault in faults
    }
    small = {"run": "faults", "datasets": ["iris"], "seeds": 1, "variants": [], "attempts": 2}
    figures = project.config["figures"]
    project.configure(small | {"selectors": selectors, "figures": figures} | settings)


def test_kills_are_retried_and_only_the_last_attempt_becomes_a_row(unrun):
    configure_faults(unrun, "killed_once", "killed", "job_killed", "sleeps")
    unrun.run("--until", "store_scores")
    assert {row["selector"]: row["status"] for row in unrun.rows()} == {
        "killed_once": "ok",
        "killed": "crashed",
        "job_killed": "crashed",
        "sleeps": "timeout",
    }
    assert sorted(unrun.calls()) == sorted(["killed_once", "killed", "job_killed"] * 2 + ["sleeps"])


def test_a_failure_is_shown_and_can_be_run_again_alone(unrun):
    configure_faults(unrun, "sound", "raises")
    output = unrun.featforge("run")
    [row] = unrun.rows(selector="raises")
    assert (row["status"], row["accuracy"]) == ("error", "")
    assert "no good" in row["message"]
    assert "Traceback" in (unrun.results / "logs/selectors/iris/seed-0/raises.log").read_text()
    for shown in (output, unrun.featforge("status"), (unrun.results / "report.html").read_text()):
        assert "no good" in shown
    assert sorted(unrun.calls()) == ["raises", "sound"]
    # One bar, the failure with its remedy, and where the report is.
    *bar, failure, remedy, report = output.strip().splitlines()
    assert len(bar) < 12 and re.match(r"100%\|.+\| (\d+) of \1 jobs, .* left", bar[-1])
    assert "no good" in failure and "retry_failed" in remedy
    assert report == "The report is results/faults/report.html"
    assert unrun.would_run() == set()

    unrun.write("mended", "")
    unrun.run("retry_failed", "--until", "store_scores")
    assert unrun.calls() == ["raises"]
    assert [row["status"] for row in unrun.rows()] == ["ok", "ok"]
    assert {job.split()[0] for job in unrun.would_run()} == {
        *("draw_figures", "merge_stores", "write_report")
    }


def test_a_run_killed_at_several_moments_ends_with_the_same_bytes(unrun, finished):
    moments = (
        "logs/augment_table/**/*.log",  # in the first evolution
        "augmented/**/*.recipe.json",  # between a recipe and its table
        "work/*/*/ranking/original.*.json",  # between two selections
        "store/*.zip",  # around a merge
        "figures/iris.png",  # between two figures
    )
    kept = {}
    for moment in moments:
        with subprocess.Popen(
            [*unrun.snakemake, "--cores=2"],
            cwd=unrun.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as run:
            while not any(unrun.results.glob(moment)):
                assert run.poll() is None
                time.sleep(0.02)
            os.killpg(run.pid, signal.SIGKILL)
        unrun.run("--unlock")
        for path in unrun.results.glob("work/*/*/*/[!.]*.json"):
            kept.setdefault(path, path.stat().st_mtime_ns)
    unrun.run()

    assert unrun.snapshot() == finished.snapshot()
    assert kept and kept.items() <= unrun.times("work/**/*.json").items()


def test_a_full_disk_names_the_file_and_leaves_earlier_results_intact(project):
    def no_file_past_20_kb():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    before, config = project.snapshot(), project.config
    project.change("iris", variants=["noise"], gp={"n_trees": 20}, seeds=1)
    project.change(attempts=1)
    output = project.featforge("run", ok=False, preexec_fn=no_file_past_20_kb)

    assert "File too large: 'results/tiny run/augmented/iris/noise/seed-0.csv'" in output
    assert "seed-0.csv" in project.featforge("status")
    assert not list(project.results.rglob(".partial*"))
    # Snakemake removes the failed job's own files, and the cache brings them back.
    lost = ("augmented/iris/noise/seed-0.csv", "augmented/iris/noise/seed-0.recipe.json")
    assert project.snapshot() == {name: file for name, file in before.items() if name not in lost}
    project.costly_work()
    project.configure(config)
    project.run("--until", "augment_table")
    assert (project.snapshot(), project.costly_work()) == (before, [])


def test_deleted_results_and_damaged_cache_entries_are_made_again(project):
    before = project.snapshot() | project.snapshot("config.yaml")
    deleted = (
        *("augmented/iris/noise/seed-0.recipe.json", "augmented/iris/gpmvrfc/seed-1.csv"),
        *("work/my*/seed-0/mine*/scores.*", "rows/my*/seed-0/own-*_.json"),
        *("run.json", "recipes/my*.zip", "figures/iris.png"),
    )
    for pattern in (*deleted, "work/iris/seed-1/gpmvrfc.*", "store/my*.zip"):
        [path] = project.results.glob(pattern)
        if pattern in deleted:
            path.unlink()
        else:
            os.truncate(path, path.stat().st_size // 2)
    assert "Traceback" not in project.featforge("status")
    project.run()

    assert project.snapshot() | project.snapshot("config.yaml") == before
    assert project.costly_work() == []


def test_a_store_never_outlives_a_job_that_failed(project):
    store = project.results.relative_to(project.folder) / "store/iris.zip"
    for file in project.results.glob("rows/iris/seed-1/*"):
        file.unlink()
    assert "evaluate_selectors iris/seed-1/built-in" in project.would_run(store)


NO_FLOCK = """
import fcntl

def refuse(*arguments):
    raise OSError(524, "Unknown error 524")

fcntl.flock = refuse
"""
WAITS = """
import time
from pathlib import Path

from mine import First


class Waits(First):
    def fit(self, X, y):
        Path("waiting").touch()
        while not Path("go on").exists():
            time.sleep(0.1)
        return super().fit(X, y)
"""


@pytest.mark.parametrize("flock", [True, False], ids=["flock", "no flock"])
def test_a_second_run_in_the_folder_is_refused_and_harms_nothing(unrun, monkeypatch, flock):
    if not flock:
        (unrun.folder / "site").mkdir()
        unrun.write("site/sitecustomize.py", NO_FLOCK)
        monkeypatch.setenv("PYTHONPATH", str(unrun.folder / "site"), prepend=os.pathsep)
    unrun.write("waits.py", WAITS)
    selectors = {"waits": {"class": "waits.py:Waits"}}
    small = {"seeds": 1, "variants": [], "selectors": selectors}
    unrun.configure({"run": "one", "datasets": ["iris", "wine"], **small})
    with subprocess.Popen(
        [*unrun.snakemake, "-c1", "results/one/store/iris.zip"], cwd=unrun.folder
    ) as first:
        try:
            while not (unrun.folder / "waiting").exists():
                assert first.poll() is None
                time.sleep(0.1)
            # The two have no file in common, so Snakemake's own lock would let this one in.
            other = ("results/one/store/wine.zip", "--config", "seeds=2")
            for second in (other, ["--delete-all-output"]):
                assert "another run is using results/one/" in unrun.run(*second, ok=False)
        finally:
            unrun.write("go on", "")

    assert first.returncode == 0
    assert [(row["dataset"], row["status"]) for row in unrun.rows()] == [("iris", "ok")]
    assert "seeds: 1" in (unrun.results / "config.yaml").read_text()
