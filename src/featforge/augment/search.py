"""One GP run on one group of sources, with any method, objective and engine."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.gp.settings import Evolved, Generation, SearchSettings

if TYPE_CHECKING:
    from featforge.augment.adversarial import Aim
    from featforge.gp.compiled_engine import CompiledObjective
    from featforge.gp.gplearn_engine import PlainObjective

Objective = str | Callable[[np.ndarray, np.ndarray], float]

# These have a fitness of 1 once every aim is met, which ends the search. Their trees read ranks.
HARD_OBJECTIVES = ("stealth", "adversarial")
OBJECTIVES = {"gpmvrfc": ("paper", "release", *HARD_OBJECTIVES), "gprfc": ("paper", "release")}
# Ranks are negative on half the rows, so hardly any deeper random tree of theirs is valid.
HARD_INITIAL_DEPTH = 4
ENGINES = ("compiled", "gplearn")
# A budget that ends with no valid individual is stretched by up to this many generations.
EXTRA_GENERATIONS = 200


class _Task(NamedTuple):
    X: np.ndarray
    method: str
    objective: Objective
    settings: SearchSettings
    seed: int
    supervision: "tuple[np.ndarray, Aim] | None"  # for the adversarial objective


def check_choices(method: str, objective: Objective, engine: str) -> None:
    """Raise an InputError unless the three go together."""
    if method not in OBJECTIVES:
        raise InputError(f"method must be one of {', '.join(OBJECTIVES)}, not {method!r}")
    if engine not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {engine!r}")
    if callable(objective):
        if engine != "gplearn":
            raise InputError('a Python function as the objective needs engine="gplearn"')
    elif objective not in OBJECTIVES[method]:
        known = ", ".join(OBJECTIVES[method])
        raise InputError(f"{method}'s objective must be one of {known}, not {objective!r}")


def evolve_group(
    sources: np.ndarray,
    inputs: np.ndarray,
    *,
    method: str,
    objective: Objective,
    engine: str,
    settings: SearchSettings,
    seed: int,
    labels: np.ndarray | None = None,
    aim: "Aim | None" = None,
    progress: Callable[[], object] | None = None,
) -> Evolved:
    """Return the best individual of a run. Trees read `inputs`; fitness reads `sources`.

    Only the adversarial objective reads `labels` and `aim`. `progress` is called once for each
    generation of the budget, even if the search ends sooner.
    """
    check_choices(method, objective, engine)
    sources = np.ascontiguousarray(sources, dtype=np.float64)
    if objective == "stealth" and sources.shape[1] < 2:
        raise InputError("a stealth column hides between sources, so group_size must be 2 or more")
    supervision = None
    if objective == "adversarial":
        if labels is None or aim is None:
            raise InputError("the adversarial objective needs labels and an aim")
        supervision = labels, aim
    perfect = np.inf
    if objective in HARD_OBJECTIVES:
        perfect, depth = 1.0, min(settings.initial_depth, HARD_INITIAL_DEPTH)
        least = min(settings.min_initial_depth, depth)
        settings = replace(settings, min_initial_depth=least, initial_depth=depth)
    task = _Task(sources, method, objective, settings, seed, supervision)

    best, advance = None, progress or (lambda: None)
    for done, found in enumerate(_generations(task, inputs, engine), 1):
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


# Each engine and objective is imported when it is used, so a job loads only its own kernels.
def _generations(task: _Task, inputs: np.ndarray, engine: str) -> Iterator[Generation]:
    if engine == "compiled":
        from featforge.gp import compiled_engine

        return compiled_engine.generations(inputs, _compiled(task), task.settings, task.seed)
    from featforge.gp import gplearn_engine

    return gplearn_engine.generations(inputs, _plain(task), task.settings, task.seed)


def _compiled(task: _Task) -> "CompiledObjective":
    if task.supervision:
        from featforge.augment.adversarial_objective import AdversarialObjective

        return AdversarialObjective(task.X, *task.supervision, task.settings, task.seed)
    if task.objective == "stealth":
        from featforge.augment.stealth_objective import StealthObjective

        return StealthObjective(task.X, task.settings, task.seed)
    if task.method == "gprfc":
        from featforge.augment.gprfc_objective import UnivariateObjective

        return UnivariateObjective(task.X, task.settings, task.seed)
    from featforge.augment.gpmvrfc_objective import MultivariateObjective

    return MultivariateObjective(task.X, task.objective == "release", task.settings)


def _plain(task: _Task) -> "PlainObjective":
    from featforge.augment.adversarial import AdversarialFitness
    from featforge.augment.fitness import CustomFitness, MultivariateFitness, UnivariateFitness
    from featforge.augment.stealth import StealthFitness

    if callable(task.objective):
        return CustomFitness(task.X, task.objective)
    if task.supervision:
        return AdversarialFitness(task.X, *task.supervision, task.seed)
    if task.objective == "stealth":
        return StealthFitness(task.X, task.seed)
    if task.method == "gprfc":
        return UnivariateFitness(task.X, task.settings.n_trees, task.seed)
    return MultivariateFitness(task.X, task.objective == "release")
