"""A suite's problem with real labels: a frozen split of a bundled table, which two learners judge.

It has a planted problem's form, so it is stored, exported and merged as those are.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.data.catalogue import DATASETS
from featforge.data.datasets import load_dataset
from featforge.plugins.answers import positions
from featforge.problems.frozen import planted_scorer
from featforge.problems.frozen.declaration import Place
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.problem import SEARCH_DEPTH, check_sum, dealt_folds, digest
from featforge.problems.splits.protocol import Prepared, prepare
from featforge.selection.contract import Choice, Given

MOST_TRAINING_ROWS, MOST_TEST_ROWS = 400, 1000
# A smaller class could be missing from a fold, and many selectors would then raise.
LEAST_CLASS = 10


class Score(NamedTuple):
    """How good a selection is. Each is from 0, for chance or worse, to 1."""

    score: float
    svm: float
    extra_trees: float


@dataclass(frozen=True, eq=False, repr=False)
class JudgedProblem:
    """A table's training rows to select on. Its test rows are for the learners alone.

    Attributes
    ----------
    X, y : ndarray
        The training rows, with each column scaled to [0, 1]. Rows and columns are shuffled.
    k : int
        How many columns to choose.
    origins : ndarray of int
        Each column's position in the bundled table.
    name, table : str
    split : int
    """

    kind: ClassVar[str] = "judged"
    task: ClassVar[str] = "classification"
    twin: ClassVar[bool] = False
    notes: ClassVar[tuple[str, ...]] = ()  # the track has one for all of its tables

    name: str
    table: str
    split: int
    k: int
    stream: int  # the seed of every draw
    place: Place
    checksum: str | None = None  # what it must come out as
    _judged: dict[tuple[int, ...], Score] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<problem {self.name}: {self.table}, split {self.split}, k = {self.k}>"

    @property
    def id(self) -> str:
        return self.name

    @property
    def names(self) -> list[str]:
        return [f"x{position + 1}" for position in range(len(self.origins))]

    @property
    def scorer(self) -> list[Any]:
        return planted_scorer(self.place.suite, self.place.track)

    @property
    def X(self) -> np.ndarray:
        return self._data.X_train.copy()

    @property
    def y(self) -> np.ndarray:
        return self._data.y_train.copy()

    @property
    def seed(self) -> int:
        return int(digest(self.X, self.y), 16) % 2**32

    def score(self, columns: Iterable[int] | np.ndarray) -> Score:
        """Score a selection, given as positions in `X` or as a mask."""
        chosen = tuple(sorted(map(int, positions(columns, len(self.origins), "the selection"))))
        if chosen not in self._judged:
            kappas = _kappas(self._data, chosen, derive_seed(self.stream, "learners"))
            charge = self.k / max(self.k, len(chosen))
            self._judged[chosen] = Score(sum(kappas) / 2 * charge, *kappas)
        return self._judged[chosen]

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        return Given(self.X, self.y, dealt_folds(self.y), self.task, self.k, SEARCH_DEPTH)

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""
        named = {**self.place._asdict(), "problem": self.name}
        what = {name: getattr(self, name) for name in ("table", "task", "split", "twin", "k")}
        # A table's problems share their rows, so verdicts count them as one, as with any sweep.
        unit = {"sweep": "k", "base": self.table}
        return {**named, **what, "n_columns": len(self.origins), **unit}

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice."""
        return self.score(list(choice.columns))._asdict()

    @cached_property
    def origins(self) -> np.ndarray:
        return Draws(self.stream, "columns").order(DATASETS[self.table].columns)

    @cached_property
    def _data(self) -> Prepared:
        X, y = _independent_rows(self.table)
        split = _split(y, Draws(self.stream, "rows"))
        data = prepare(X.iloc[:, self.origins], y, split, fill_blanks=True)
        check_sum(self, self.checksum, data)
        return data


def score(problem: JudgedProblem, columns: Sequence[int]) -> float:
    """Return the learners' mean, less a charge for keeping more than k columns."""
    return problem.score(columns).score


def svm(problem: JudgedProblem, columns: Sequence[int]) -> float:
    """Return the support vector machine's kappa."""
    return problem.score(columns).svm


def extra_trees(problem: JudgedProblem, columns: Sequence[int]) -> float:
    """Return the extra trees' kappa."""
    return problem.score(columns).extra_trees


@cache
def _independent_rows(table: str) -> tuple[pd.DataFrame, pd.Series]:
    X, y = load_dataset(table)
    first = ~X.duplicated()
    kept = first & y.isin(y[first].value_counts().loc[lambda rows: rows >= LEAST_CLASS].index)
    return X[kept], y[kept]


def _split(y: pd.Series, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
    """Return the training and the test rows, shuffled. Each has every class's share of the rows."""
    shuffled = draws.order(len(y))
    classes = pd.Series(pd.factorize(y)[0][shuffled])
    own = classes.groupby(classes)
    # Each class is spread evenly along this order, so any stretch of it is stratified.
    spread = np.argsort(((own.cumcount() + 0.5) / own.transform("size")).to_numpy(), kind="stable")
    train, test = np.split(spread, [min(MOST_TRAINING_ROWS, 7 * len(y) // 10)])
    return shuffled[np.sort(train)], shuffled[np.sort(test[:MOST_TEST_ROWS])]


def _kappas(data: Prepared, columns: Sequence[int], seed: int) -> list[float]:
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.metrics import cohen_kappa_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    if not columns:
        return [0.0, 0.0]
    learners = (
        make_pipeline(StandardScaler(), SVC(C=1.0, kernel="rbf", gamma="scale")),
        # Fully grown on two columns, they would be little more than the nearest neighbour.
        ExtraTreesClassifier(50, min_samples_leaf=2, max_features=None, random_state=seed),
    )
    train, test = data.X_train[:, columns], data.X_test[:, columns]
    predictions = (learner.fit(train, data.y_train).predict(test) for learner in learners)
    return [max(0.0, float(cohen_kappa_score(data.y_test, each))) for each in predictions]
