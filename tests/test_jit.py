import os
import subprocess
import sys
import threading

import pytest
from numba.core.compiler_lock import global_compiler_lock

from featforge import _jit


def test_a_thread_that_waits_to_compile_holds_no_file_lock(tmp_path, monkeypatch):
    # If it did, the thread that is compiling could need that lock, and both would wait for ever.
    def double(x):
        return 2 * x

    asked = threading.Event()
    double.__module__ = _jit.__name__
    monkeypatch.setattr(_jit, "_cache_folder", lambda module: asked.set() or tmp_path)
    kernel, results = _jit.kernel(double), []
    thread = threading.Thread(target=lambda: results.append(kernel(4)))
    with global_compiler_lock:
        thread.start()
        asked.wait()
        thread.join(0.3)
        with _jit.file_lock(tmp_path / "lock", wait=False):
            assert not results
    thread.join()
    assert results == [8]


def test_a_kernel_is_cached_on_a_file_system_without_flock(tmp_path, monkeypatch):
    def flock(*arguments):
        raise OSError(524, "Unknown error 524")

    def triple(x):
        return 3 * x

    triple.__module__ = _jit.__name__
    monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr(_jit, "_cache_folder", lambda module: tmp_path)
    assert _jit.kernel(triple)(4) == 12
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_cached_file_that_is_cut_short_is_compiled_again(suffix, share, tmp_path, monkeypatch):
    def triple(x):
        return 3 * x

    triple.__module__ = _jit.__name__
    monkeypatch.setattr(_jit, "_cache_folder", lambda module: tmp_path)
    _jit.kernel(triple)(4)
    [file] = tmp_path.rglob(f"*.{suffix}")
    os.truncate(file, int(share * file.stat().st_size))
    assert _jit.kernel(triple)(4) == 12
    later = _jit.kernel(triple)
    assert later(4) == 12
    assert later.stats.cache_hits


@pytest.mark.parametrize("home", [None, "/dev/null"])
def test_a_user_without_a_name_or_a_home_has_a_cache(home, tmp_path, monkeypatch):
    def unknown(number):
        raise KeyError(number)

    for name in ("HOME", "XDG_CACHE_HOME", "LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    if home:
        monkeypatch.setenv("HOME", home)
    monkeypatch.setattr("pwd.getpwuid", unknown)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    folder = _jit._cache_folder.__wrapped__("featforge.gp.primitives")
    assert folder.is_dir()
    assert folder.parent == tmp_path / f"featforge-{os.getuid()}"


def test_without_the_compiler_a_search_says_that_it_cannot_run(tmp_path):
    command = [sys.executable, "-m", "featforge", "augment", "iris", "-o", tmp_path / "out.csv"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "unset NUMBA_DISABLE_JIT" in result.stderr
    assert "Traceback" not in result.stderr


def test_without_the_compiler_knn_searches_walk_the_same_paths():
    program = """
from featforge import load_dataset
from featforge.selection import SequentialSelector
X, y = (part[::5] for part in load_dataset("iris"))
for target in (y, X.pop(X.columns[0])):
    print(SequentialSelector(direction="backward", cv=2).fit(X, target).path_)
"""
    compiled, plain = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"NUMBA_DISABLE_JIT": off}, text=True
        )
        for off in "01"
    )
    assert plain == compiled
    assert plain.count("Step") == 6
