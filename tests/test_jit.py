import threading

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
        with _jit.FileLock(tmp_path / "lock", is_singleton=True).acquire(timeout=0):
            assert not results
    thread.join()
    assert results == [8]
