"""Cross-validating the whole procedure, and choosing the size by the learner's held-out scores."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config  # type: ignore[attr-defined]
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from featforge._errors import InputError, list_names
from featforge._seeds import derive_seed
from featforge.advice.inputs import Constraints, Subset, blocks, takes_groups, units
from featforge.advice.scores import Estimate, HeldOut, Metric, Predictions, from_probabilities
from featforge.data.table import Table
from featforge.plugins.loading import seeded
from featforge.problems.learner import BlendClassifier, BlendRegressor
from featforge.problems.splits.protocol import Split
from featforge.selection import PanelSelector

_MOST_INDICATORS = 255
# The panel's error takes time as the cube of a subset's size, so only so many are judged singly.
_MOST_DETAILED = 50
_METHODS = ("predict", "predict_proba", "decision_function")


class Ranking:
    """The panel's choice at every size, from one fit on some rows."""

    def __init__(self, table: Table, k: int | None, keep: Subset, seed: int) -> None:
        # With names of our own, no position can be taken for a name.
        groups = table.groups if table.time is None else blocks(table)
        X = table.X.set_axis([f"x{c}" for c in range(table.X.shape[1])], axis=1)
        plain = replace(table, X=X, groups=groups)
        self._panel = PanelSelector(k, keep=list(keep), random_state=seed).fit(plain, None)
        self.table, self.seed = table, seed
        self.order: list[int] = np.argsort(self._panel.ranking_, kind="stable").tolist()
        self.own_size = int(self._panel.support_.sum())
        #: The panel's error for any subset, on the rows that it was fitted on.
        self.loss = cache(lambda subset: float(self._panel.loss(list(subset))))

    def best(self, size: int) -> Subset:
        """Return the best columns of this number."""
        return tuple(sorted(map(int, self._panel.subsets_.get(size, self.order[:size]))))

    def adds(self, order: list[int]) -> np.ndarray:
        """Return the share of variance that each leading column explains, past those before it."""
        sizes = range(min(len(order), _MOST_DETAILED) + 1)
        errors = np.array([self.loss(tuple(sorted(order[:size]))) for size in sizes])
        return -np.diff(errors) / errors[0]


