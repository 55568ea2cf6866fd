"""A selection is used again only while all that it was made from is unchanged."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from twins.planted import small

from featforge import InputError
from featforge.benchmarking.isolated import Isolated
from featforge.benchmarking.run import run
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Worker
from featforge.evaluation.runner.needs import hold
from featforge.evaluation.selecting import select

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
    entry = Entry("mine", "code/mine.py:mine", {"unread": "weights.bin"})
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
