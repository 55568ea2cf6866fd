"""What every script does around its own work: find its job, time it, and leave the stamp."""

import errno
import os
import resource
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from featforge._errors import InputError
from featforge._files import write_text
from featforge.experiment.graph import Experiment
from featforge.experiment.jobs import Job

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
)


def run_job(main: Callable[[Any], dict[str, Any] | None]) -> None:
    """Call `main` on the job that the command line names, unless that job is already done.

    What `main` returns is kept in the stamp, as the job's notes.
    """
    config, name, key, attempt, threads = sys.argv[1:]
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, threads))
    started = time.perf_counter()
    terminal = os.dup(2)
    try:
        experiment = Experiment(yaml.safe_load(Path(config).read_bytes()))
        job = experiment.find(Path(sys.argv[0]).stem, name)
        if job.key != key:
            raise InputError("the config, data or selectors changed during the run: start it again")
        job.attempt, job.threads = int(attempt.lstrip("#")), int(threads)
        with job.log.open("ab") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        _run(main, job, started)
    except (InputError, OSError) as error:
        # Past the log, which a full disk leaves empty.
        os.write(terminal, f"Error: {error}\n".encode())
        sys.exit(f"Error: {error}")


def _run(main: Callable[[Any], dict[str, Any] | None], job: Job, started: float) -> None:
    # A grouped submission that is retried comes back to the jobs that it had finished.
    if job.is_done():
        return
    job.error_path.unlink(missing_ok=True)
    try:
        print(f"{job.rule} {job.name}, attempt {job.attempt}", flush=True)
        notes = main(job) or {}
        job.finish(notes, _usage(started) | {"attempt": job.attempt})
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _DISK_FULL and not error.filename:
            error.filename = str(job.log)
        with suppress(OSError):
            write_text(job.error_path, f"{error}\n")
        raise


def _usage(started: float) -> dict[str, float]:
    """Measure this process together with the selectors' worker."""
    both = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    unit = 1 if sys.platform == "darwin" else 1024
    return {
        "seconds": round(time.perf_counter() - started, 2),
        "cpu_seconds": round(sum(usage.ru_utime + usage.ru_stime for usage in both), 2),
        "memory_mb": round(sum(usage.ru_maxrss for usage in both) * unit / 1e6),
    }
