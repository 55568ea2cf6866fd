"""Showing a run as one progress bar, in place of Snakemake's output."""

import io
import logging
import sys
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import TextIO

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from featforge.experiment.flow import Flow

_LAYOUT = "{percentage:3.0f}%|{bar}| {desc}, {elapsed} so far, {remaining} left"
_SHOWN = ("Creating conda environment",)


def with_progress_bar(run: Callable[[], int]) -> int:
    """Call Snakemake and return its exit code. If it runs no job, it prints as it always does."""
    watcher, held_back = _Watcher(sys.stderr), io.StringIO()
    logger.addFilter(watcher)
    try:
        with redirect_stderr(held_back):
            code = run()
    finally:
        watcher.close()
    flow, text = Flow.latest, held_back.getvalue()
    if flow and code == 0 and "Nothing to be done" in text:
        text = "\n".join(
            ["Nothing to be done: the results are up to date.", *flow.closing(True), ""]
        )
    elif flow and flow.work and (code == 0 or flow.failed):
        text = "Add --snakemake-output to see all that Snakemake prints.\n" if code else ""
    elif flow and flow.work:  # No job of ours is at fault, so Snakemake must say what is.
        text = "".join(text.splitlines(keepends=True)[-40:])
    sys.stderr.write(text)
    return code


class _Watcher(logging.Filter):
    """Moves the bar by each job's expected time as it finishes, and passes warnings on."""

    def __init__(self, terminal: TextIO) -> None:
        super().__init__()
        self._terminal = terminal
        self._bar: tqdm | None = None
        self._finished = 0

    def filter(self, record: logging.LogRecord) -> bool:
        work = Flow.latest.work if Flow.latest else {}
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_STARTED and self._bar is None and work and not self._finished:
            self._bar = tqdm(
                desc=f"0 of {len(work)} jobs",
                total=sum(work.values()) + 1e-6,
                file=self._terminal,
                bar_format=_LAYOUT,
                smoothing=0,
                miniters=0,
                mininterval=0 if self._terminal.isatty() else 30,
            )
        elif event == LogEvent.JOB_FINISHED and self._bar is not None:
            if (number := vars(record)["job_id"]) in work:
                self._finished += 1
                self._bar.set_description_str(f"{self._finished} of {len(work)} jobs", False)
                self._bar.update(work[number])
            if self._finished == len(work):
                self.close()
        elif (work and record.levelno == logging.WARNING) or str(record.msg).startswith(_SHOWN):
            tqdm.write(record.getMessage(), file=self._terminal)
        return True

    def close(self) -> None:
        """Leave the bar as it stands."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None
