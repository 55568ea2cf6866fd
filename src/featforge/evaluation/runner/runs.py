"""Timing a selector's runs, and saying why one failed."""

import os
import random
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

import featforge
from featforge._errors import InputError
from featforge.selection.contract import Choice, Given

Choose = Callable[[Given, int], Choice]


class Run(NamedTuple):
    """A choice, and the CPU time that it took."""

    choice: Choice
    seconds: float


class Failure(NamedTuple):
    """Why there is no answer."""

    status: str  # error, crashed or timeout
    message: str
    signal: int | None = None


def timed_runs(choose: Choose, given: Given, seeds: Sequence[int]) -> list[Run]:
    """Run once for each seed, unless the first run says that no seed could change its choice."""
    runs: list[Run] = []
    for seed in seeds:
        if runs and runs[0].choice.certain:
            return runs * len(seeds)
        with _global_seed(seed):
            start = time.process_time()
            choice = choose(given, seed)
            runs.append(Run(choice, time.process_time() - start))
    return runs


def failure_of(error: BaseException) -> Failure:
    """Describe an error in one line, with the last place in the user's own code."""
    if isinstance(error, InputError):
        return Failure("error", str(error))
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    message = " ".join(f"{name}: {error}".split())[:500]
    libraries = (os.path.dirname(featforge.__file__), os.path.dirname(os.__file__), "<")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(libraries) and "-packages" not in frame.filename:
            message += f" ({os.path.basename(frame.filename)}, line {frame.lineno})"
            break
    return Failure("error", message)


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """Seed the generators that some selectors draw from, and leave a notebook's as they were."""
    before = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
