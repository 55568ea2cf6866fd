"""v2's `real` track: frozen splits of bundled tables with their own labels.

Two learners judge a selection. A problem is stored, exported and merged as a planted one is.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.data.catalogue import DATASETS
from featforge.data.reading import load_dataset
from featforge.problems.frozen import Place
from featforge.problems.planting.draws import Draws
from featforge.problems.problem import NumberedProblem
from featforge.problems.splits.protocol import prepare
from featforge.selection.contract import Given

SEED = 2
# Those of 13 columns or more. Heart and Australian repeat Cleve and Crx, the rows of Parkinsons and
# of Landsat overlap, and Labor has 57 rows.
TABLES = (
    *("wine", "dermatology", "vehicle", "segmentation", "libras", "cleve", "crx", "german"),
    *("hepatitis", "lymphography", "sonar", "ionosphere", "spambase", "qsar_biodeg"),
)
SPLITS = 3
SIZES = (2, 4, 6)  # all under half of the narrowest table
MOST_TRAINING_ROWS, MOST_TEST_ROWS = 400, 1000
# A smaller class could be missing from a fold, and many selectors would then raise.
LEAST_CLASS = 10


class Score(NamedTuple):
    """How good a selection is. Each is from 0, for chance or worse, to 1."""

    score: float
    svm: float
    extra_trees: float


@dataclass(frozen=True, eq=False, repr=False)
class RealTrackProblem(NumberedProblem):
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

    kind: ClassVar[str] = "real_track"
    notes: ClassVar[tuple[str, ...]] = ()  # the track has one for all of its tables

    table: str
    split: int
    k: int
    _known: dict[tuple[int, ...], Score] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<problem {self.name}: {self.table}, split {self.split}, k = {self.k}>"

    def score(self, columns: Iterable[int] | np.ndarray) -> Score:
        """Score a selection, given as positions in `X` or as a mask."""
        chosen = tuple(self._positions(columns))
        if chosen not in self._known:
            kappas = _kappas(self.arrays, chosen, derive_seed(self.stream, "learners"))
            charge = self.k / max(self.k, len(chosen))
            self._known[chosen] = Score(sum(kappas) / 2 * charge, *kappas)
        return self._known[chosen]

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        return self._given(self.k)

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""
        named = {**self.place._asdict(), "problem": self.name}
        what = {name: getattr(self, name) for name in ("table", "task", "split", "twin", "k")}
        # A table's problems share their rows, so verdicts count them as one, as with any sweep.
        unit = {"sweep": "k", "base": self.table}
        return {**named, **what, "n_columns": len(self.origins), **unit}

    @cached_property
    def origins(self) -> np.ndarray:
        return Draws(self.stream, "columns").order(DATASETS[self.table].columns)

    def _make_arrays(self) -> Sequence[np.ndarray]:
        X, y = _independent_rows(self.table)
        split = _split(y, Draws(self.stream, "rows"))
        return prepare(X.iloc[:, self.origins], y, split, fill_blanks=True)


def problems(place: Place) -> list[RealTrackProblem]:
    """Return each table's splits, at each size."""
    made = []
    for index, (table, split, k) in enumerate(product(TABLES, range(SPLITS), SIZES)):
        stream = derive_seed(SEED, "suite", place.track, place.draw, table, split)
        design = place.problem_name(index), table, split, k
        made.append(RealTrackProblem(*design, task="classification", stream=stream, place=place))
    return made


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


def _kappas(arrays: Sequence[np.ndarray], columns: Sequence[int], seed: int) -> list[float]:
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
    X, y, X_test, y_test = arrays
    predictions = (each.fit(X[:, columns], y).predict(X_test[:, columns]) for each in learners)
    return [max(0.0, float(cohen_kappa_score(y_test, each))) for each in predictions]