class Learner:
    """The user's model or the default, with the way in which it gets a table's columns."""

    def __init__(self, model: Any, encode: bool, task: str, metric: Metric, seed: int) -> None:
        self._is_default, self._encode = model is None, encode
        # Deviances and logarithmic errors are undefined below zero, where the kernel may stray.
        self._stays_positive = model is None and metric.scorer is not None
        classes, seed = task == "classification", derive_seed(seed, "learner")
        if model is None:
            model = BlendClassifier((), seed, True) if classes else BlendRegressor((), seed)
            self._encode, self.title = True, "boosted trees with kernel ridge"
        else:
            kind, suits = ("classifier", is_classifier) if classes else ("regressor", is_regressor)
            if isinstance(model, type) or not (hasattr(model, "__sklearn_tags__") and suits(model)):
                raise InputError(
                    f"for {task}, `learner` must be a scikit-learn {kind}, not {model!r}"
                )
            last = model[-1] if isinstance(model, Pipeline) else model
            self.title = f"your {type(last).__name__}"
        self._model = seeded(clone(model), seed)
        self.methods = (
            [name for name in _METHODS if hasattr(model, name)] if classes else ["predict"]
        )

    def favour_common_classes(self) -> None:
        """Have the default predict the likeliest class, and not as if all were equally common."""
        if self._is_default:
            self._model.set_params(balanced=False)

    def predict(self, table: Table, split: Split, subset: Subset) -> Predictions:
        """Fit on a split's training rows, and predict its test rows."""
        try:
            return self._predict(table, split, subset)
        except (ValueError, TypeError, KeyError) as error:
            if self._is_default:
                raise
            names = list_names(table.X.columns[list(subset)], 5)
            raw = " It gets subsets of the raw columns, so it must find them by their types."
            hint = "" if self._encode else raw
            raise InputError(
                f"{self.title} failed on {names}: {str(error).rstrip('.')}.{hint}"
            ) from error

    def _predict(self, table: Table, split: Split, subset: Subset) -> Predictions:
        train, model = split[0], clone(self._model)
        numbers, y = None, table.target
        if table.task == "classification":
            numbers, y = np.unique(y, return_inverse=True)
        if not subset:
            return self._guess(y, split, numbers)
        known, new = self._inputs(table, split, subset)
        if self._is_default:
            model.set_params(categories=np.flatnonzero(table.unordered[list(subset)]).tolist())
        labels = y if self._encode or numbers is None else table.y.infer_objects().to_numpy()
        model.fit(known, labels[train], **_groups_for(model, units(table)[train]))
        if numbers is None:
            amounts, least = np.ravel(model.predict(new)).astype(float), y[train].min()
            if self._stays_positive and least >= 0 and (amounts <= 0).any():
                amounts[amounts <= 0] = least or y[train].mean() / 100
            return {"predict": amounts}
        if self._is_default:
            shares = model.predict_proba(new)
            given = {"predict": model.decide(shares), "predict_proba": shares}
        else:
            given = {name: np.asarray(getattr(model, name)(new)) for name in self.methods}
        return _by_class_number(given, model, dict(zip(labels, y, strict=True)), labels[train])

    def _guess(self, y: np.ndarray, split: Split, classes: np.ndarray | None) -> Predictions:
        known, count = y[split[0]], len(split[1])
        if classes is None:
            return {"predict": np.full(count, known.mean())}
        shares = np.bincount(known, minlength=len(classes)) / len(known)
        return from_probabilities(np.tile(shares, (count, 1)))

    def _inputs(self, table: Table, split: Split, subset: Subset) -> list[Any]:
        if self._is_default:
            return [table.values[np.ix_(rows, np.array(subset))] for rows in split]
        own, train = table.take(columns=list(subset)), split[0]
        if not self._encode:
            return [own.raw.iloc[rows] for rows in split]
        numbers = own.values if get_tags(self._model).input_tags.allow_nan else own.filled(train)
        parts = [
            _one_hot(codes, train) if unordered else values
            for values, codes, unordered in zip(numbers.T, own.values.T, own.unordered, strict=True)
        ]
        return [np.column_stack(parts)[rows] for rows in split]


def _one_hot(codes: np.ndarray, train: np.ndarray) -> np.ndarray:
    seen, counts = np.unique(codes[train], return_counts=True)
    commonest = seen[np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]]
    return (codes[:, None] == np.sort(commonest)).astype(float)


def _groups_for(model: Any, groups: np.ndarray) -> dict[str, np.ndarray]:
    """Return the keywords of `fit` that bring the groups to each tuner that splits by them."""
    if not isinstance(model, Pipeline):
        return {"groups": groups} if takes_groups(getattr(model, "cv", None)) else {}
    routed = get_config()["enable_metadata_routing"]
    return {
        key if routed else f"{name}__{key}": groups
        for name, step in model.steps
        for key in _groups_for(step, groups)
    }


def _by_class_number(
    given: Predictions, model: Any, numbers: dict[Any, int], trained_on: np.ndarray
) -> Predictions:
    """Number the predicted classes, and give a column to each class that training lacked."""
    seen = [numbers[label] for label in getattr(model, "classes_", np.unique(trained_on))]
    found = {"predict": pd.Series(np.ravel(given.pop("predict"))).map(numbers).to_numpy(int)}
    for name, values in given.items():
        values = np.c_[-values, values] if values.ndim == 1 else values
        # A decision for each pair of classes says nothing of one class against the rest.
        if values.shape[1] == len(seen):
            least = values.min()
            if name == "predict_proba":
                # Laplace's rule. With no chance at all, a new class would rule the log loss.
                least = 1 / (len(trained_on) + len(numbers))
                values = values * (1 - least * (len(numbers) - len(seen)))
            found[name] = np.full((len(values), len(numbers)), least, dtype=float)
            found[name][:, seen] = values
    return found


