"""One GP run on one group of sources, with any method, objective and engine."""

from collections.abc import Callable, Iterator

import numpy as np

from featforge._errors import InputError
from featforge.gp.settings import Evolved, Generation, SearchSettings

Objective = str | Callable[[np.ndarray, np.ndarray], float]

OBJECTIVES = {"gpmvrfc": ("paper", "release"), "gprfc": ("paper", "release")}
ENGINES = ("compiled", "gplearn")
# A budget that ends with no valid individual is stretched by up to this many generations.
EXTRA_GENERATIONS = 200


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
    progress: Callable[[], object] | None = None,
) -> Evolved:
    """Return the best individual of a run. Trees read `inputs`; fitness reads `sources`."""
    check_choices(method, objective, engine)
    start = _compiled if engine == "compiled" else _plain
    sources = np.ascontiguousarray(sources, dtype=np.float64)
    best = None
    for done, found in enumerate(start(sources, inputs, method, objective, settings, seed), 1):
        if found is not None and (best is None or found.fitness > best.fitness):
            best = found
        if progress is not None and done <= settings.generations:
            progress()
        if best is not None and done >= settings.generations:
            return best
        if done == settings.generations + EXTRA_GENERATIONS:
            break
    raise InputError(
        f"no valid individual was found in {settings.generations + EXTRA_GENERATIONS} generations "
        f"with a population of {settings.population_size}: use a larger population"
    )


# Each engine and objective is imported when it is used, so a job loads only its own kernels.
def _compiled(
    X: np.ndarray,
    inputs: np.ndarray,
    method: str,
    objective: Objective,
    settings: SearchSettings,
    seed: int,
) -> Iterator[Generation]:
    from featforge.gp.compiled_engine import generations

    if method == "gprfc":
        from featforge.augment.gprfc_objective import UnivariateObjective

        return generations(inputs, UnivariateObjective(X, settings, seed), settings, seed)
    from featforge.augment.gpmvrfc_objective import MultivariateObjective

    return generations(
        inputs, MultivariateObjective(X, objective == "release", settings), settings, seed
    )


def _plain(
    X: np.ndarray,
    inputs: np.ndarray,
    method: str,
    objective: Objective,
    settings: SearchSettings,
    seed: int,
) -> Iterator[Generation]:
    from featforge.augment.fitness import CustomFitness, MultivariateFitness, UnivariateFitness
    from featforge.gp.gplearn_engine import generations

    if callable(objective):
        return generations(inputs, CustomFitness(X, objective), settings, seed)
    if method == "gprfc":
        return generations(inputs, UnivariateFitness(X, settings.n_trees, seed), settings, seed)
    return generations(inputs, MultivariateFitness(X, objective == "release"), settings, seed)
