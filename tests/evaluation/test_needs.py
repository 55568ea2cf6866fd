"""A selection is used again only while all that it was made from is unchanged."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from twins.planted import small

from featforge import InputError
from featforge.benchmarking.run import Isolated, run
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import hold
from featforge.evaluation.selecting import select
from featforge.evaluation.worker import Worker

MINE = """
import importlib, os, subprocess, sys, tempfile
sys.path.append(os.path.join(os.path.dirname(__file__), os.environ.get("FAR", "../lib")))
import helper

def mine(X, y, unread=None):
    import bought
    importlib.import_module("fur" + "ther")
    with open("log.txt", "a") as log, tempfile.NamedTemporaryFile() as scratch:
        log.write(open(scratch.name).read() + ".")
    subprocess.run(["sh", "script.sh", "answer.txt"])
    try:
        open("optional.txt")
    except OSError:
        pass
    return [int(open("data.txt").read()), int(open("answer.txt").read())]
"""
FILES = {
    "code/mine.py": MINE,
    "code/helper.py": "LIMIT = 3\n",
    "code/unused.py": "",
    "lib/further.py": "",
    "data.txt": "0",
    "weights.bin": "",
    "script.sh": "echo $(( $$ % 3 + 1 )) > $1",
    "answer.txt": "",
    "site-packages/bought/__init__.py": "",
    "site-packages/bought-1.dist-info/RECORD": "bought/__init__.py,,\n",
    "site-packages/bought-1.dist-info/METADATA": "Name: bought\nVersion: 1\n",
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_needs_are_what_it_read_and_imported_and_not_what_it_wrote(monkeypatch):
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(Path("site-packages").resolve()), prepend=os.pathsep)
    monkeypatch.syspath_prepend(Path("site-packages").resolve())
    entry = Entry("mine", "code/mine.py:mine", {"unread": "weights.bin"}, inputs=("script.sh",))
    with Worker() as worker:
        once, twice = (select(entry, problem, worker=worker) for problem in small(2))
    needs = once["needs"]
    assert (once["status"], twice["needs"]) == ("ok", needs)
    assert {need[5:] for need in needs if need.startswith("file ")} == {
        *("code/mine.py", "code/helper.py", "lib/further.py"),
        *("data.txt", "weights.bin", "script.sh", "optional.txt"),
    }
    assert {"package bought", "package numpy", "package featforge"} < set(needs)

    def holds_after(name, addition):
        Path(name).write_text(FILES.get(name, "") + addition)
        held = hold(needs)
        Path(name).write_text(FILES[name]) if name in FILES else Path(name).unlink()
        return held

    assert holds_after("code/mine.py", "\n# a remark\n") and holds_after("code/unused.py", "x = 1")
    for name in ("code/mine.py", "lib/further.py", "data.txt", "script.sh", "optional.txt"):
        assert not holds_after(name, "x = 1"), name
    assert not holds_after("code/helper.py", "def broken(")
    assert hold(needs)
    upgraded = Path("site-packages/bought-1.dist-info").rename("site-packages/bought-2.dist-info")
    (upgraded / "METADATA").write_text("Name: bought\nVersion: 2\n")
    assert not hold(needs)


READERS = """
import glob, os, pathlib, sqlite3
import numpy as np, pandas as pd

def memmap(X, y): return [int(np.memmap("data/size")[0]) % 2]
def pattern(X, y): return [len(glob.glob("data/*"))]
def walk(X, y): return [len(list(pathlib.Path("data").rglob("*")))]
def parquet(X, y): return [len(pd.read_parquet("data/size.parquet"))]
def exists(X, y): return [int(os.path.exists("data/new"))]
def shared(X, y): return [len(open(os.environ["SHARED"]).read())]
def updates(X, y):
    np.memmap("data/size")[0] += 1
    return [0]