class CrossValidation:
    """Each fold ranks the columns on its training rows, and the learner tests what it chooses."""

    def __init__(
        self, table: Table, splits: list[Split], learner: Learner, n_jobs: int | None, bar: tqdm
    ) -> None:
        self.table, self.splits, self.learner = table, splits, learner
        self._n_jobs, self._bar = n_jobs, bar
        self._pools = ThreadpoolController()
        self._known: dict[tuple[int, Subset], Predictions] = {}

    def map(self, function: Callable[..., Any], arguments: Iterable[tuple]) -> list[Any]:
        """Call a function side by side. Each call has one thread, so `n_jobs` changes no result."""

        def call(*own: Any) -> Any:
            # OpenMP's limit is a thread's own, where that of BLAS is the process's.
            with self._pools.select(user_api="openmp").limit(limits=1):
                return function(*own)

        calls, results = [delayed(call)(*own) for own in arguments], []
        self._bar.total += len(calls)
        # The fits release the interpreter, and threads need no imports and no copies of the table.
        parallel = Parallel(self._n_jobs, require="sharedmem", return_as="generator", batch_size=1)
        with self._pools.limit(limits=1):
            for result in parallel(calls):
                results.append(result)
                self._bar.update()
        return results

    def rank(self, asked: Constraints, seed: int) -> list[Ranking]:
        """Return the ranking on all rows, and then each fold's."""

        def one(number: int, rows: np.ndarray | None) -> Ranking:
            own_seed = derive_seed(seed, "panel", number)
            return Ranking(self.table.take(rows), asked.k, asked.keep, own_seed)

        return self.map(one, enumerate([None, *(train for train, _ in self.splits)]))

    def predict(self, choices: list[list[Subset]]) -> list[Predictions]:
        """Return the held-out predictions of each choice, which has a subset for each fold."""
        fits = {fit for choice in choices for fit in enumerate(choice)} - self._known.keys()
        longest_first = sorted(fits, key=lambda fit: (-len(fit[1]), fit))
        self._known.update(zip(longest_first, self.map(self._fit, longest_first), strict=True))
        every = [[self._known[fit] for fit in enumerate(choice)] for choice in choices]
        return [
            {
                name: np.concatenate([part[name] for part in parts])
                for name in _METHODS
                if all(name in part for part in parts)
            }
            for parts in every
        ]

    def _fit(self, fold: int, subset: Subset) -> Predictions:
        return self.learner.predict(self.table, self.splits[fold], subset)


