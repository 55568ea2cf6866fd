"""One split of one table, as a problem for selectors."""

import copy
import hashlib
import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from featforge.data.encoding import kinds_of, unordered
from featforge.plugins.answers import positions
from featforge.problems.measures import SCORES_VERSION, measures_of
from featforge.problems.splits import PROTOCOL_VERSION
from featforge.problems.splits.performance import Classifier, Performance
from featforge.problems.splits.protocol import (
    Prepared,
    Split,
    column_order,
    inner_folds,
    prepare,
    row_order,
    split_rows,
)
from featforge.problems.splits.truth import Redundancy, VariantTable
from featforge.problems.tasks import find_task
from featforge.selection.contract import Choice, Given

ORIGINAL = "original"


class Before(NamedTuple):
    """What the same selector did on the original table, with the same split and repeat."""

    names: Sequence[str]
    metric: float


class Outcome(NamedTuple):
    """One run of a selector, as the measures see it."""

    subset: tuple[int, ...]  # sorted positions in the table, not in the shuffled `X`
    predictions: Sequence[float] | None
    converged: bool | None
    before: Before | None


@dataclass(eq=False, repr=False)
class SplitProblem:
    """A table's training rows to select on, and its test rows to score on.

    Attributes
    ----------
    X, y : ndarray
        The training rows, with the columns scaled to [0, 1]. Rows and columns are shuffled.
    k : int or None
        How many columns to choose. None leaves it to the selector.
    names : list of str
        The name of each column of `X`.
    notes : list of str
        All that was hidden, dropped or assumed to make the table fit for scoring.
    dataset, variant, seed, task, metric
    """

    truth: VariantTable
    target: ArrayLike
    seed: int
    _: KW_ONLY
    dataset: str = ""
    variant: str = ORIGINAL
    task: str = "classification"
    classifier: Classifier | None = None
    metric: str | None = None
    max_features: int | None = None
    k: int | None = None
    groups: np.ndarray | None = None  # rows with one number stay together
    notes: Sequence[str] = ()
    split: Split | None = None  # in place of the seed's

    kind: ClassVar[str] = "real"

    def __post_init__(self) -> None:
        self.metric = self.metric or find_task(self.task).default_metric

    def __repr__(self) -> str:
        size = f", k = {self.k}" if self.k else ""
        return f"<{self.dataset or 'table'}, {self.variant}, seed {self.seed}{size}>"

    @property
    def id(self) -> str:
        """A short digest of everything that decides what a selector is given."""
        given = self.given()
        plain = [self.names, self.seed, self.task, self.k, self.max_features, given.answer]
        masks = [mask for mask in (given.gaps, given.unordered) if mask is not None]
        folds = [rows for _, rows in given.folds]
        return _digest([PROTOCOL_VERSION, plain], *self._data[:3], *folds, *masks)

    @property
    def scorer(self) -> list[Any]:
        """All that decides the measures of a choice, beside `id`."""
        measures = [measure.name for measure in measures_of(self.kind, self.task)]
        answers = _digest(self.truth.columns, self._data.y_test)
        return [SCORES_VERSION, measures, self.classifier, self.metric, answers]

    def at(self, k: int | None) -> "SplitProblem":
        """Return this problem with another k. The two share their tables and scores."""
        other = copy.copy(self)
        other.k, other._folds = k, self._folds
        other.performance, other.redundancy = self.performance, self.redundancy
        other._data = self._data
        return other

    @property
    def X(self) -> np.ndarray:
        """The training rows' columns."""
        return np.ascontiguousarray(self._data.X_train[:, self._order])

    @property
    def y(self) -> np.ndarray:
        """The training rows' target."""
        return self._data.y_train.copy()

    @cached_property
    def names(self) -> list[str]:
        """The name of each column of `X`."""
        return [self.truth.columns[place].name for place in self._order]

    def score(self, columns: ArrayLike) -> SimpleNamespace:
        """Measure some columns, given by their positions in `X` or by a mask.

        The result has `score`, which is the metric on the test rows, and each stored measure.
        """
        chosen = positions(columns, len(self._order), "the selection")
        return SimpleNamespace(**self.measure(Choice(chosen)))

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        kinds = (self.truth.columns[place].kind for place in self._order)
        return Given(
            X=self.X,
            y=self.y,
            folds=[(train.copy(), test.copy()) for train, test in self._folds],
            task=self.task,
            k=self.k,
            max_features=self.max_features,
            X_test=self._data.X_test[:, self._order],
            answer=[position for position, kind in enumerate(kinds) if kind != "created"],
            gaps=None if self._gaps is None else self._gaps[0][:, self._order],
            unordered=None if self._unordered is None else self._unordered[self._order],
        )

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about, and what scored it."""
        place = {"dataset": self.dataset, "variant": self.variant, "seed": self.seed}
        size = {"k": self.k} if self.k else {}
        model = self.classifier or find_task(self.task).default_model
        named = model if isinstance(model, str) else str(model["class"])
        return place | size | {"task": self.task, "metric": self.metric, "classifier": named}

    def measure(self, choice: Choice, before: Before | None = None) -> dict[str, float]:
        """Return each measure of a choice, and the metric again as `score`.

        Without `before`, those that compare it with a choice on the original table are NaN.
        """
        subset = tuple(sorted({int(self._order[position]) for position in choice.columns}))
        outcome = Outcome(subset, choice.predictions, choice.converged, before)
        measures = {each.name: each.of(self, outcome) for each in measures_of(self.kind, self.task)}
        return {"score": measures["accuracy"], **measures}

    @cached_property
    def performance(self) -> Performance:
        """The model's scores on the test rows."""
        scoring = self.classifier, self.metric, self.seed, self.task
        return Performance(self._data, *scoring, self._gaps, self._unordered)

    @cached_property
    def redundancy(self) -> Redundancy:
        """The scores that use the ground truth."""
        return Redundancy(self.truth.columns, self._data, self.seed)

    @cached_property
    def _rows(self) -> Split:
        train, test = self.split or split_rows(self.target, self.seed, self.task, self.groups)
        return np.asarray(train)[row_order(len(train), self.seed)], test

    @cached_property
    def _data(self) -> Prepared:
        return prepare(self.truth.table, self.target, self._rows, self.task)

    @cached_property
    def _gaps(self) -> Split | None:
        """The cells of the training and of the test rows that were filled, if any were."""
        gaps = self.truth.table.isna().to_numpy() & (kinds_of(self.truth.table) != "category")
        return (gaps[self._rows[0]], gaps[self._rows[1]]) if gaps.any() else None

    @cached_property
    def _unordered(self) -> np.ndarray | None:
        flags = unordered(self.truth.table)
        return flags if flags.any() else None

    @cached_property
    def _folds(self) -> list[Split]:
        groups = None if self.groups is None else self.groups[self._rows[0]]
        return inner_folds(self._data.y_train, self.seed, task=self.task, groups=groups)

    @cached_property
    def _order(self) -> np.ndarray:
        return column_order(len(self.truth.columns), self.seed)


def _digest(plain: Any, *arrays: np.ndarray) -> str:
    found = hashlib.sha256(json.dumps(plain, default=int).encode())
    for array in arrays:
        found.update(array.tobytes())
    return found.hexdigest()[:16]
