"""One split of one table, as a problem for selectors."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge.problems.measures import measures_of
from featforge.problems.splits.performance import Classifier, Performance
from featforge.problems.splits.protocol import (
    Prepared,
    Split,
    column_order,
    inner_folds,
    prepare,
    split_rows,
)
from featforge.problems.splits.redundancy import Redundancy
from featforge.problems.splits.truth import VariantTable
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
    predictions: Sequence[float] | None = None
    converged: bool | None = None
    before: Before | None = None


@dataclass(eq=False, repr=False)
class SplitProblem:
    """A table's training rows to select on, and its test rows to score on.

    Attributes
    ----------
    X, y : ndarray
        The training rows, with the columns scaled to [0, 1] and shuffled.
    k : None
        With real labels, nobody knows how many columns to choose.
    names : list of str
        The name of each column of `X`.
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
    split: Split | None = None  # in place of the seed's

    kind: ClassVar[str] = "real"
    k: ClassVar[None] = None

    def __post_init__(self) -> None:
        self.metric = self.metric or find_task(self.task).default_metric

    def __repr__(self) -> str:
        return f"<{self.dataset or 'table'}, {self.variant}, seed {self.seed}>"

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
        width, chosen = len(self._order), np.asarray(columns)
        if chosen.dtype == bool and chosen.shape == (width,):
            chosen = np.flatnonzero(chosen)
        whole = chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not chosen.size)
        if not (whole and np.isin(chosen, np.arange(width)).all()):
            raise InputError(
                f"columns must be positions from 0 to {width - 1}, or a mask of {width} booleans"
            )
        return SimpleNamespace(**self.measure(Choice(chosen.tolist())))

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        kinds = (self.truth.columns[place].kind for place in self._order)
        return Given(
            X=self.X,
            y=self.y,
            folds=inner_folds(self._data.y_train, self.seed, task=self.task),
            task=self.task,
            max_features=self.max_features,
            X_test=self._data.X_test[:, self._order],
            answer=[position for position, kind in enumerate(kinds) if kind != "created"],
        )

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about, and what scored it."""
        place = {"dataset": self.dataset, "variant": self.variant, "seed": self.seed}
        return place | {"task": self.task, "metric": self.metric}

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice, and the metric again as `score`.

        Those that compare it with a choice on the original table are NaN.
        """
        subset = tuple(sorted({int(self._order[position]) for position in choice.columns}))
        measures = self.measure_outcome(Outcome(subset, choice.predictions, choice.converged))
        return {"score": measures["accuracy"], **measures}

    def measure_outcome(self, outcome: Outcome) -> dict[str, float]:
        """Return each measure that the task has, by its stored column's name."""
        return {
            measure.name: resolve_name(measure.compute)(self, outcome)
            for measure in measures_of(self.kind, self.task)
        }

    @cached_property
    def performance(self) -> Performance:
        """The model's scores on the test rows."""
        return Performance(self._data, self.classifier, self.metric, self.seed, self.task)

    @cached_property
    def redundancy(self) -> Redundancy:
        """The scores that use the ground truth."""
        return Redundancy(self.truth.columns, self._data, self.seed)

    @cached_property
    def _data(self) -> Prepared:
        split = self.split or split_rows(self.target, self.seed, self.task)
        return prepare(self.truth.table, self.target, split, self.task)

    @cached_property
    def _order(self) -> np.ndarray:
        return column_order(len(self.truth.columns), self.seed)
