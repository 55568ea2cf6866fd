"""Timing a selector's runs, and saying why one failed."""

import os
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

import featforge
from featforge._errors import InputError
from featforge.evaluation.runner.entries import Entry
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


def runner(entry: Entry) -> Callable[[Given, Sequence[int]], list[Run]]:
    """Load a selector, and return a function that runs it once for each of some seeds."""
    from featforge.evaluation.runner.chooser import chooser
    from featforge.evaluation.runner.generators import own_generators, seeded_generators
    from featforge.plugins.loading import load

    choose, code = chooser(entry), [entry.selector, *map(load, entry.targets())]
    clock = time.process_time if entry.selector is None and not code[1:] else _family_time

    def run(given: Given, seeds: Sequence[int]) -> list[Run]:
        runs: list[Run] = []
        own = {name: each for part in code for name, each in own_generators(part).items()}
        for seed in seeds:
            if runs and runs[0].choice.certain:  # No seed could change it.
                return runs * len(seeds)
            with seeded_generators(seed, own):
                start = clock()
                choice = choose(given, seed)
                runs.append(Run(choice, max(0.0, clock() - start)))
        return runs

    return run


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


def _family_time() -> float:
    """Return the CPU time of this process and of all that it started, ended or not."""
    seconds = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds + sum(os.times()[2:4]) + time.process_time()
