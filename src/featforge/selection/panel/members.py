"""The teacher's members: models of all the columns, each fitted on the same folds.

Five are dense: boosted trees, ridge regression, and three Gaussian kernels, which weigh the columns
equally, as the trees do, and by their merit alone. The sixth is the average of the sparse models.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.linalg.lapack import dposv

from featforge.selection.panel import screens
from featforge.selection.panel.inputs import Sample, dealt
from featforge.selection.panel.sampler import Posterior, average_model
from featforge.selection.panel.terms import features

FOLDS = 3
_TREE_COLUMNS, _SPARSE_COLUMNS = 500, 1000  # the best alone, that these members draw from
_LONG = 3000  # rows, from which the trees get twice the rounds and columns
_LANDMARKS = 256  # rows that a kernel is centred on
_SHARPNESS = 0.4  # the kernel is exp(-this * the mean squared difference of normal scores)
_FOCUS = 3  # the power of a column's merit alone, by which one kernel weighs it
_RIDGES = (0.03, 0.15, 0.7, 3.0, 15.0)
_LONGEST_ODDS = 3  # of the commonest class against the rest, for the sparse models


class Member(NamedTuple):
    """One model's predictions of the targets."""

    fit: np.ndarray
    held_out: np.ndarray
    cost: float = 0.0  # nats to name the terms that it chose after seeing the held-out rows


def training_rows(sample: Sample, random: np.random.Generator) -> np.ndarray:
    """Flag each fold's training rows."""
    folds = dealt(sample.targets, sample.groups, FOLDS, random)
    return np.array([~np.isin(np.arange(len(sample.targets)), fold) for fold in folds])


def dense_members(
    sample: Sample, targets: np.ndarray, trains: np.ndarray, random: np.random.Generator
) -> tuple[list[Member], np.ndarray]:
    """Return the trees and then the kernel regressions, and the trees' gain from each column."""
    # Columns are screened and weighed within each fold, or the held-out rows would flatter them.
    merits = screens.alone(sample.scores, targets * trains[:, :, None])
    fits, split_gains = _boosted(sample, targets, trains, merits, random)
    members = [_crossed(fits, trains)]
    landmarks = _landmarks(sample, random)
    for kernel in _kernels(sample.scores, landmarks):
        members.append(_kernel_ridge([kernel] * len(trains), landmarks, targets, trains))
    for weights in (split_gains, (merits / (merits.max() + 1e-9)) ** _FOCUS):
        focused = (_kernels(sample.scores, landmarks, own)[1] for own in weights)
        members.append(_kernel_ridge(focused, landmarks, targets, trains))
    return [calibrated(member, targets) for member in members], split_gains.sum(axis=0)


def sparse_member(
    sample: Sample,
    keep: Sequence[int],
    targets: np.ndarray,
    trains: np.ndarray,
    random: np.random.Generator,
) -> tuple[Member, Posterior]:
    """Return the average of sparse models that all hold the columns `keep`, and what they share."""
    order = np.argsort(-screens.alone(sample.scores, targets), kind="stable").tolist()
    free = [column for column in order if column not in keep][:_SPARSE_COLUMNS]
    weights = np.ones(len(targets), dtype=np.float32)
    if sample.classes is not None and sample.classes.any():
        # Weigh down a class that swamps the rest, or least squares would fit rare rows one by one.
        common = sample.classes == np.bincount(sample.classes).argmax()
        weights[common] = min(1, _LONGEST_ODDS * (~common).sum() / common.sum())
    sparse = average_model(sample.scores, list(keep), free, targets, weights, random)

    # The likeliest model stands for the average on held-out rows, as it is quick to fit again.
    held_out = np.zeros(targets.shape)
    if sparse.likeliest:
        design = np.vstack([features(sample.scores, term) for term in sparse.likeliest])
        penalty, ridges = np.eye(len(design)), [sparse.ridge]
        fits = [_ridge_fits(design, penalty, ridges, targets, train)[0] for train in trains]
        held_out = _crossed(np.array(fits), trains).held_out
    fit = sparse.fit * min(1, _slope(sparse.fit, targets))
    return Member(fit, held_out, sparse.cost), sparse


def kernel_without(sample: Sample, columns: Sequence[int], random: np.random.Generator) -> Member:
    """Return the plain Gaussian kernel's member, on all the other columns."""
    trains, landmarks = training_rows(sample, random), _landmarks(sample, random)
    kernel = _kernels(np.delete(sample.scores, columns, axis=0), landmarks)[1]
    return _kernel_ridge([kernel] * len(trains), landmarks, sample.targets, trains)


