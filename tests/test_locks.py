import errno
import fcntl
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import Timeout

from featforge._files import file_lock


def fail_flock(monkeypatch, number):
    def flock(*arguments):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.parametrize("number", [None, 524, 37, errno.ENOSYS])
def test_a_lock_keeps_others_out_but_not_its_holder(number, tmp_path, monkeypatch):
    def take(**options):
        with file_lock(tmp_path / "lock", **options):
            return "taken"

    if number:
        fail_flock(monkeypatch, number)
    with ThreadPoolExecutor(1) as other:
        with file_lock(tmp_path / "lock"):
            assert take(wait=False) == "taken"
            with pytest.raises(Timeout):
                other.submit(take, wait=False).result()
            waiting = other.submit(take)
            time.sleep(0.1)
            assert not waiting.done()
        assert waiting.result() == "taken"


@pytest.mark.parametrize("number", [524, 37, errno.ENOSYS])
def test_what_a_job_left_on_another_machine_is_taken_over_when_old(number, tmp_path, monkeypatch):
    fail_flock(monkeypatch, number)
    with file_lock(tmp_path / "lock"):
        [marker] = (path for path in tmp_path.iterdir() if path.read_text())
    assert marker.name == "lock.held"  # which --unlock removes
    marker.write_text("12345\nanother-node\n")
    with pytest.raises(Timeout):
        file_lock(tmp_path / "lock", wait=False, longest_hold=60)
    os.utime(marker, (time.time() - 61,) * 2)
    with file_lock(tmp_path / "lock", wait=False, longest_hold=60):
        assert marker.stat().st_mtime > time.time() - 30
    assert not marker.exists()


def test_other_failures_are_not_hidden(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        file_lock(tmp_path / "lock", wait=False)
