"""What every script does around its own work: read its arguments, keep a log, leave the stamp."""

import errno
import json
import os
import resource
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from featforge._cache import Cache
from featforge._errors import InputError
from featforge.experiment.launch import STARTED
from featforge.experiment.stamps import Stamp

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass
class Call:
    """What a rule hands to its script."""

    results: Path
    rule: str
    name: str
    key: str
    wildcards: dict[str, str]
    settings: dict[str, Any]
    inputs: list[Path]
    outputs: list[Path]
    attempt: int
    threads: int

    @property
    def cache(self) -> Cache:
        """The run's cache."""
        return Cache(self.results)

    @cached_property
    def job(self) -> Any:
        """The job, under the run's copy of the config, which holds still while the user edits."""
        import yaml

        from featforge.experiment.stages import Experiment

        config = yaml.safe_load((self.results / "config.yaml").read_bytes())
        job = Experiment(config).job(self.rule, self.wildcards)
        # The versions of a selector's packages count, and a conda environment has its own.
        if job.key != self.key and "FEATFORGE_CONDA" not in os.environ:
            raise InputError("the data or the selectors changed during the run: start it again")
        return job

    def read(self, pattern: str) -> list[Path]:
        """Return the inputs whose paths end in a glob."""
        return [path for path in self.inputs if path.match(pattern)]


def run_script(main: Callable[[Call], dict[str, Any] | None]) -> None:
    """Call `main` as the command line says. What it returns is kept as the stamp's notes."""
    threads, settings, attempt, log, *files = sys.argv[1:]
    head = json.loads(Path(settings).read_bytes().partition(b"\n")[0])
    split = files.index("--")
    call = Call(
        **head | {"results": Path(head["results"])},
        inputs=list(map(Path, files[:split])),
        outputs=list(map(Path, files[split + 1 :])),
        attempt=int(attempt.lstrip("#")),
        threads=int(threads),
    )
    terminal = os.dup(2)
    try:
        with open(log, "ab") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)
        _run(main, call, log)
    except (InputError, OSError) as error:
        if isinstance(error, OSError):  # Past the log, which a full disk leaves empty.
            os.write(terminal, f"Error: {error}\n".encode())
        sys.exit(f"Error: {error}")


def _run(main: Callable[[Call], dict[str, Any] | None], call: Call, log: str) -> None:
    stamp = Stamp(call.results, call.rule, call.name, call.key)
    try:
        stamp.write(log=log)
        print(f"{call.rule} {call.name}, attempt {call.attempt}", flush=True)
        notes = main(call) or {}
        usage = _usage() | {"attempt": call.attempt}
        stamp.finish([*call.inputs, *call.outputs], usage=usage, notes=notes)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _DISK_FULL and not error.filename:
            error.filename = log
        with suppress(OSError):
            stamp.write(log=log, error=str(error))
        raise


def run_drawing(main: Callable[[Call], None]) -> None:
    """Run a script whose warnings, such as of a missing glyph, should reach the console."""

    def noting(call: Call) -> dict[str, Any]:
        with warnings.catch_warnings(record=True) as caught:
            main(call)
        for each in caught:
            print(f"{each.category.__name__}: {each.message}")
        texts = (str(each.message) for each in caught if issubclass(each.category, UserWarning))
        return {"warnings": list(dict.fromkeys(texts))}

    run_script(noting)


def _usage() -> dict[str, float]:
    """Measure the job from its launch, together with the selectors' worker."""
    both = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    unit = 1 if sys.platform == "darwin" else 1024
    return {
        "seconds": round(time.time() - float(os.environ[STARTED]), 2),
        "cpu_seconds": round(sum(usage.ru_utime + usage.ru_stime for usage in both), 2),
        "memory_mb": round(sum(usage.ru_maxrss for usage in both) * unit / 1e6),
    }
