"""Measures of how many columns were chosen."""

import math

from featforge.problems.splits.problem import Outcome, SplitProblem


def n_columns(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the table's width."""
    return len(problem.truth.columns)


def n_selected(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the number of columns chosen."""
    return len(outcome.subset)


def change(problem: SplitProblem, outcome: Outcome) -> float:
    """Return the number chosen, less the number chosen on the original."""
    return len(outcome.subset) - len(outcome.before.names) if outcome.before else math.nan
