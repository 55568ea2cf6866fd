"""The teacher: a blend of unlike models of all the columns, which a subset should reproduce.

Its fit is far less noisy than the target, so it tells subsets apart on fewer rows. The dense
members are weighed by their errors on held-out rows. Where a few terms clearly beat their blend,
that would only add noise, so the sparse member teaches alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from featforge.selection.panel.inputs import Sample
from featforge.selection.panel.members import (
    Member,
    calibrated,
    dense_members,
    kernel_without,
    sparse_member,
    training_rows,
)
from featforge.selection.panel.sampler import Posterior

_SPREAD = 0.2  # a member whose error is this share over the least has 1/e of the best one's say
_SOME_SAY = 0.05  # the weight below which the trees' view of the columns is ignored
_FLOOR = 0.02  # added to errors before they are compared, so that tiny ones are level
_EVIDENCE = 4.5  # nats, by which the dense blend or the sparse member must beat guessing
_CLEARLY = 3.0  # nats, by which the sparse member must beat the others to teach alone
_NOISE = 1.5  # nats, below which columns look like noise
# With more terms than this, or fewer rows for each, a sparse answer may have missed some.
_FEW_TERMS, _ROWS_PER_TERM = 8, 35


class Teacher(NamedTuple):
    """What the members say together."""

    fit: np.ndarray
    error: float  # on held-out rows, where guessing has 1
    found: bool  # the columns say more than chance would, beyond what was known
    sparse_fit: np.ndarray | None  # the sparse member's alone, if it clearly beats the dense blend
    is_sparse: bool  # a few terms say all that there is, so the fit is the sparse member's too
    uses_trees: bool
    split_gains: np.ndarray  # how much the trees gain from each column
    posterior: Posterior


def teach(
    sample: Sample, keep: Sequence[int], known: np.ndarray, random: np.random.Generator
) -> Teacher:
    """Model the targets, given what is `known` of them from the columns `keep`."""
    left = sample.targets - known
    trains = training_rows(sample, random)
    members, split_gains = dense_members(sample, left, trains, random)
    sparse, posterior = sparse_member(sample, keep, left, trains, random)

    errors = np.array([_error(sample, known, member) for member in members])
    weights = softmax(-np.square(np.log(errors / errors.min()) / _SPREAD))
    fits, held_out, _ = zip(*members, strict=True)
    dense = Member(np.tensordot(weights, fits, 1), np.tensordot(weights, held_out, 1))
    found = max(_evidence(each, left, sample.groups) for each in (dense, sparse)) > _EVIDENCE

    errors = np.array([_error(sample, known, each) for each in (dense, calibrated(sparse, left))])
    wins = sample.units / 2 * np.log(errors[0] / errors[1]) > _CLEARLY
    suffices = len(posterior.likeliest) <= few(sample)
    # Its held-out error understates it, so it keeps some say unless it is far behind.
    behind = np.log(errors[1] / errors.min()) / (3 * _SPREAD)
    share = (1.0 if suffices else 0.5) if wins else 0.25 * np.exp(-(behind**2))
    fit = known + share * sparse.fit + (1 - share) * dense.fit
    error = min(1.0, errors.min() - _FLOOR)
    sparse_fit = known + sparse.fit if wins else None
    trees = (1 - share) * weights[0] > _SOME_SAY
    return Teacher(fit, error, found, sparse_fit, share == 1, trees, split_gains, posterior)


def few(sample: Sample) -> int:
    """Return how many terms or columns the rows can show to be all that there is."""
    return min(_FEW_TERMS, sample.units // _ROWS_PER_TERM)


def rest_is_noise(sample: Sample, columns: Sequence[int], seed: int) -> bool:
    """Say whether the other columns, by themselves, tell nothing of the targets."""
    member = kernel_without(sample, columns, np.random.default_rng(seed))
    return _evidence(member, sample.targets, sample.groups) < _NOISE


def _error(sample: Sample, known: np.ndarray, member: Member) -> float:
    """Return the held-out error, as a share of guessing's, plus `_FLOOR` and any flattery."""
    targets, predictions = sample.targets, known + member.held_out
    plain = error = float(np.square(targets - predictions).sum() / len(targets))
    if sample.classes is not None:
        chances = _discriminated(predictions, sample.classes)
        corners = targets[np.unique(sample.classes, return_index=True)[1]]
        error = min(plain, float(np.square(targets - chances @ corners).sum() / len(targets)))
    # Terms that gain far more than they cost would have been chosen on any rows.
    gain = _evidence(member, targets - known, None) + member.cost
    flattery = member.cost * min(1, member.cost / max(gain, 1e-9))
    return _FLOOR + error + (plain + _FLOOR) * float(np.expm1(min(2 * flattery / targets.size, 5)))


def _discriminated(predictions: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return each class's chance, by linear discriminant analysis of a regression's predictions.

    Without it, least squares would look worse than trees at telling even ordered classes apart.
    """
    indicators = np.eye(classes.max() + 1)[classes]
    counts = indicators.sum(axis=0)
    means = indicators.T @ predictions / counts[:, None]
    within = predictions - means[classes]
    spread = within.T @ within / len(within) + 1e-3 * np.eye(within.shape[1]) / within.shape[1]
    slopes = np.linalg.solve(spread, means.T)
    return softmax(predictions @ slopes - (means * slopes.T).sum(axis=1) / 2 + np.log(counts), 1)


def _evidence(member: Member, targets: np.ndarray, groups: np.ndarray | None) -> float:
    """Return the log of the likelihood ratio of the held-out predictions against guessing."""
    products = (member.held_out * targets).sum(axis=1)
    if products.sum() <= 0:
        return -member.cost
    explained = products.sum() ** 2 / np.square(member.held_out).sum() / np.square(targets).sum()
    nats = -targets.size / 2 * np.log(max(1 - explained, 1e-9))
    if groups is not None:
        # Rows of a group that agree count as fewer rows: this is the survey's design effect.
        spread = products - products.mean()
        nats /= max(1, np.square(np.bincount(groups, spread)).sum() / max(spread @ spread, 1e-12))
    return float(nats - member.cost)
