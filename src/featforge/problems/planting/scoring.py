"""The measures of a selection on a planted problem. `columns` are distinct positions in its X."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from featforge.problems.planting.problem import PlantedProblem


def sufficiency(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the signal's variance that the columns carry."""
    if np.isin(problem.parents, columns).all():
        return 1.0
    return max(0.0, problem.explained(columns))


def score(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the sufficiency, less a charge for keeping more than k columns."""
    return sufficiency(problem, columns) * problem.k / max(problem.k, len(columns))


def false_share(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the columns that are null. An empty selection has none."""
    return float(np.isin(columns, problem.nulls).mean()) if len(columns) else 0.0
