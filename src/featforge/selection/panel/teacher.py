"""The teacher: a blend of unlike models of all the columns, which a subset should reproduce.

Its fit is far less noisy than the target, so it tells subsets apart on fewer rows. Five members
are dense, and are weighed by their errors on held-out rows: boosted trees, ridge regression, and
three Gaussian kernels, which weigh the columns equally, as the trees do, and by their merit alone.
The sixth is an average of sparse models. Where a few terms clearly beat the dense blend, that would
only add noise, so the sparse member teaches alone.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.linalg.lapack import dposv
from scipy.special import softmax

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
_SPREAD = 0.2  # a member whose error is this share over the least has 1/e of the best one's say
_FLOOR = 0.02  # added to errors before they are compared, so that tiny ones are level
_EVIDENCE = 4.5  # nats, by which the dense blend or the sparse member must beat guessing
_CLEARLY = 3.0  # nats, by which the sparse member must beat the others to teach alone
_NOISE = 1.5  # nats, below which columns look like noise
# With more terms than this, or fewer rows for each, a sparse answer may have missed some.
_FEW_TERMS, _ROWS_PER_TERM = 8, 35


class Member(NamedTuple):
    """One model's predictions of the targets."""

    fit: np.ndarray
    held_out: np.ndarray
    cost: float = 0.0  # nats to name the terms that it chose after seeing the held-out rows


class Teacher(NamedTuple):
    """What the members say together."""

    fit: np.ndarray
    error: float  # on held-out rows, where guessing has 1
    found: bool  # the columns say more than chance would, beyond what was known
    sparse_fit: np.ndarray | None  # the sparse member's alone, if it clearly beats the dense blend
    is_sparse: bool  # a few terms say all that there is, so the fit is the sparse member's too
    tree_weight: float
    split_gains: np.ndarray  # how much the trees gain from each column
    posterior: Posterior


def teach(
    sample: Sample, keep: Sequence[int], known: np.ndarray, random: np.random.Generator
) -> Teacher:
    """Model the targets, given what is `known` of them from the columns `keep`."""
    left = sample.targets - known
    trains = _trains(sample, random)
    members, split_gains = _dense_members(sample, left, trains, random)
    posterior = _sampled(sample, keep, left, random)
    sparse = _sparse_member(sample.scores, posterior, left, trains)

    errors = np.array([_error(sample, known, member) for member in members])
    weights = softmax(-np.square(np.log(errors / errors.min()) / _SPREAD))
    fits, held_out, _ = zip(*members, strict=True)
    dense = Member(np.tensordot(weights, fits, 1), np.tensordot(weights, held_out, 1))
    found = max(_evidence(each, left, sample.groups) for each in (dense, sparse)) > _EVIDENCE

    errors = np.array([_error(sample, known, each) for each in (dense, _shrunk(sparse, left))])
    wins = sample.units / 2 * np.log(errors[0] / errors[1]) > _CLEARLY
    suffices = len(posterior.likeliest) <= few(sample)
    # Its held-out error understates it, so it keeps some say unless it is far behind.
    behind = np.log(errors[1] / errors.min()) / (3 * _SPREAD)
    share = (1.0 if suffices else 0.5) if wins else 0.25 * np.exp(-(behind**2))
    fit = known + share * sparse.fit + (1 - share) * dense.fit
    error = min(1.0, errors.min() - _FLOOR)
    sparse_fit, trees = known + sparse.fit if wins else None, (1 - share) * weights[0]
    return Teacher(fit, error, found, sparse_fit, share == 1, trees, split_gains, posterior)


def few(sample: Sample) -> int:
    """Return how many terms or columns the rows can show to be all that there is."""
    return min(_FEW_TERMS, sample.units // _ROWS_PER_TERM)


def rest_is_noise(sample: Sample, columns: Sequence[int], seed: int) -> bool:
    """Say whether the other columns, by themselves, tell nothing of the targets."""
    random = np.random.default_rng(seed)
    trains, landmarks = _trains(sample, random), _landmarks(sample, random)
    kernel = _kernels(np.delete(sample.scores, columns, axis=0), landmarks)[1]
    member = _kernel_ridge([kernel] * len(trains), landmarks, sample.targets, trains)
    return _evidence(member, sample.targets, sample.groups) < _NOISE


def tree_errors(sample: Sample, columns: Sequence[int], seed: int) -> np.ndarray:
    """Return the squared errors, on one fold's rows, of trees that have only some columns."""
    random = np.random.default_rng(seed)
    part = sample._replace(scores=sample.scores[columns], gaps=sample.gaps[columns])
    trains = _trains(part, random)[:1]
    merits = screens.alone(part.scores, part.targets * trains[:, :, None])
    # Trees that draw rows and columns at random would do better from fewer columns, and vary more.
    whole = {"feature_fraction": 1, "bagging_fraction": 1}
    fit = _boosted(part, part.targets, trains, merits, random, **whole)[0][0]
    return np.square(part.targets - fit)[~trains[0]].sum(axis=1)


def _trains(sample: Sample, random: np.random.Generator) -> np.ndarray:
    """Flag each fold's training rows."""
    folds = dealt(sample.targets, sample.groups, FOLDS, random)
    return np.array([~np.isin(np.arange(len(sample.targets)), fold) for fold in folds])


def _landmarks(sample: Sample, random: np.random.Generator) -> np.ndarray:
    return random.permutation(len(sample.targets))[:_LANDMARKS]


def _dense_members(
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
    return [_shrunk(member, targets) for member in members], split_gains.sum(axis=0)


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


def _sampled(
    sample: Sample, keep: Sequence[int], targets: np.ndarray, random: np.random.Generator
) -> Posterior:
    order = np.argsort(-screens.alone(sample.scores, targets), kind="stable").tolist()
    free = [column for column in order if column not in keep][:_SPARSE_COLUMNS]
    weights = np.ones(len(targets), dtype=np.float32)
    if sample.classes is not None and sample.classes.any():
        # Weigh down a class that swamps the rest, or least squares would fit rare rows one by one.
        common = sample.classes == np.bincount(sample.classes).argmax()
        weights[common] = min(1, _LONGEST_ODDS * (~common).sum() / common.sum())
    return average_model(sample.scores, list(keep), free, targets, weights, random)


def _sparse_member(
    scores: np.ndarray, sparse: Posterior, targets: np.ndarray, trains: np.ndarray
) -> Member:
    """Let the likeliest model stand for the average on held-out rows: it is quick to fit again."""
    held_out = np.zeros(targets.shape)
    if sparse.likeliest:
        design = np.vstack([features(scores, term) for term in sparse.likeliest])
        penalty, ridges = np.eye(len(design)), [sparse.ridge]
        fits = [_ridge_fits(design, penalty, ridges, targets, train)[0] for train in trains]
        held_out = _crossed(np.array(fits), trains).held_out
    return Member(sparse.fit * min(1, _slope(sparse.fit, targets)), held_out, sparse.cost)


def _slope(predictions: np.ndarray, targets: np.ndarray) -> float:
    return float(np.vdot(predictions, targets) / max(np.vdot(predictions, predictions), 1e-12))


def _shrunk(member: Member, targets: np.ndarray) -> Member:
    """Shrink a member that is surer than held-out rows allow."""
    slope = float(np.clip(_slope(member.held_out, targets), 0.1, 1))
    return Member(slope * member.fit, slope * member.held_out, member.cost)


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