class Curve:
    """The held-out score against the number of columns, worked out only as far as it is needed."""

    def __init__(
        self,
        validation: CrossValidation,
        rankings: list[Ranking],
        held_out: HeldOut,
        metric: Metric,
        asked: Constraints,
    ) -> None:
        self._validation, self._rankings, self._held_out = validation, rankings, held_out
        self._metric, self._asked = metric, asked
        self.least, self.width = max(1, len(asked.keep)), len(validation.table.names)
        self.guessing = held_out.guessing(metric)
        self.predictions: dict[int, Predictions] = {}
        self.scores: dict[int, float] = {}
        self._halves: dict[tuple[int, str], np.ndarray] = {}

    @property
    def sizes(self) -> list[int]:
        """The sizes that have been scored, rising."""
        return sorted(self.scores)

    def start(self, own_size: int) -> None:
        """Score all columns, and sizes up to the panel's own."""
        sizes = [self.least]
        while sizes[-1] < own_size:
            sizes.append(self._after(sizes[-1]))
        self._add([*sizes[:-1], own_size, self.width])

    def extend(self) -> None:
        """Go on as far as more columns help, and then close in on the fewest that will do."""
        while self._step_further():
            pass
        while True:
            size, sizes = self.fewest(), self.sizes
            before = sizes[max(sizes.index(size) - 1, 0)]
            # To say that no column can go takes trying one fewer.
            if size - before <= (1 if size == self.width else max(1, size // 10)):
                return
            self._add([(before + size + 1) // 2])

    def _step_further(self) -> bool:
        """Add the next size, if all columns are still ahead or it is clearly better than the rest.

        Among many sizes that are equally good, the luckiest would else bring in noise columns.
        """
        last = max((size for size in self.scores if size < self.width), default=self.width)
        following, fewest = self._after(last), self.fewest()
        if following >= self.width or fewest < last - last // 3:
            return False
        best = max(self.sizes, key=self.scores.__getitem__)
        self._add([following])
        if fewest == self.width:
            return True
        gains = self.halves(following, self._metric) - self.halves(best, self._metric)
        if self.scores[following] - self.scores[best] > self._held_out.margin(gains, 0.9):
            return True
        del self.scores[following], self.predictions[following]
        return False

    def choose(self, settled: int = 0) -> tuple[int, np.ndarray]:
        """Return the size, and for each half of the tested rows the one that the other chooses.

        To go past the kept columns, or past a size that is `settled`, takes a clear gain.
        """
        halves = np.array([self.halves(size, self._metric) for size in self.sizes])
        size, by_half = self.fewest(), np.array(self.fewest(halves))[::-1]
        if self._asked.k:
            return self._asked.k, np.full_like(by_half, self._asked.k)
        scores = np.array([self.scores[size] for size in self.sizes])
        for limit in filter(None, (settled, len(self._asked.keep))):
            count = self.sizes.index(limit) + 1
            within = np.array(self.fewest(halves[:count]))[::-1]
            gains = self.halves_at(by_half, self._metric) - self.halves_at(within, self._metric)
            if size <= limit or not np.nanmean(gains) > self._held_out.margin(gains, 0.95):
                size, by_half = size if size <= limit else self.fewest(scores[:count]), within
        return size, by_half

    def matches(self, size: int, predictions: Predictions, level: float = 0.5) -> bool:
        """Say whether other columns will do in place of a size's.

        They may fall short by as much as luck explains at the quantile `level`.
        """
        held_out, metric = self._held_out, self._metric
        gaps = self.halves(size, metric) - held_out.halves(metric, predictions)
        needed = min(self.scores[size], self.needed(list(self.scores.values())))
        return held_out.score(metric, predictions) + held_out.margin(gaps, level) >= needed

    def halves(self, size: int, metric: Metric) -> np.ndarray:
        """Return a size's score on each half of the tested rows."""
        if (size, metric.name) not in self._halves:
            self._halves[size, metric.name] = self._held_out.halves(metric, self.predictions[size])
        return self._halves[size, metric.name]

    def halves_at(self, sizes: np.ndarray, metric: Metric) -> np.ndarray:
        """Return each half's score at its own size."""
        used = np.unique(sizes).tolist()
        return np.select([sizes == n for n in used], [self.halves(n, metric) for n in used])

    def estimate(self, size: int) -> Estimate:
        """Return a size's score, with its interval."""
        halves = self.halves(size, self._metric)
        return self._held_out.estimate(self._metric, self.scores[size], halves)

    def fewest(self, scores: np.ndarray | None = None) -> Any:
        """Return the least size that is within the tolerance of the best.

        `scores` may replace the curve's own. Its first axis runs from the least size.
        """
        scores = np.array([self.scores[size] for size in self.sizes]) if scores is None else scores
        return np.array(self.sizes)[np.argmax(scores >= self.needed(scores), axis=0)].tolist()

    def needed(self, scores: Any) -> Any:
        """Return the lowest score that is within the tolerance of the best of these."""
        best = np.max(scores, axis=0)
        return best - self._asked.tolerance * np.maximum(best - self.guessing, 0)

    def _after(self, size: int) -> int:
        # Steps grow by half, counted from the columns that must be kept.
        return size + max(1, (size - self.least + 1) // 2)

    def _add(self, sizes: list[int]) -> None:
        new = sorted({size for size in sizes if size <= self.width} - self.scores.keys())
        choices = [[ranking.best(size) for ranking in self._rankings] for size in new]
        for size, predictions in zip(new, self._validation.predict(choices), strict=True):
            self.predictions[size] = predictions
            self.scores[size] = self._held_out.score(self._metric, predictions)
