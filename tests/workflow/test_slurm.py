"""The Slurm profile on a real one-node Slurm.

FEATFORGE_TEST_CONFIG names a config to compare in place of the small one here.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slurm

# This Slurm keeps no accounts, and has nobody else to serve.
OPTIONS = (
    *("--profile", "slurm", "--slurm-status-command=squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks=2", "--seconds-between-status-checks=2"),
)

EVERY_RULE = {
    "run": "x",
    "datasets": ["wine"],
    "seeds": 2,
    "variants": ["gpmvrfc", "noise"],
    "selectors": ["ranking", "tree"],
    "repeats": 2,
    "population_size": 24,
    "generations": 3,
    "gp": {"n_trees": 2},
    "planted": {"problems": 3},
    "combined": {"datasets": ["labor"], "learners": ["c45"], "repeats": 2, "nested": False},
    "figures": {"formats": ["png"], "dpi": 40},
}

CANCELS = """
import os
import subprocess
import time
from pathlib import Path

from helper import note
from mine import First


class Cancels(First):
    \"\"\"Has the scheduler kill its submission, once, after a sibling has finished.\"\"\"

    def fit(self, X, y):
        job = os.environ["SLURM_JOB_ID"]
        asked = subprocess.check_output(["squeue", "-h", "--noconvert", "-j", job, "-o", "%m"])
        note(f"{job} {asked.decode().strip().removesuffix('M')}")
        if len(Path("calls.txt").read_text().splitlines()) == 2:
            subprocess.run(["scancel", job], check=True)
            time.sleep(600)
        self.support = [True] + [False] * (X.shape[1] - 1)
        return self
"""


def run_on_slurm(project, *arguments, ok=True):
    script = Path(__file__).with_name("with_slurm.sh")
    command = (sys.executable, "-m", "featforge", "run", *arguments, *OPTIONS)
    return project.call(script, *command, ok=ok)


def test_slurm_gives_the_same_data_and_scores_as_a_local_run(new_project):
    local, cluster = new_project("local"), new_project("cluster")
    for project in (local, cluster):
        project.configure(EVERY_RULE)
        if config := os.environ.get("FEATFORGE_TEST_CONFIG"):
            shutil.copy(config, project.folder / "config.yaml")
    local.featforge("run")
    output = run_on_slurm(cluster, "--snakemake-output")

    assert cluster.snapshot() == local.snapshot()
    assert cluster.snapshot("combined/**/*") == local.snapshot("combined/**/*")
    assert {row["attempt"] for row in cluster.rows("jobs")} == {"1"}
    submissions = len(re.findall("submitted with SLURM jobid", output))
    assert 0 < submissions < len(cluster.rows("jobs")) / 2


def test_a_cancelled_group_is_retried_with_more_and_keeps_its_finished_jobs(unrun, tmp_path):
    folder = unrun.folder = unrun.folder.rename(tmp_path / "project")
    (folder / "cancels.py").write_text(CANCELS)
    selectors = {"cancels": {"class": "cancels.py:Cancels"}}
    unrun.configure(
        {"run": "x", "datasets": ["iris"], "seeds": 3, "variants": [], "selectors": selectors}
    )
    run_on_slurm(unrun, "--until", "store_scores")

    assert [row["status"] for row in unrun.rows()] == ["ok"] * 3
    # One finished and one was killed; the retry has that one and the third.
    first, killed, again, third = (tuple(map(int, call.split())) for call in unrun.calls())
    assert first == killed and again == third
    assert again[0] > first[0] and again[1] == 2 * first[1]


def test_one_datasets_failure_holds_up_no_other(unrun, tmp_path):
    unrun.folder = unrun.folder.rename(tmp_path / "project")
    # Scoring fails in every attempt, which no status row can stand in for.
    broken = {"classifier": {"class": "mine.py:Missing"}}
    small = {"seeds": 2, "variants": [], "selectors": ["all_columns"], "attempts": 1}
    unrun.configure({"run": "x", "datasets": {"iris": broken, "wine": {}}, **small})
    output = run_on_slurm(unrun, "--until", "store_scores", ok=False)

    assert [(row["dataset"], row["status"]) for row in unrun.rows()] == [("wine", "ok")] * 2
    assert re.search(r"evaluate_selectors iris/seed-\d/built-in.* failed: .*Missing", output)
