"""Kills, full disks and selectors that fail."""

import os
import resource
import signal
import subprocess
import time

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
    output = unrun.run()
    [row] = unrun.rows(selector="raises")
    assert (row["status"], row["accuracy"]) == ("error", "")
    assert "no good" in row["message"]
    assert "Traceback" in (unrun.results / "logs/selectors/iris/seed-0/raises.log").read_text()
    for shown in (output, unrun.featforge("status"), (unrun.results / "report.html").read_text()):
        assert "no good" in shown
    assert sorted(unrun.calls()) == ["raises", "sound"]
    assert unrun.would_run() == set()

    unrun.write("mended", "")
    unrun.run("retry_failed", "--until", "store_scores")
    assert unrun.calls() == ["raises"]
    assert [row["status"] for row in unrun.rows()] == ["ok", "ok"]
    assert unrun.would_run() == {"draw_figures iris", "write_report all"}


def test_a_run_killed_at_several_moments_ends_with_the_same_bytes(unrun, finished):
    moments = (
        "logs/augment_table/**/*.log",  # in the first evolution
        "augmented/**/*.recipe.json",  # between a recipe and its stamp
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

    before = project.snapshot()
    project.change("iris", variants=["noise"], gp={"n_trees": 20}, seeds=1)
    project.change(attempts=1)
    output = project.run(ok=False, preexec_fn=no_file_past_20_kb)

    assert "File too large: 'results/tiny run/augmented/iris/noise/seed-0.csv'" in output
    assert "seed-0.csv" in project.featforge("status")
    assert project.snapshot() == before
    assert not list(project.results.rglob(".partial*"))
