"""Measures that use the ground truth, each beside its mean over random subsets of the same size."""

import math

from featforge.problems.splits.problem import Outcome, SplitProblem


def surplus(problem: SplitProblem, outcome: Outcome) -> float:
    """Count the chosen columns that can't be matched to a source of their own."""
    return problem.redundancy.surplus(outcome.subset)


def surplus_random(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the surplus to expect by chance."""
    return problem.redundancy.random_surplus(len(outcome.subset))


def recovery(problem: SplitProblem, outcome: Outcome) -> float:
    """Return how well the choice on the original can be predicted from this one."""
    return problem.redundancy.recovery(outcome.subset, _wanted(problem, outcome))


def recovery_random(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the recovery to expect by chance."""
    return problem.redundancy.random_recovery(len(outcome.subset), _wanted(problem, outcome))


def created_share(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the share of the chosen columns that were created."""
    chosen = list(outcome.subset)
    return float(problem.redundancy.created[chosen].mean()) if chosen else math.nan


def created_share_random(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the share of the table's columns that were created."""
    return float(problem.redundancy.created.mean()) if outcome.subset else math.nan


def _wanted(problem: SplitProblem, outcome: Outcome) -> list[int]:
    """Return the columns that were chosen on the original, and that this table holds."""
    places = problem.truth.places
    names = outcome.before.names if outcome.before else ()
    return [places[name] for name in names if name in places]