def tree_errors(sample: Sample, columns: Sequence[int], seed: int) -> np.ndarray:
    """Return the squared errors, on one fold's rows, of trees that have only some columns."""
    random = np.random.default_rng(seed)
    part = sample._replace(scores=sample.scores[columns], gaps=sample.gaps[columns])
    trains = training_rows(part, random)[:1]
    merits = screens.alone(part.scores, part.targets * trains[:, :, None])
    # Trees that draw rows and columns at random would do better from fewer columns, and vary more.
    whole = {"feature_fraction": 1, "bagging_fraction": 1}
    fit = _boosted(part, part.targets, trains, merits, random, **whole)[0][0]
    return np.square(part.targets - fit)[~trains[0]].sum(axis=1)


def calibrated(member: Member, targets: np.ndarray) -> Member:
    """Shrink a member that is surer than held-out rows allow."""
    slope = float(np.clip(_slope(member.held_out, targets), 0.1, 1))
    return Member(slope * member.fit, slope * member.held_out, member.cost)


def _landmarks(sample: Sample, random: np.random.Generator) -> np.ndarray:
    return random.permutation(len(sample.targets))[:_LANDMARKS]


def _boosted(
    sample: Sample,
    targets: np.ndarray,
    trains: np.ndarray,
    merits: np.ndarray,
    random: np.random.Generator,
    **changes: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Boost trees on each fold's rows. Return their fits of all rows, and the columns' gains."""
    width, rows = sample.scores.shape
    shown = np.argsort(-merits, kind="stable")[:, :_TREE_COLUMNS]
    effort = 1 if rows < _LONG else 2
    settings = {
        "learning_rate": 0.13,
        "num_leaves": max(12, int(np.sqrt(rows) / 5)),
        "min_data_in_leaf": int(np.clip(rows / 50, 2, 15)),
        "lambda_l2": 3,
        "feature_fraction": float(np.clip(2.5 * effort / np.sqrt(width), 0.15, 0.9)),
        "bagging_fraction": 0.7 if trains.sum(axis=1).min() > 10 else 1,
        "bagging_freq": 1,
        "max_bin": 31,
        "enable_bundle": False,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
        **changes,
    }
    fits, gains = np.zeros((len(trains), *targets.shape)), np.zeros((len(trains), width))
    for fold, (train, columns) in enumerate(zip(trains, shown, strict=True)):
        settings["seed"] = int(random.integers(2**31))
        X = np.where(sample.gaps[columns], np.nan, sample.scores[columns]).T.copy()
        data = lightgbm.Dataset(X[train], params=settings)
        for direction, target in enumerate(targets.T):
            model = lightgbm.Booster(settings, data.set_label(target[train]))
            for _ in range(40 * effort):
                model.update()
            fits[fold, :, direction] = model.predict(X, num_threads=1)
            gains[fold, columns] += model.feature_importance("gain")
    return fits, gains


def _kernels(
    scores: np.ndarray, landmarks: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the linear and the Gaussian kernel between the landmarks and all rows."""
    if weights is not None and weights.any():
        scores = scores[weights > 0] * np.sqrt(
            weights[weights > 0, None] / weights[weights > 0].mean(), dtype=np.float32
        )
    linear = scores[:, landmarks].T @ scores / len(scores)
    lengths = np.einsum("ij,ij->j", scores, scores) / len(scores)
    return linear, np.exp(_SHARPNESS * (2 * linear - lengths - lengths[landmarks, None]))


def _kernel_ridge(
    kernels: Iterable[np.ndarray], landmarks: np.ndarray, targets: np.ndarray, trains: np.ndarray
) -> Member:
    """Return the kernel ridge regression, in Nystrom's approximation, with the best ridge."""
    fits = [
        _ridge_fits(kernel, kernel[:, landmarks], _RIDGES, targets, train)
        for kernel, train in zip(kernels, trains, strict=True)
    ]
    members = [_crossed(own, trains) for own in np.swapaxes(fits, 0, 1)]
    return min(members, key=lambda member: np.square(targets - member.held_out).sum())


def _ridge_fits(
    design: np.ndarray,
    penalty: np.ndarray,
    ridges: Sequence[float],
    targets: np.ndarray,
    train: np.ndarray,
) -> np.ndarray:
    """Return, for each ridge, the fit of all rows by a regression on the rows `train`."""
    design = design - design[:, train].mean(axis=1, keepdims=True, dtype=float)
    own = design[:, train]
    gram, shared = own @ own.T, own @ targets[train]
    penalty = penalty + 1e-4 * np.eye(len(penalty))  # for landmarks that coincide
    return np.array([design.T @ dposv(gram + ridge * penalty, shared)[1] for ridge in ridges])


def _crossed(fits: np.ndarray, trains: np.ndarray) -> Member:
    """Join the folds' fits of all rows. Fits of a model's own rows flatter, so count less."""
    held_out = (fits * ~trains[:, :, None]).sum(axis=0)
    return Member((fits.mean(axis=0) + held_out) / 2, held_out)


def _slope(predictions: np.ndarray, targets: np.ndarray) -> float:
    return float(np.vdot(predictions, targets) / max(np.vdot(predictions, predictions), 1e-12))