"""


@pytest.fixture
def shared_file(tmp_path, monkeypatch):
    folder = "/dev/shm" if os.path.isdir("/dev/shm") else tmp_path
    with tempfile.NamedTemporaryFile(dir=folder) as file:
        monkeypatch.setenv("SHARED", file.name)
        yield Path(file.name)


@pytest.mark.parametrize(
    ("name", "inputs", "still_holds"),
    [
        *((name, (), False) for name in ("memmap", "pattern", "walk", "shared")),
        ("parquet", ("data/size.parquet",), False),  # Compiled code opens it.
        ("exists", ("data",), False),
        ("updates", (), True),
    ],
)
def test_whatever_python_opens_or_lists_is_a_need(name, inputs, still_holds, shared_file):
    Path("data").mkdir()
    Path("data/size").write_text("0")
    pd.DataFrame({"a": [1]}).to_parquet("data/size.parquet")
    Path("mine.py").write_text(READERS)
    with Worker() as worker:
        selection = select(
            Entry(name, f"mine.py:{name}", inputs=inputs), small(1)[0], worker=worker
        )
    assert selection["status"] == "ok" and hold(selection["needs"])
    Path("unrelated.txt").touch()
    assert hold(selection["needs"])

    for path in (Path("data/size"), Path("data/new"), shared_file):
        path.write_text("1")
    pd.DataFrame({"a": [1, 2]}).to_parquet("data/size.parquet")
    assert hold(selection["needs"]) == still_holds


def test_the_command_reuses_nothing_of_a_users_from_a_run_that_finished():
    def columns():
        entries, isolated = [Entry("mine", "mine.py:exists")], Isolated(Path("out"), 1)
        scores = run(entries, small(2), isolated, verbose=False).scores
        return scores.query("selector == 'mine'")["columns"].tolist(), isolated.counts["reused"]

    Path("mine.py").write_text(READERS)
    Path("data").mkdir()
    assert columns() == (["0", "0"], 0)
    Path("data/new").touch()
    assert columns() == (["1", "1"], 6)  # the three baselines'


PARALLEL = """
from joblib import Parallel, delayed

def double(n):
    return 2 * n

def mine(X, y):
    return Parallel(2)(delayed(double)(n) for n in range(2))
"""


@pytest.mark.parametrize("file", ["selectors.py", "my.v2.py"])
def test_a_selector_can_use_joblib_whatever_its_file_is_called(file):
    Path(file).write_text(PARALLEL)
    [problem] = small(1)
    with Worker() as worker:
        selection = select(Entry("mine", f"{file}:mine"), problem, worker=worker)
    assert selection["message"] == ""
    assert selection["repeats"][0]["columns"] == [problem.names[0], problem.names[2]]


def test_a_workers_memory_is_its_own_and_not_its_parents():
    ballast = bytearray(b"x") * 600_000_000
    with Worker() as worker:
        select(Entry.from_config("all_columns"), small(1)[0], worker=worker)
    assert 20 < worker.peak_mb < len(ballast) / 1e6


EDITED = """
import os
def mine(X, y):
    if os.path.exists("armed") and os.path.exists("second"):
        os.remove("armed")
        os.system("sed -i s/0]/1]/ mine.py")
        os._exit(1)
    open("second", "w").close()
    return [0]
"""


def test_an_edit_during_a_run_is_never_kept_as_the_old_codes():
    def columns(isolated):
        scores = run([Entry("mine", "mine.py:mine")], small(3), isolated, verbose=False).scores
        return scores.query("selector == 'mine'")["columns"].tolist()

    Path("mine.py").write_text(EDITED)
    Path("armed").touch()
    with pytest.raises(InputError, match=r"mine\.py changed during the run"):
        columns(Isolated(Path("out"), 1))
    Path("mine.py").write_text(EDITED)
    assert columns(again := Isolated(Path("out"), 1)) == ["0"] * 3
    assert again.counts["reused"] >= 1


BUSY = """
import os, subprocess, sys, time
SPIN = "import time\\nwhile time.process_time() < 0.3: pass\\nprint(flush=True); time.sleep(%d)"

def busy(X, y):
    subprocess.run([sys.executable, "-c", SPIN % 0])
    stays = subprocess.Popen([sys.executable, "-c", SPIN % 120], stdout=subprocess.PIPE)
    stays.stdout.readline()
    return [0]

def stuck(X, y):
    child = subprocess.Popen(["sleep", "120"])
    print(os.getpid(), child.pid, file=open("pids.part", "w"), flush=True)
    os.rename("pids.part", "pids")
    sum(range(10**12))  # It holds the interpreter's lock.
"""


def test_the_time_of_child_processes_is_counted_whether_they_have_ended_or_not():
    Path("mine.py").write_text(BUSY)
    with Worker() as worker:
        selection = select(Entry("busy", "mine.py:busy"), small(1)[0], worker=worker)
    assert selection["repeats"][0]["seconds"] > 0.5


def test_terminating_the_command_ends_a_selector_and_its_children():
    Path("mine.py").write_text(BUSY)
    command = [sys.executable, "-m", "featforge", "benchmark", "mine.py:stuck", "--quick", "-j1"]
    with subprocess.Popen(command) as process:
        while not Path("pids").exists():
            assert process.poll() is None
            time.sleep(0.05)
        family = [psutil.Process(int(pid)) for pid in Path("pids").read_text().split()]
        process.send_signal(signal.SIGTERM)
    for _ in range(600):
        if all(map(has_ended, family)):
            break
        time.sleep(0.05)
    assert all(map(has_ended, family))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
