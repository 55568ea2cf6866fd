"""Jobs share compiled kernels: starting at once, without a writable home, and across CPUs."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

import featforge

VALUE = pytest.approx(0.25 + math.sin(0.5), abs=1e-15)
JOB = """
import json
import numpy as np
from numba.core import event
from featforge.gp.primitives import execute
from featforge.gp.trees import parse_tree

with event.install_recorder("numba:compile") as compiled:
    value = execute(parse_tree("add(X0, sin(X1))", 2), np.array([[0.25, 0.5]]))[0]
print(json.dumps({"value": value, "compiled": bool(compiled.buffer)}))
"""


def start_together(count, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    jobs = [
        subprocess.Popen([sys.executable, "-c", JOB], env=environment, stdout=subprocess.PIPE)
        for _ in range(count)
    ]
    outputs = [job.communicate()[0] for job in jobs]
    assert [job.returncode for job in jobs] == [0] * count
    return [json.loads(output) for output in outputs]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.nb[ic]")}


@pytest.fixture(scope="module")
def cold_start(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return cache, start_together(3, NUMBA_CACHE_DIR=cache)


def test_jobs_that_start_on_a_cold_cache_agree_and_leave_it_sound(cold_start):
    cache, jobs = cold_start
    assert any(job["compiled"] for job in jobs)
    [later] = start_together(1, NUMBA_CACHE_DIR=cache)
    assert not later["compiled"]
    assert [job["value"] for job in (*jobs, later)] == [VALUE] * 4


def test_another_cpu_gets_kernels_of_its_own(cold_start):
    cache, _ = cold_start
    before = contents(cache)
    [other] = start_together(1, NUMBA_CACHE_DIR=cache, NUMBA_CPU_NAME="generic")
    assert other == {"value": VALUE, "compiled": True}
    assert before.items() < contents(cache).items()


def test_an_unwritable_cache_falls_back_and_the_install_is_not_written_to(tmp_path):
    # Permissions don't stop root, but nobody can make a folder inside a file.
    (tmp_path / "file").touch()
    variables = {"NUMBA_CACHE_DIR": tmp_path / "file" / "cache", "TMPDIR": tmp_path}
    [first], [second] = (start_together(1, **variables) for _ in range(2))
    assert (first["compiled"], second["compiled"]) == (True, False)
    assert first["value"] == second["value"] == VALUE
    assert not contents(Path(featforge.__file__).parent)
