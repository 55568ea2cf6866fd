"""From an entry to a function that runs its selector once."""

import inspect
from functools import partial
from pkgutil import resolve_name

from featforge._errors import InputError
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.own import own_chooser
from featforge.evaluation.runner.runs import Choose
from featforge.plugins.loading import resolve
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.constant import constants_last
from featforge.selection.contract import Choice, Given


def chooser(entry: Entry) -> Choose:
    """Return a function of what is given and a seed.

    Modules and kernels are loaded here, so that they aren't timed as the selector's work.
    """
    if entry.target not in BUILT_IN:
        return own_chooser(entry)

    built_in = BUILT_IN[entry.target]
    function = resolve_name(built_in.choose)
    parameters = inspect.signature(function).parameters.values()
    known = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
    unknown = [name for name in entry.params if name not in known]
    if unknown and not any(p.kind is p.VAR_KEYWORD for p in parameters):
        takes = ", ".join(known) or "none"
        raise InputError(f"{entry.target} has no parameter {unknown[0]!r}; it takes {takes}")
    if built_in.warm_up:
        resolve_name(built_in.warm_up)()

    def choose(given: Given, seed: int) -> Choice:
        if given.task not in built_in.tasks:
            raise InputError(f"{entry.target} doesn't do {given.task}")
        k = None if built_in.own_size else given.k or entry.k
        if built_in.own_size and given.k:
            # Where there is a k, the bound only spares work, and mustn't decide a size.
            given = given._replace(max_features=None)
        run = partial(function, seed=seed, **resolve(entry.params, seed))
        given = given._replace(k=k)
        choice = run(given) if built_in.baseline else constants_last(run, given)
        return choice._replace(told_k=k is not None)

    return choose
