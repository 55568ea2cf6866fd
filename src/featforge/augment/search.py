"""One GP run on one group of sources, with any method, objective and engine."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from featforge._errors import InputError
from featforge.augment.catalogue import OBJECTIVES, Objective
from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.function import Function, PlainFunction
from featforge.augment.parameters import ENGINES
from featforge.gp.settings import Evolved, Generation, SearchSettings

# Ranks are negative on half the rows, so hardly any deeper random tree of theirs is valid.
RANKS_INITIAL_DEPTH = 4
# A budget that ends with no valid individual is stretched by up to this many generations.
EXTRA_GENERATIONS = 200
_FUNCTION = Objective("function", "Function", "a user's own", {})


def find_objective(method: str, objective: str | Function, engine: str) -> Objective:
    """Return an objective's declaration, or raise an InputError unless the three go together."""
    if engine not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {engine!r}")
    if callable(objective):
        if engine != "gplearn":
            raise InputError('a Python function as the objective needs engine="gplearn"')
        return _FUNCTION
    known = [name for name, declared in OBJECTIVES.items() if method in declared.forms]
    if objective not in known:
        names = ", ".join(known)
        raise InputError(f"{method}'s objective must be one of {names}, not {objective!r}")
    return OBJECTIVES[objective]


def evolve_group(
    sources: np.ndarray,
    inputs: np.ndarray,
    *,
    method: str,
    objective: str | Function,
    engine: str,
    settings: SearchSettings,
    seed: int,
    sample_rows: int | None = None,
    labels: np.ndarray | None = None,
    aim: Any = None,
    progress: Callable[[], object] | None = None,
) -> Evolved:
    """Return the best individual of a run. Trees read `inputs`; fitness reads `sources`.

    Only an objective with aims reads `labels` and `aim`. `progress` is called once for each
    generation of the budget, even if the search ends sooner.
    """
    declared = find_objective(method, objective, engine)
    if declared.reads_ranks:
        depth = min(settings.initial_depth, RANKS_INITIAL_DEPTH)
        least = min(settings.min_initial_depth, depth)
        settings = replace(settings, min_initial_depth=least, initial_depth=depth)
    X = np.ascontiguousarray(sources, dtype=np.float64)
    brief = Brief(X, settings, seed, declared.name, labels, aim)
    # Each engine and objective is imported when it is used, so a job loads only its own kernels.
    run = resolve_name(f"featforge.gp.{engine}_engine:generations")
    if callable(objective):
        generations = run(inputs, PlainFunction(X, objective), settings, seed)
    elif sample_rows is not None and sample_rows < len(X):
        generations = resolve_name(declared.forms[method].sampled)(inputs, brief, sample_rows)
    else:
        forms = declared.forms[method]
        scorer = resolve_name(forms.compiled if engine == "compiled" else forms.plain)(brief)
        generations = run(inputs, scorer, settings, seed)
    return _best(generations, settings, declared.perfect, progress or (lambda: None))


def _best(
    generations: Iterator[Generation],
    settings: SearchSettings,
    perfect: float,
    advance: Callable[[], object],
) -> Evolved:
    best = None
    for done, found in enumerate(generations, 1):
        if found is not None and (best is None or found.fitness > best.fitness):
            best = found
        if done <= settings.generations:
            advance()
        if best is not None and (done >= settings.generations or best.fitness >= perfect):
            for _ in range(done, settings.generations):
                advance()
            return best
        if done == settings.generations + EXTRA_GENERATIONS:
            break
    raise InputError(
        f"no valid individual was found in {settings.generations + EXTRA_GENERATIONS} generations "
        f"with a population of {settings.population_size}: use a larger population"
    )
