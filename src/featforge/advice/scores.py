"""From held-out predictions to scores, their intervals, and a test against guessing.

The tested rows are cut in two at random, many times, with groups whole. That serves twice:

- A half's score varies about the whole's as much as the whole's would over new samples, so the
  halves give the standard error of any metric (McCarthy's half-samples).
- Making a choice on one half and scoring it on the other shows how much choosing flatters. This is
  Tsamardinos' BBC-CV, with halves in place of the bootstrap, so that no rare class goes missing.

Held-out rows are not independent trials, since row A trains the model that predicts row B, and B
the one that predicts A. If they happen to agree, both score well, so one piece of luck is counted
twice. That at worst doubles the variance, and both the intervals and the test double it.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from difflib import get_close_matches
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import config_context  # type: ignore[attr-defined]
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.advice.inputs import blocks, periods
from featforge.data.table import Table
from featforge.problems.splits.protocol import Split

# What each of a learner's methods gave, by the method's name. Classes are numbered from 0.
Predictions = dict[str, np.ndarray]
# From the target, the predictions with each one's "fold", and a mask of rows in each column, to a
# score for each mask.
Compute = Callable[[np.ndarray, Predictions, np.ndarray], np.ndarray]
_CUTS = 100


class Estimate(NamedTuple):
    """A score on rows that neither the selection nor the learner saw, with its 95% interval."""

    score: float
    low: float
    high: float


class Metric(NamedTuple):
    """A score for which higher is better. It has `compute`, or else a scikit-learn `scorer`."""

    name: str
    title: str
    compute: Compute | None = None
    scorer: Any = None


def merits(predictions: Predictions, classes: int) -> np.ndarray:
    """Return how strongly each row is given each class, by the finest method that there is."""
    if "predict_proba" in predictions:
        return predictions["predict_proba"]
    if "decision_function" in predictions:
        return predictions["decision_function"]
    return np.eye(classes)[predictions["predict"]]


def _roc_auc(y: np.ndarray, predictions: Predictions, masks: np.ndarray) -> np.ndarray:
    """Compare rows of one fold only, if that leaves enough pairs.

    A fold with more of a class was trained on less of it, so pairs across folds score too low.
    """
    every, areas = merits(predictions, max(y.max(), predictions["predict"].max()) + 1), []
    folds = predictions["fold"]
    for label in [1] if every.shape[1] == 2 else np.unique(y):
        own, others = y == label, np.flatnonzero(y != label)
        mixed = np.isin(folds, folds[own]) & np.isin(folds, folds[others])
        start = folds * (len(y) + 1) * (mixed[own].mean() > 0.5 and mixed[others].mean() > 0.5)
        keys = start + stats.rankdata(every[:, label], "dense")
        others = others[np.argsort(keys[others])]
        counts = np.zeros((len(others) + 1, masks.shape[1]), dtype=np.int32)
        np.cumsum(masks[others], axis=0, out=counts[1:])
        first, less, at_most, last = (
            counts[np.searchsorted(keys[others], limits[own])]
            for limits in (start, keys, keys + 1, start + len(y) + 1)
        )
        wins = np.sum((less + at_most - 2 * first) * masks[own], axis=0) / 2
        areas.append(wins / np.sum((last - first) * masks[own], axis=0))
    return np.nanmean(areas, axis=0)


def _balanced_accuracy(y: np.ndarray, predictions: Predictions, masks: np.ndarray) -> np.ndarray:
    hits = predictions["predict"] == y
    return np.nanmean([_mean(hits[y == c], masks[y == c]) for c in np.unique(y)], axis=0)


def _r2(y: np.ndarray, predictions: Predictions, masks: np.ndarray) -> np.ndarray:
    centred = y - y.mean()
    variance = _mean(centred**2, masks) - _mean(centred, masks) ** 2
    varies = variance > 1e-12 * y.var()
    return np.where(varies, 1 - _mean((predictions["predict"] - y) ** 2, masks) / variance, np.nan)


def _absolute_error(y: np.ndarray, predictions: Predictions, masks: np.ndarray) -> np.ndarray:
    return -_mean(np.abs(predictions["predict"] - y), masks)


def _mean(values: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return values.astype(float) @ masks / masks.sum(axis=0)


ROC_AUC = Metric("roc_auc", "ROC AUC", _roc_auc)
BALANCED_ACCURACY = Metric("balanced_accuracy", "balanced accuracy", _balanced_accuracy)
R2 = Metric("r2", "R²", _r2)
ABSOLUTE_ERROR = Metric("neg_mean_absolute_error", "negative mean absolute error", _absolute_error)
_OF_TASK = {"classification": [ROC_AUC, BALANCED_ACCURACY], "regression": [R2, ABSOLUTE_ERROR]}


def find_metrics(scoring: Any, task: str) -> list[Metric]:
    """Return the metric that decides, and then any that is shown beside it."""
    if scoring is None:
        return _OF_TASK[task]
    if callable(scoring):
        function = getattr(scoring, "_score_func", scoring)
        if getattr(scoring, "__module__", "").startswith("sklearn.") and function is scoring:
            raise InputError(
                "`scoring` is a metric, not a scorer: give its name or `make_scorer` it"
            )
        name = getattr(function, "__name__", "score")
        name = f"neg_{name}" if getattr(scoring, "_sign", 1) < 0 else name
        return [Metric(name, name, scorer=scoring)]
    if not isinstance(scoring, str) or scoring not in get_scorer_names():
        near = get_close_matches(str(scoring).lower(), get_scorer_names(), cutoff=0.4)
        hint = f"; did you mean {' or '.join(map(repr, near))}?" if near else ""
        raise InputError(f"`scoring` must be one scikit-learn scorer, not {scoring!r}{hint}")
    own = [metric for metric in _OF_TASK[task] if metric.name == scoring.removesuffix("_ovr")]
    return own or [Metric(scoring, scoring, scorer=get_scorer(scoring))]


class _Replay(BaseEstimator):
    """Gives a scorer stored predictions, as if it were the learner."""

    def __init__(self, predictions: Predictions, classes: np.ndarray) -> None:
        self.predictions, self.classes = predictions, classes

    @property
    def classes_(self) -> np.ndarray:
        return self.classes

    def predict(self, X: Any) -> np.ndarray:
        values = self.predictions["predict"]
        return self.classes[values] if len(self.classes) else values

    @available_if(lambda self: "predict_proba" in self.predictions)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.predictions["predict_proba"]

    @available_if(lambda self: "decision_function" in self.predictions)
    def decision_function(self, X: Any) -> np.ndarray:
        values = self.predictions["decision_function"]
        return values[:, 1] if len(self.classes) == 2 else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if len(self.classes) else "regressor"
        return tags


class HeldOut:
    """Scores predictions of the folds' test rows, which come one fold after another."""

    def __init__(self, table: Table, splits: list[Split], seed: int) -> None:
        self._table, self._splits = table, splits
        self._rows = np.concatenate([test for _, test in splits])
        self._folds = np.repeat(range(len(splits)), [len(test) for _, test in splits])
        self._classes, target = np.arange(0), table.target
        if table.task == "classification":
            numbers, target = np.unique(target, return_inverse=True)
            self._classes = np.array(table.classes[numbers].tolist())
        self._target, self._y = target, target[self._rows]
        tested, places = np.unique(self._rows, return_inverse=True)
        self._units = pd.factorize(blocks(table.take(tested))[places])[0]
        self._halves = self._cut(np.random.default_rng(derive_seed(seed, "halves")))
        self.notes: list[str] = []

    def _cut(self, random: np.random.Generator) -> np.ndarray:
        """Return a mask in each column. Columns i and i + _CUTS are the halves of one cut."""
        count = self._units.max() + 1
        strata = np.zeros(count)
        if len(self._classes):
            # A group stands for its rarest class.
            rarity = stats.rankdata(-np.bincount(self._y), "ordinal")
            np.maximum.at(strata, self._units, rarity[self._y])
        places = np.argsort(strata + random.random((_CUTS, count)), axis=1)
        first = np.zeros((count, _CUTS), dtype=bool)
        first[places[:, ::2], np.arange(_CUTS)[:, None]] = True
        return np.hstack([first, ~first])[self._units]

    def check(self, metric: Metric, methods: list[str]) -> None:
        """Refuse a scorer that doesn't suit the target, or a learner with these methods."""
        perfect = {name: self._perfect()[name] for name in methods}
        try:
            score = self.score(metric, perfect)
        except InputError as refusal:
            # A scorer such as "f1" takes the positive class to be 1.
            if len(self._classes) != 2:
                raise
            positive, self._classes = str(self._classes[1]), np.arange(2)
            self.notes.append(f"For {metric.title}, the positive class is {positive!r}.")
            try:
                score = self.score(metric, perfect)
            except InputError:
                raise refusal from refusal.__cause__  # which speaks of the user's own labels
        if not np.isfinite(score):
            raise InputError(f"{metric.title} gives {score} for this target")

    def score(self, metric: Metric, predictions: Predictions) -> float:
        """Return the score of all the predictions together."""
        try:
            return float(self._scores(metric, predictions, np.ones((len(self._y), 1), bool))[0])
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"{metric.title} can't score this learner's predictions in {self._table.task}: "
                f"{error}"
            ) from error

    def halves(self, metric: Metric, predictions: Predictions) -> np.ndarray:
        """Return each half's score, with a row for each side of the cuts."""
        # A scorer is called once for each half, so it gets fewer.
        cuts = np.arange(_CUTS if metric.compute else _CUTS // 2)
        masks = self._halves[:, np.r_[cuts, _CUTS + cuts]]
        return self._scores(metric, predictions, masks).reshape(2, -1)

    def _scores(self, metric: Metric, predictions: Predictions, masks: np.ndarray) -> np.ndarray:
        # A half may lack a class, or a scorer's positives. Its score is NaN, and is passed over.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            if metric.compute:
                return metric.compute(self._y, predictions | {"fold": self._folds}, masks)
            scorer = self._told_the_classes(metric.scorer)
            with config_context(skip_parameter_validation=True):
                return np.array([self._call(scorer, predictions, mask) for mask in masks.T])

    def _told_the_classes(self, scorer: Any) -> Any:
        """A scorer of probabilities can't tell their columns apart if a class is never tested."""
        untested = len(self._classes) > len(np.unique(self._y))
        by_merits = getattr(scorer, "_response_method", "predict") != "predict"
        if untested and by_merits and "labels" in signature(scorer._score_func).parameters:
            scorer = copy(scorer)
            scorer._kwargs = {"labels": self._classes} | scorer._kwargs
        return scorer

    def _call(self, scorer: Any, predictions: Predictions, mask: np.ndarray) -> float:
        replay = _Replay({name: own[mask] for name, own in predictions.items()}, self._classes)
        y = self._classes[self._y[mask]] if len(self._classes) else self._y[mask]
        # Those of scikit-learn only pass the rows on to the learner.
        plain = type(scorer).__module__.startswith("sklearn.")
        try:
            return float(scorer(replay, y if plain else self._table.raw.iloc[self._rows[mask]], y))
        except ValueError:
            if mask.all():
                raise
            return np.nan

    def guessing(self, metric: Metric) -> float:
        """Return the score of the best prediction that reads no column."""
        if len(self._classes):
            # Always naming the positive class has a perfect recall, which nothing could beat.
            scores, perfect = self._by_constant(metric), self.score(metric, self._perfect())
            return max((score for score in scores if score != perfect), default=perfect)
        # A later period's own mean isn't known in time.
        known = [
            self._y if self._table.time is None else self._target[train]
            for train, _ in self._splits
        ]
        sizes = [len(test) for _, test in self._splits]
        mean, median = (np.repeat(list(map(own, known)), sizes) for own in (np.mean, np.median))
        best = self.score(metric, {"predict": mean})
        with suppress(InputError):  # a median of 0 has no deviance
            best = max(best, self.score(metric, {"predict": median}))
        return best

    def favours_common_classes(self, metric: Metric) -> bool:
        """Say whether, like accuracy, it pays more for the commonest class than for the rarest."""
        scores = self._by_constant(metric) if len(self._classes) else [0]
        return scores[0] > scores[-1] + 1e-9

    def _by_constant(self, metric: Metric) -> list[float]:
        """Return the score of always naming each class, from the commonest down."""
        counts = np.bincount(self._y, minlength=len(self._classes))
        shares = from_probabilities(np.tile(counts / len(self._y), (len(self._y), 1)))
        # Our own metrics treat all classes alike.
        named = np.argsort(-counts, kind="stable")[: 1 if metric.compute else (counts > 0).sum()]
        return [self.score(metric, shares | {"predict": np.full_like(self._y, c)}) for c in named]

    def _perfect(self) -> Predictions:
        if len(self._classes):
            return from_probabilities(np.eye(len(self._classes))[self._y])
        # A deviance takes a count of 0, but no such prediction.
        return {"predict": np.where(self._y == 0, np.finfo(float).tiny, self._y)}

    def margin(self, halves: np.ndarray, level: float = 0.975) -> float:
        """Return how far above the truth a score, or a difference of two, is at this quantile."""
        freedom = float(self._units.max())
        if not len(self._classes):
            # A long tail leaves the variance to a few rows. This is half of Satterthwaite's degrees
            # of freedom, since the samples that flatter most are those that lack the tail.
            squares = np.bincount(self._units, (self._y - self._y.mean()) ** 2)
            squares = (squares - squares.mean()) ** 2
            if squares.any():
                freedom = min(freedom, max(squares.sum() ** 2 / np.sum(squares**2), 3))
        known = halves[np.isfinite(halves)]
        spread = known.std() if known.size else np.nan
        return float(stats.t.ppf(level, freedom) * np.sqrt(2) * spread)

    def estimate(self, metric: Metric, score: float, halves: np.ndarray) -> Estimate:
        """Return a score with an interval that leans away from the perfect score."""
        margin, perfect = self.margin(halves), self.score(metric, self._perfect())
        if len(self._classes) and perfect == 1 and 0 <= score <= 1:
            return Estimate(score, *self._wilson(score, margin))
        if perfect <= score:
            return Estimate(score, score - margin, score + margin)
        # The interval is that of the error's logarithm, kept from running away on a few rows.
        error = perfect - score
        factor = np.exp(self.margin(np.log(np.maximum(perfect - halves, 1e-6 * error))))
        low = max(perfect - error * factor, score - 2 * margin)
        return Estimate(score, float(low), float(perfect - error / factor))

    def _wilson(self, score: float, margin: float) -> tuple[float, float]:
        """Take the score as a share of so many trials as would give this margin.

        There are never more trials than groups, so a perfect score on few is still unsure.
        """
        sizes = pd.Series(self._units).groupby(self._y).nunique()
        most = min(len(sizes) * stats.hmean(sizes), self._units.max() + 1)
        pull = stats.t.ppf(0.975, self._units.max()) ** 2 / most
        if 0 < score < 1:
            pull = max(pull, margin**2 / (score * (1 - score)))
        centre, reach = score + pull / 2, np.sqrt(pull * score * (1 - score) + pull**2 / 4)
        low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
        return float(np.clip(low, 0, score)), float(np.clip(high, score, 1))

    def is_almost_perfect(self, predictions: Predictions) -> bool:
        """Say whether predictions have 99% of all that can be gained over guessing."""
        if len(self._classes):
            return self.score(ROC_AUC, predictions) >= 0.995
        # A copy of a skewed target may put the rows in order and yet miss the largest values.
        ranks = {"predict": np.sort(self._y)[predictions["predict"].argsort().argsort()]}
        return max(self.score(R2, predictions), self.score(R2, ranks)) >= 0.99

    def p_value(self, predictions: Predictions) -> float:
        """Return the chance that predictions follow an unrelated target as closely as this.

        It goes by ranks, so it is the same for every metric, and no outlier rules it.
        """
        classes, counted = len(self._classes), self._units
        if classes:
            # As in a chi-squared test, so that a small class can't drown the others.
            target = np.eye(classes)[self._y] / np.sqrt(np.bincount(self._y)[self._y])[:, None]
            guesses = merits(predictions, classes)
            # The evidence rests on the rows or groups outside the largest class.
            counted = self._units[self._y != np.bincount(self._y).argmax()]
        else:
            target, guesses = stats.rankdata(self._y)[:, None], predictions["predict"][:, None]
        target, guesses = self._by_row(target), self._by_row(stats.rankdata(guesses, axis=0))
        # The exact variance of the sum below, over all orders of the target.
        variance = np.sum((target.T @ target) * (guesses.T @ guesses)) / (len(target) - 1)
        if variance <= 0:
            return 1.0
        # Groups raise it by Moulton's factor: by how alike their targets are, and their guesses.
        tested, first = np.unique(self._rows, return_index=True)
        together = [self._units[first]]
        if self._table.time is not None:  # those units may be groups that last through time
            together.append(periods(self._table.time[tested]))
        variance *= max(_moulton(target, guesses, members) for members in together)
        freedom = max(len(np.unique(counted)) - 1, 1)
        return float(stats.t.sf(np.sum(target * guesses) / np.sqrt(2 * variance), freedom))

    def _by_row(self, values: np.ndarray) -> np.ndarray:
        """Centre values, and average those of a row that was tested more than once."""
        frame = pd.DataFrame(values)
        if self._table.time is not None:
            # Else any model would seem to follow a drifting target, as its training mean does.
            frame -= frame.groupby(self._folds).transform("mean")
        means = frame.groupby(self._rows).mean().to_numpy()
        return means - means.mean(axis=0)


def from_probabilities(shares: np.ndarray) -> Predictions:
    """Return what every method of a classifier with these probabilities would give."""
    return {"predict": shares.argmax(axis=1), "predict_proba": shares, "decision_function": shares}


def _moulton(target: np.ndarray, guesses: np.ndarray, members: np.ndarray) -> float:
    mates = np.mean(np.bincount(members)[members]) - 1
    return 1 + _likeness(target, members) * _likeness(guesses, members) / mates if mates else 1


def _likeness(values: np.ndarray, members: np.ndarray) -> float:
    """Return the correlation within a group, times the number of a row's mates."""
    grouped = sum(np.sum(np.bincount(members, column) ** 2) for column in values.T)
    return max(float(grouped / np.sum(values**2)) - 1, 0)
