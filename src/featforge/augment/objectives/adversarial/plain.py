"""The adversarial objective: columns that top an information-gain ranking and classify badly.

Five decoys from different groups would complement one another. So the group with the best source
leads: its decoys take the top of the ranking, and nearest neighbours must do badly on them. The
other groups' decoys rank about as high as their own sources, and stay out of the leader's way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.disguise.plain import (
    group_r2,
    nearest_rows,
    prepare_sources,
    sample_candidates,
)
from featforge.gp.trees import LEVELS
from featforge.information.discretisation import mdl_bins
from featforge.information.entropy import information_gain
from featforge.information.ranks import centred_ranks, correlations

# How many of the ranking's columns the selector is expected to keep.
TOP = 5
# The leader's decoys aim at this multiple of the bar, and a follower's at this of its best source.
LEADER, FOLLOWER = 1.01, 0.8
LOWEST_BAR = 0.01
# These are stricter than the audit's 0.8 and 0.7, which must hold on unseen rows too.
CORRELATION = 0.75
GROUP_R2 = 0.78
# Missing either by 0.01 in one column costs as much as this many points of accuracy.
DISGUISE_WEIGHT = 2.0
# Gains are compared at this many steps to the bit, so that equal ones are equal on both engines.
GAIN_STEPS = 2.0**24


class Aim(NamedTuple):
    """What a group's columns must gain, in bits."""

    least: float  # for its top ones
    bar: float  # which only the leader's may pass
    leads: bool


def gain(column: np.ndarray, labels: np.ndarray) -> float:
    """Return the information gain in bits, as the ranking has it, on the rows with a value."""
    known = ~np.isnan(column)
    if not known.any():
        return 0.0
    bits = information_gain(mdl_bins(column[known], labels[known])[:, None], labels[known])[0]
    return float(np.floor(bits * GAIN_STEPS + 0.5) / GAIN_STEPS)


def set_aims(groups: Sequence[np.ndarray], others: np.ndarray, labels: np.ndarray) -> list[Aim]:
    """Return each group's aim, from its sources and the table's other numeric columns."""
    gains = [[gain(x, labels) for x in columns.T] for columns in (*groups, others)]
    best = [max(own) for own in gains[:-1]]
    leader = int(np.argmax(best))
    gains[leader].remove(best[leader])
    # The best source may keep its place. Decoys must outrank every other column of the table.
    bar = max([LOWEST_BAR, *(value for own in gains for value in own)])
    return [
        Aim(LEADER * bar, bar, True) if index == leader else Aim(FOLLOWER * own, bar, False)
        for index, own in enumerate(best)
    ]


class PlainAdversarial:
    """1 / (1 + loss). The loss is the weighted shortfalls, and for the leader the accuracy too."""

    def __init__(self, brief: Brief) -> None:
        self.X, self.labels, self.aim = brief.X, brief.labels, brief.aim
        self.sources = prepare_sources(self.X, brief.seed)
        self.candidates = sample_candidates(len(self.X), brief.seed)
        self.source_gains = [gain(x, self.labels) for x in self.X.T]

    def accuracy(self, columns: np.ndarray) -> float:
        """Return the share of rows whose nearest other row has their class."""
        points, labels = (
            np.floor(columns[self.candidates] * LEVELS + 0.5),
            self.labels[self.candidates],
        )
        return float(np.mean(labels[nearest_rows(points, len(points))] == labels))

    def valid(self, Y: np.ndarray) -> float:
        ranks = centred_ranks(Y)
        gaps = [
            correlations(ranks, self.sources.ranks.T).max(axis=1) - CORRELATION,
            np.tril(correlations(ranks, ranks), -1).max(axis=1) - CORRELATION,
            [GROUP_R2 - group_r2(self.sources, y) for y in ranks.T],
        ]
        gains = np.array([gain(y, self.labels) for y in Y.T] + self.source_gains)
        top = np.argsort(-gains, kind="stable")[:TOP]
        loss = DISGUISE_WEIGHT * np.maximum(gaps, 0).sum()
        loss += np.maximum(self.aim.least - gains[top], 0).sum() / self.aim.bar
        if self.aim.leads:
            loss += self.accuracy(np.hstack([Y, self.X])[:, top])
        else:
            loss += np.maximum(gains[: Y.shape[1]] - self.aim.bar, 0).sum() / self.aim.bar
        return float(1 / (1 + loss))

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)
