"""The stealth objective: columns that the group predicts and no single source does.

Each column loses marks for its shortfall from four aims, and the individual for a fifth, recovery.
The aims are stricter than the audit's thresholds, since the R2s are stand-ins for its forests'.
"""

import numpy as np

from featforge._errors import InputError
from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.disguise.plain import (
    group_r2,
    nearest_rows,
    prepare_sources,
    sample_candidates,
    single_source_r2,
)
from featforge.information.ranks import centred_ranks, correlations

VISIBILITY = 0.27
SINGLE_SOURCE_R2 = 0.42
GROUP_R2 = 0.8
SIBLING_CORRELATION = 0.77
RECOVERY = 0.8
# A shortfall of 1 / STEEPNESS halves a mark, so one column that passes beats two near misses.
STEEPNESS = 4.0
# Recovery is estimated from this many rows, with ranks on this many steps.
ASKED, STEPS = 128, 256


def several_sources(brief: Brief) -> np.ndarray:
    """Return the sources, if there are enough to hide between."""
    if brief.X.shape[1] < 2:
        raise InputError("a stealth column hides between sources, so group_size must be 2 or more")
    return brief.X


class PlainStealth:
    """The mean mark of the columns, less the shortfall in recovery. It is 1 if every aim is met."""

    def __init__(self, brief: Brief) -> None:
        X, seed = several_sources(brief), brief.seed
        self.X, self.sources = X, prepare_sources(X, seed)
        self.candidates = sample_candidates(len(X), seed)

    def recovery(self, ranks: np.ndarray) -> float:
        """Estimate the sources' mean R2 from how they differ between rows with near columns."""
        points = np.floor(ranks[self.candidates] * STEPS / len(ranks))
        x = self.sources.ranks[:, self.candidates]
        squares = (x[:, :ASKED] - x[:, nearest_rows(points, ASKED)]) ** 2
        return float(1 - squares.mean() * len(ranks) / 2)

    def valid(self, Y: np.ndarray) -> float:
        ranks = centred_ranks(Y)
        visibility = np.maximum(correlations(Y, self.X), correlations(ranks, self.sources.ranks.T))
        gaps = [
            visibility.max(axis=1) - VISIBILITY,
            [single_source_r2(self.sources, y) - SINGLE_SOURCE_R2 for y in ranks.T],
            [GROUP_R2 - group_r2(self.sources, y) for y in ranks.T],
            np.tril(correlations(ranks, ranks), -1).max(axis=1) - SIBLING_CORRELATION,
        ]
        marks = 1 / (1 + STEEPNESS * np.maximum(gaps, 0).sum(axis=0))
        return float(marks.mean() - min(max(RECOVERY - self.recovery(ranks), 0), 1))

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)
