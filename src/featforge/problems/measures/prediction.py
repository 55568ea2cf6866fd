"""Measures of how well the chosen columns predict the test rows."""

import math

from featforge.problems.splits.problem import Outcome, SplitProblem


def metric(problem: SplitProblem, outcome: Outcome, name: str | None = None) -> float:
    """Score the selector's own predictions if it made any, and otherwise the model's."""
    if outcome.predictions is not None:
        return problem.performance.of_predictions(outcome.predictions, name)
    return problem.performance.of_subset(outcome.subset, name)


def change(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the metric, less its value on the original."""
    return metric(problem, outcome) - outcome.before.metric if outcome.before else math.nan


def constant(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the metric with no columns."""
    return problem.performance.of_subset(())


def r2(problem: SplitProblem, outcome: Outcome) -> float:
    """Return R2, whatever the metric is."""
    return metric(problem, outcome, "r2")


def rmse(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the RMSE, whatever the metric is."""
    return metric(problem, outcome, "rmse")


def converged(problem: SplitProblem, outcome: Outcome) -> float:
    """Return 1 or 0, if the selector says whether it converged."""
    return math.nan if outcome.converged is None else float(outcome.converged)
