"""One planted problem: fresh rows, a target made from known parents, and masked columns."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.plugins.answers import positions
from featforge.problems.frozen import SUITES, planted_measures
from featforge.problems.frozen.declaration import Place
from featforge.problems.planting import scoring
from featforge.problems.planting.bed import Bed
from featforge.problems.planting.draws import Draws, on_grid
from featforge.problems.planting.learner import SCORING_ROWS, held_out_r2
from featforge.problems.planting.signal import signal
from featforge.selection.contract import Choice, Given

NARROW_ROWS, WIDE_ROWS = 400, 200
WIDE_COLUMNS = 1000
NOISE = 0.4
FEWEST_PARENTS, MOST_PARENTS = 3, 6
SEARCH_DEPTH = 20  # no built-in needs to rank, or search forward, further than this
FOLDS = 5
# Raise it when a measure gives another value outside the suites, which each have their own.
SCORER_VERSION = 1


class Score(NamedTuple):
    """How good a selection is. Each is from 0 to 1."""

    score: float
    sufficiency: float
    false_share: float


@dataclass(frozen=True, eq=False, repr=False)
class PlantedProblem:
    """A table whose target was planted, so that every selection has a known worth.

    Attributes
    ----------
    X : ndarray of shape (rows, columns)
        Each column's ranks, from 0 to 1. The columns are shuffled.
    y : ndarray
        Classes from 0, or numbers.
    k : int
        How many parents there are. `X`, `y` and `k` are all that a selector is given.
    parents, created, nulls : ndarray of int
        The answer key, as positions in `X`. The target was made from the parents. Null columns
        have nothing to do with it. Created columns came from the recipe, and some are null too.
    name, table, task, variant, shape : str
    twin : bool
        Whether this is the problem of the same name without its created columns.
    """

    kind: ClassVar[str] = "planted"

    name: str
    bed: Bed
    task: str
    shape: str
    wide: bool
    stream: int  # the seed of every draw
    twin: bool = False
    checksum: str | None = None  # what a frozen problem must come out as
    place: Place = field(default_factory=Place)
    _known: dict[tuple[int, ...], float] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        twin = "twin of " if self.twin else ""
        return f"<{twin}planted problem {self.name}: {self.table}, {self.variant}, {self.shape}>"

    @property
    def id(self) -> str:
        return f"{self.name}-twin" if self.twin else self.name

    @property
    def names(self) -> list[str]:
        return [f"x{position + 1}" for position in range(len(self._origins))]

    @property
    def scorer(self) -> list[Any]:
        suite = SUITES.get(self.place.suite)
        measures = [measure.name for measure in planted_measures(self.place.suite)]
        return [suite.scorer if suite else SCORER_VERSION, *measures]

    @property
    def table(self) -> str:
        return self.bed.table

    @property
    def variant(self) -> str:
        return self.bed.variant

    @property
    def X(self) -> np.ndarray:
        return self._data[0]

    @property
    def y(self) -> np.ndarray:
        return self._data[1]

    @cached_property
    def k(self) -> int:
        most = min(MOST_PARENTS, self.bed.n_sources // 2)
        return FEWEST_PARENTS + Draws(self.stream, "k").below(most - FEWEST_PARENTS + 1)

    @property
    def parents(self) -> np.ndarray:
        return np.flatnonzero(np.isin(self._origins, self._parents))

    @property
    def created(self) -> np.ndarray:
        return np.flatnonzero(self._origins % self.bed.n_columns >= self.bed.n_sources)

    @property
    def nulls(self) -> np.ndarray:
        return np.flatnonzero(self._origins >= self.bed.n_columns)

    def score(self, columns: Iterable[int] | np.ndarray) -> Score:
        """Score a selection, given as positions in `X` or as a mask."""
        chosen = positions(columns, len(self._origins), "the selection")
        return Score(*(getattr(scoring, name)(self, chosen) for name in Score._fields))

    @property
    def seed(self) -> int:
        """A selector's seed. It comes from `X` and `y`, so it gives nothing else away."""
        return int(digest(*self._data), 16) % 2**32

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        # The rows are in no order, so dealing them out by target is all the shuffling needed.
        fold = np.argsort(np.argsort(self.y, kind="stable")) % FOLDS
        folds = [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in range(FOLDS)]
        answer = self.parents.tolist()
        return Given(self.X, self.y, folds, self.task, self.k, SEARCH_DEPTH, answer=answer)

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""
        cells = {name: getattr(self, name) for name in ("table", "task", "variant", "shape")}
        sizes = {"k": self.k, "n_columns": len(self._origins)}
        return {**self.place._asdict(), "problem": self.name, **cells, "twin": self.twin, **sizes}

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice."""
        planted = planted_measures(self.place.suite)
        return {m.name: resolve_name(m.compute)(self, list(choice.columns)) for m in planted}

    def explained(self, columns: Iterable[int]) -> float:
        """Return the scoring learner's held-out R2 for the signal, from the non-null `columns`."""
        origins = self._origins[list(columns)]
        own = tuple(sorted(origins[origins < self.bed.n_columns].tolist()))
        if own not in self._known:
            rows = self._sources if max(own, default=0) < self.bed.n_sources else self._augmented
            values, truth = rows[-SCORING_ROWS:, list(own)], self._signal[-SCORING_ROWS:]
            self._known[own] = held_out_r2(values, truth) if own else 0.0
        return self._known[own]

    @property
    def _rows(self) -> int:
        return WIDE_ROWS if self.wide else NARROW_ROWS

    @property
    def _copies(self) -> int:
        """How many times the bed's columns appear: once for real, and then as null columns."""
        return max(2, round(WIDE_COLUMNS / self.bed.n_columns)) if self.wide else 2

    @cached_property
    def _origins(self) -> np.ndarray:
        """Where each column of `X` stands among the copies, before the shuffle."""
        order = Draws(self.stream, "columns").order(self._copies * self.bed.n_columns)
        return order[order % self.bed.n_columns < self.bed.n_sources] if self.twin else order

    @property
    def _parents(self) -> np.ndarray:
        return Draws(self.stream, "parents").order(self.bed.n_sources)[: self.k]

    @cached_property
    def _sources(self) -> np.ndarray:
        """The normal scores of the selector's rows, and then of the rows to score on."""
        return self.bed.population.draw(Draws(self.stream, "rows"), self._rows + SCORING_ROWS)

    @cached_property
    def _augmented(self) -> np.ndarray:
        return self.bed.augment(self._sources[-SCORING_ROWS:])

    @cached_property
    def _signal(self) -> np.ndarray:
        signs = Draws(self.stream, "signs").signs(self.k)
        return signal(self.shape, self._sources[:, self._parents], signs)

    @cached_property
    def _data(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self._rows
        null = self.bed.population.draw(Draws(self.stream, "nulls"), rows * (self._copies - 1))
        stacked = self.bed.augment(np.vstack([self._sources[:rows], null]))
        X = mask(np.hstack(np.vsplit(stacked, self._copies)), Draws(self.stream, "ties"))
        X = np.ascontiguousarray(X[:, self._origins])
        y = self._signal[:rows] + on_grid(NOISE * Draws(self.stream, "noise").normal(rows))
        if self.task == "classification":
            classes = 2 + Draws(self.stream, "classes").below(2)
            y = np.argsort(np.argsort(y, kind="stable")) * classes // rows
        if self.checksum not in (None, digest(X, y)):
            raise InputError(
                f"{self!r} came out differently on this machine: its checksum is {digest(X, y)} "
                f"and should be {self.checksum}. Its scores could not be compared with anyone "
                "else's. Reinstall featforge, and if that doesn't help, please report it."
            )
        return X, y


def mask(values: np.ndarray, draws: Draws) -> np.ndarray:
    """Replace each column by its ranks in [0, 1]. Ties, which mark a formula, break at random."""
    order = np.lexsort((draws.words(*values.shape), values), axis=0)
    return np.argsort(order, axis=0) / (len(values) - 1)


def digest(*arrays: np.ndarray) -> str:
    """Return a checksum of some arrays' values."""
    return hashlib.sha256(b"".join(a.astype("<f8").tobytes() for a in arrays)).hexdigest()[:12]
