"""`select`: the one way to run a selector on a problem. Nothing is scored here."""

import os
from signal import SIGKILL, SIGTERM, SIGXCPU
from typing import Any

from featforge._cache import Cache
from featforge._seeds import derive_seed
from featforge.evaluation.calling import Run, runner
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import hold
from featforge.evaluation.worker import Failure, Worker, failure_of
from featforge.problems.problem import Problem

FORMAT = 1

#: What a selector chose in each repeat, by the columns' names, or why it failed. Fit for JSON.
Selection = dict[str, Any]


def select(
    entry: Entry,
    problem: Problem,
    cache: Cache | None = None,
    name: str = "",
    worker: Worker | None = None,
    log: str = os.devnull,
) -> Selection:
    """Return what a selector chooses. One that raises, crashes or is too slow has that `status`.

    Parameters
    ----------
    entry, problem
    cache : Cache, optional
        A finished selection is kept here, and is used again while its needs hold.
    name : str, optional
        Its name in the cache.
    worker : Worker, optional
        The process to run it in, which a time limit and the needs depend on. By default, this one.
    log : str, optional
        The file that the worker prints to, and that a failure's cause is added to.
    """
    if cache and (kept := kept_selection(cache, name)):
        return kept | {"reused": True}
    given = problem.given()
    if entry.role != "baseline":
        given = given._replace(answer=None)
    if entry.role not in ("built-in", "baseline"):
        given = given._replace(X_test=None)
    seeds = [derive_seed(problem.seed, "repeat", repeat) for repeat in range(entry.repeats)]
    needs = entry.named_files()
    if worker:
        answer = worker.run(entry, (given, seeds), log)
        needs |= worker.needs
    else:
        try:
            answer = runner(entry)(given, seeds)
        except (Exception, SystemExit) as error:
            answer = failure_of(error)
    if isinstance(answer, Failure):
        with open(log, "a", encoding="utf-8") as stream:
            print(f"{entry.name} on {problem!r}: {answer.message}", file=stream)
    selection = as_selection(problem, answer) | {"needs": needs}
    if cache and selection["status"] == "ok":
        # Those of other code stay, so that undoing an edit costs nothing.
        cache.put(name, [selection, *(cache.get(name) or ())])
    return selection


def kept_selection(cache: Cache, name: str) -> Selection | None:
    """Return the selection of that name whose needs hold, if there is one."""
    return next((each for each in cache.get(name) or () if hold(each["needs"])), None)


def as_selection(problem: Problem, answer: list[Run] | Failure) -> Selection:
    """Put a selector's answer into the form that is kept."""
    if isinstance(answer, Failure):
        return unfinished(*answer)
    names = problem.names
    repeats = [
        choice._asdict()
        | {
            "columns": [names[place] for place in sorted(set(choice.columns))],
            "ranking": [names[place] for place in choice.ranking or ()] or None,
            "seconds": seconds,
        }
        for choice, seconds in answer
    ]
    return unfinished("ok", "") | {"repeats": repeats}


def unfinished(status: str, message: str, signal: int | None = None) -> Selection:
    """Return the selection of a selector that chose nothing because it failed or was skipped."""
    outcome = {"status": status, "message": message, "signal": signal}
    return {"format": FORMAT, **outcome, "repeats": [], "needs": {}}


def was_killed(selection: Selection) -> bool:
    """Say whether memory or a scheduler ended the selector, so that another try could work."""
    killed = selection["signal"] in (SIGKILL, SIGTERM, SIGXCPU)
    return killed or selection["message"].startswith("MemoryError")
