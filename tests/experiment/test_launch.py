"""A script behaves alike in its own process and in the fork server."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from featforge.experiment import launch
from featforge.experiment.fork_server import fork_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the server")

SLEEPS = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"


@pytest.fixture(scope="module")
def address():
    # A shell's background job ignores Ctrl-C, and so would every process that it starts.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with fork_server():
        yield os.environ.pop(launch.SERVER)
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture(params=["forked", "alone", "server gone"])
def start(request, address, tmp_path):
    def start(code, threads=1):
        (tmp_path / "script.py").write_text(code)
        server = {"forked": address, "alone": "", "server gone": str(tmp_path / "gone")}
        return subprocess.Popen(
            [sys.executable, "-P", "-m", launch.__name__, "script.py", str(threads), "a b"],
            cwd=tmp_path,
            env=os.environ | {launch.SERVER: server[request.param], "MINE": "yes"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    start.forks = request.param == "forked"
    return start


@pytest.mark.parametrize("threads", [1, 2])
def test_a_script_has_its_jobs_arguments_folder_and_environment(start, threads, tmp_path):
    shown = "sys.argv[2], os.getcwd(), os.environ['MINE'], os.environ['OMP_NUM_THREADS']"
    job = start(f"import os, sys; print({shown}, 'pandas' in sys.modules)", threads)
    forked = start.forks and threads == 1
    assert job.communicate()[0] == f"a b {tmp_path} yes {threads} {forked}\n"
    assert job.returncode == 0


@pytest.mark.parametrize(
    ("code", "statuses", "printed"),
    [
        ("raise SystemExit(3)", [3], ""),
        ("raise ValueError('no good')", [1], "ValueError: no good"),
        ("import os; os.kill(os.getpid(), 9)", [-9, 137], ""),
    ],
)
def test_a_job_fails_as_its_script_does(start, code, statuses, printed):
    job = start(code)
    assert printed in job.communicate()[0]
    assert job.returncode in statuses


def test_exit_handlers_threads_and_open_files_are_not_cut_short(start, tmp_path):
    start("""
import atexit, sys, threading
notes = sys.notes = open("notes.txt", "w")
atexit.register(notes.write, "handler")
threading.Timer(0.1, notes.write, ["thread, "]).start()
""").communicate()
    assert (tmp_path / "notes.txt").read_text() == "thread, handler"


def test_unseeded_draws_differ_between_jobs(start):
    code = "import numpy, random; print(numpy.random.random(), random.random())"
    assert len({draw for _ in range(2) for draw in start(code).communicate()[0].split()}) == 4


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_killing_a_job_ends_its_script(start, number):
    with start(SLEEPS) as job:
        script = psutil.Process(int(job.stdout.readline()))
        job.send_signal(number)
    script.wait(20)
    assert not script.is_running()


def test_ctrl_c_lets_the_script_tidy_up_before_the_job_ends(start, tmp_path):
    with start(f"try: {SLEEPS}\nfinally: time.sleep(0.2); open('tidied', 'w')") as job:
        script = int(job.stdout.readline())
        time.sleep(0.1)
        for process in {job.pid, script}:  # as a terminal does to the whole group
            os.kill(process, signal.SIGINT)
        assert job.wait() != 0
        assert (tmp_path / "tidied").exists()
