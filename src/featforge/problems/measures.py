"""The measures of a selection, each declared once. Nothing heavy is imported here.

An entry in `_MEASURES` is a column of the stored scores, and, if it says so, gets verdicts and a
place on the leaderboards.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from featforge.problems.tasks import METRICS, TASKS

if TYPE_CHECKING:
    from featforge.problems.planting.problem import PlantedProblem
    from featforge.problems.splits.problem import Outcome, SplitProblem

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
    #: Its value, or NaN. A real measure's takes a `SplitProblem` and an `Outcome`, and any
    #: other's takes the problem and the chosen positions.
    of: Callable[[Any, Any], float]
    kind: str = "real"  # or "planted", or "real_track"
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

    def under(self, metric: str) -> "Measure":
        """Return this measure as it is in a run with that `metric`."""
        if not self.follows_metric:
            return self
        own = METRICS[metric]
        return self._replace(title=own.title, better=own.better, bounds=own.bounds)


def _metric(problem: "SplitProblem", outcome: "Outcome", name: str | None = None) -> float:
    """Score the selector's own predictions if it made any, and otherwise the model's."""
    if outcome.predictions is not None:
        return problem.performance.of_predictions(outcome.predictions, name)
    return problem.performance.of_subset(outcome.subset, name)


def _wanted(problem: "SplitProblem", outcome: "Outcome") -> list[int]:
    """Return the columns that were chosen on the original, and that this table holds."""
    places = problem.truth.places
    names = outcome.before.names if outcome.before else ()
    return [places[name] for name in names if name in places]


def _created_share(problem: "SplitProblem", outcome: "Outcome") -> float:
    chosen = list(outcome.subset)
    return float(problem.redundancy.created[chosen].mean()) if chosen else math.nan


def _score(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    k = len(problem.parents)
    return problem.sufficiency(columns) * k / max(k, len(columns))


def _share(these: Collection[int], among: Collection[int]) -> float:
    return len(set(these) & set(among)) / len(these) if len(these) else 0.0


def _at_random(name: str, title: str, of: Callable[[Any, Any], float], **traits: Any) -> Measure:
    meaning = f"The mean {title} of random subsets of the same size."
    return Measure(f"{name}_random", f"{title} at random", meaning, of, **traits)


def _of_numbers(name: str, meaning: str) -> Measure:
    metric, of = METRICS[name], partial(_metric, name=name)
    measure = Measure(name, metric.title, meaning, of, "real", metric.better, metric.bounds)
    return measure._replace(leaderboard=True, tasks=("regression",))


_planted = partial(Measure, kind="planted", better="higher", leaderboard=True)
_real_track = partial(_planted, kind="real_track")

# The stored columns come in this order, so add to the end.
# fmt: off
_MEASURES = (
    Measure("n_columns", "columns", "The table's width.",
            lambda problem, _: len(problem.truth.columns), bounds=_COUNT),
    Measure("n_selected", "size", "The number of columns chosen.",
            lambda _, outcome: len(outcome.subset), bounds=_COUNT, leaderboard=True),
    Measure("accuracy", "accuracy",
            "How well a model that is fitted on the chosen columns predicts the test rows.",
            _metric, better="higher", verdict=True, leaderboard=True, follows_metric=True),
    Measure("accuracy_change", "change in the metric",
            "The metric, less the same selector's on the original table.",
            lambda p, o: _metric(p, o) - o.before.metric if o.before else math.nan, bounds=_ANY),
    Measure("size_change", "change in size",
            "The number of columns chosen, less the same selector's on the original table.",
            lambda _, o: len(o.subset) - len(o.before.names) if o.before else math.nan,
            bounds=_ANY),
    # Choosing nothing wins on surplus, and choosing everything on recovery. So their verdicts
    # are on the gain over random subsets.
    Measure("surplus", "surplus",
            "The number of chosen columns that can't stand for a source of their own.",
            lambda p, o: p.redundancy.surplus(o.subset), better="lower", bounds=_COUNT),
    _at_random("surplus", "surplus",
               lambda p, o: p.redundancy.random_surplus(len(o.subset)), bounds=_COUNT),
    Measure("recovery", "recovery",
            "How much of what the selector chose on the original table is still there.",
            lambda p, o: p.redundancy.recovery(o.subset, _wanted(p, o)), better="higher"),
    _at_random("recovery", "recovery",
               lambda p, o: p.redundancy.random_recovery(len(o.subset), _wanted(p, o))),
    Measure("created_share", "created share",
            "The share of the chosen columns that were created.", _created_share),
    _at_random("created_share", "created share",
               lambda p, o: float(p.redundancy.created.mean()) if o.subset else math.nan),
    Measure("converged", "converged",
            "The share of the selector's fits that converged, if it says so.",
            lambda _, o: math.nan if o.converged is None else float(o.converged)),
    Measure("accuracy_constant", "with no columns",
            "The metric of always predicting the majority class, or in regression the training "
            "mean.", lambda problem, _: problem.performance.of_subset(()), follows_metric=True),
    _of_numbers("r2", "The share of the test rows' variance that the model explains."),
    _of_numbers("rmse", "The root of the mean squared error, in the target's units."),
    _planted("score", "score",
             "Sufficiency, scaled down in proportion if more than k columns were chosen.",
             _score, verdict=True),
    _planted("sufficiency", "sufficiency",
             "The share of the planted signal that the chosen columns carry.",
             lambda problem, columns: problem.sufficiency(columns)),
    _planted("false_share", "false share",
             "The share of the chosen columns that have nothing to do with the target.",
             lambda problem, columns: _share(columns, problem.nulls), better="lower"),
    _planted("parents_found", "parents found", "The share of the parents that were chosen.",
             lambda problem, columns: _share(problem.parents, columns)),
    Measure("stand_in_share", "stand-in share",
            "The share of the chosen columns that are neither parents, decoys nor null.",
            lambda problem, columns: _share(columns, problem.stand_ins), "planted"),
    Measure("decoy_share", "decoy share",
            "The share of the chosen columns that are decoys, or were created from one.",
            lambda problem, columns: _share(columns, problem.decoys), "planted", "lower"),
)
REAL_TRACK_MEASURES = (
    _real_track("score", "score",
                "The two learners' mean, scaled down in proportion if more than k columns were "
                "chosen.", lambda problem, columns: problem.score(columns).score),
    _real_track("svm", "SVM",
                "Cohen's kappa on the test rows, where 0 is chance and 1 is perfect, of a support "
                "vector machine with a Gaussian kernel that is fitted on the chosen columns.",
                lambda problem, columns: problem.score(columns).svm),
    _real_track("extra_trees", "extra trees", "The same for extremely randomised trees.",
                lambda problem, columns: problem.score(columns).extra_trees),
)
# fmt: on
MEASURES = {measure.name: measure for measure in _MEASURES}


def measures_of(kind: str, task: str | None = None) -> list[Measure]:
    """Return the measures of "real" or "planted" problems, of one task or of any."""
    return [m for m in MEASURES.values() if m.kind == kind and task in (None, *m.tasks)]
