"""The measures of a selection, each declared once. Nothing heavy is imported here.

A measure is a function in a module of its own and an entry in `_MEASURES`. It is then a column
of the stored scores, and, if its entry says so, gets verdicts and a place on the leaderboards.
"""

import math
from pkgutil import resolve_name
from typing import Any, NamedTuple

from featforge.problems.tasks import METRICS, TASKS

# Raise it when a model, a curve or a measure gives another value, so that scoring is done again.
SCORES_VERSION = 3

_COUNT = (0.0, math.inf)
_ANY = (-math.inf, math.inf)


class Measure(NamedTuple):
    """A number that says something about the columns that a selector chose."""

    name: str
    title: str
    #: A sentence for a reader who meets it for the first time.
    meaning: str
    #: "module:function", to a number or NaN. A real measure's takes a `SplitProblem` and an
    #: `Outcome`, and a planted measure's takes the problem and the chosen positions.
    compute: str
    kind: str = "real"  # or "planted"
    #: "higher", "lower", or None where neither is better.
    better: str | None = None
    bounds: tuple[float, float] = (0.0, 1.0)
    #: Selectors are tested against each other on it. That needs `better`.
    verdict: bool = False
    #: Its mean is a column of the leaderboards.
    leaderboard: bool = False
    tasks: tuple[str, ...] = tuple(TASKS)
    #: It holds the config's metric, whose title, direction and bounds then replace its own.
    follows_metric: bool = False

    def of(self, problem: Any, chosen: Any) -> float:
        """Return this measure of a selection."""
        function = resolve_name(self.compute) if isinstance(self.compute, str) else self.compute
        return function(problem, chosen)

    def under(self, metric: str) -> "Measure":
        """Return this measure as it is in a run with that `metric`."""
        if not self.follows_metric:
            return self
        own = METRICS[metric]
        return self._replace(title=own.title, better=own.better, bounds=own.bounds)


_SIZE = "featforge.problems.measures.size"
_PREDICTION = "featforge.problems.measures.prediction"
_REDUNDANCY = "featforge.problems.measures.redundancy"
_PLANTED = "featforge.problems.planting.scoring"


def _at_random(name: str, title: str, bounds: tuple[float, float] = (0.0, 1.0)) -> Measure:
    return Measure(
        f"{name}_random",
        f"{title} at random",
        f"The mean {title} of random subsets of the same size.",
        f"{_REDUNDANCY}:{name}_random",
        bounds=bounds,
    )


def _of_numbers(name: str, meaning: str) -> Measure:
    _, title, better, bounds = METRICS[name]
    compute = f"{_PREDICTION}:{name}"
    return Measure(
        name,
        title,
        meaning,
        compute,
        "real",
        better,
        bounds,
        leaderboard=True,
        tasks=("regression",),
    )


# The stored columns come in this order, so add to the end.
_MEASURES = (
    Measure("n_columns", "columns", "The table's width.", f"{_SIZE}:n_columns", bounds=_COUNT),
    Measure(
        "n_selected",
        "size",
        "The number of columns chosen.",
        f"{_SIZE}:n_selected",
        bounds=_COUNT,
        leaderboard=True,
    ),
    Measure(
        "accuracy",
        "accuracy",
        "How well a model that is fitted on the chosen columns predicts the test rows.",
        f"{_PREDICTION}:metric",
        better="higher",
        verdict=True,
        leaderboard=True,
        follows_metric=True,
    ),
    Measure(
        "accuracy_change",
        "change in the metric",
        "The metric, less the same selector's on the original table.",
        f"{_PREDICTION}:change",
        bounds=_ANY,
    ),
    Measure(
        "size_change",
        "change in size",
        "The number of columns chosen, less the same selector's on the original table.",
        f"{_SIZE}:change",
        bounds=_ANY,
    ),
    # Choosing nothing wins on surplus, and choosing everything on recovery. So their verdicts
    # are on the gain over random subsets: see evaluation/verdicts/splits.py.
    Measure(
        "surplus",
        "surplus",
        "The number of chosen columns that can't stand for a source of their own.",
        f"{_REDUNDANCY}:surplus",
        better="lower",
        bounds=_COUNT,
    ),
    _at_random("surplus", "surplus", _COUNT),
    Measure(
        "recovery",
        "recovery",
        "How much of what the selector chose on the original table is still there.",
        f"{_REDUNDANCY}:recovery",
        better="higher",
    ),
    _at_random("recovery", "recovery"),
    Measure(
        "created_share",
        "created share",
        "The share of the chosen columns that were created.",
        f"{_REDUNDANCY}:created_share",
    ),
    _at_random("created_share", "created share"),
    Measure(
        "converged",
        "converged",
        "The share of the selector's fits that converged, if it says so.",
        f"{_PREDICTION}:converged",
    ),
    Measure(
        "accuracy_constant",
        "with no columns",
        "The metric of always predicting the majority class, or in regression the training mean.",
        f"{_PREDICTION}:constant",
        follows_metric=True,
    ),
    _of_numbers("r2", "The share of the test rows' variance that the model explains."),
    _of_numbers("rmse", "The root of the mean squared error, in the target's units."),
    Measure(
        "score",
        "score",
        "Sufficiency, scaled down in proportion if more than k columns were chosen.",
        f"{_PLANTED}:score",
        kind="planted",
        better="higher",
        verdict=True,
        leaderboard=True,
    ),
    Measure(
        "sufficiency",
        "sufficiency",
        "The share of the planted signal that the chosen columns carry.",
        f"{_PLANTED}:sufficiency",
        kind="planted",
        better="higher",
        leaderboard=True,
    ),
    Measure(
        "false_share",
        "false share",
        "The share of the chosen columns that have nothing to do with the target.",
        f"{_PLANTED}:false_share",
        kind="planted",
        better="lower",
        leaderboard=True,
    ),
    Measure(
        "parents_found",
        "parents found",
        "The share of the parents that were chosen.",
        f"{_PLANTED}:parents_found",
        kind="planted",
        better="higher",
        leaderboard=True,
    ),
    Measure(
        "stand_in_share",
        "stand-in share",
        "The share of the chosen columns that are neither parents, decoys nor null.",
        f"{_PLANTED}:stand_in_share",
        kind="planted",
    ),
    Measure(
        "decoy_share",
        "decoy share",
        "The share of the chosen columns that are decoys, or were created from one.",
        f"{_PLANTED}:decoy_share",
        kind="planted",
        better="lower",
    ),
)
MEASURES = {measure.name: measure for measure in _MEASURES}


def measures_of(kind: str, task: str | None = None) -> list[Measure]:
    """Return the measures of "real" or "planted" problems, of one task or of any."""
    return [m for m in MEASURES.values() if m.kind == kind and task in (None, *m.tasks)]
