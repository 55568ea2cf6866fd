"""One planted problem: what a selector is given, and the answer key."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.plugins.answers import positions
from featforge.problems.frozen import planted_measures, planted_scorer
from featforge.problems.frozen.declaration import Place
from featforge.problems.planting import scoring
from featforge.problems.planting.bed import Bed
from featforge.problems.planting.dials import Dials
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.generator import Generator
from featforge.problems.planting.mask import mask
from featforge.problems.planting.target import target
from featforge.selection.contract import Choice, Given

SEARCH_DEPTH = 20  # no built-in needs to rank, or search forward, further than this
FOLDS = 5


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
    parents, decoys, nulls, stand_ins : ndarray of int
        The answer key, as positions in `X`, each of which is in one of the four. The target was
        made from the parents. Decoys are noisy copies of the signal, or were created from one.
        Null columns have nothing to do with the target. The rest may stand in for a parent.
    created : ndarray of int
        The columns that came from the recipe. Some are null too.
    ceiling : float
        The scoring learner's R2 from the parents, of which sufficiency is a share.
    name, table, task, variant, shape : str
    challenge, level : str and int, or None outside suite v2
    notes : tuple of str
        What planting left out of the table.
    twin : bool
        Whether this is the problem of the same name without its decoys or, if that has none,
        without its created columns.
    """

    kind: ClassVar[str] = "planted"

    name: str
    bed: Bed
    task: str
    shape: str
    dials: Dials
    stream: int  # the seed of every draw
    twin: bool = False
    checksum: str | None = None  # what a frozen problem must come out as
    place: Place = field(default_factory=Place)
    cells: Mapping[str, Any] = field(default_factory=dict)  # its place in a challenge or a sweep

    def __repr__(self) -> str:
        twin = "twin of " if self.twin else ""
        what = f"{self.challenge} at level {self.level}" if self.challenge else self.shape
        return f"<{twin}planted problem {self.name}: {self.table}, {self.variant}, {what}>"

    @property
    def id(self) -> str:
        return f"{self.name}-twin" if self.twin else self.name

    @property
    def names(self) -> list[str]:
        return [f"x{position + 1}" for position in range(len(self.origins))]

    @property
    def scorer(self) -> list[Any]:
        return planted_scorer(self.place.suite)

    @property
    def table(self) -> str:
        return self.bed.table

    @property
    def variant(self) -> str:
        return self.bed.variant

    @property
    def notes(self) -> tuple[str, ...]:
        return self.bed.copula.notes

    @property
    def challenge(self) -> str | None:
        return self.cells.get("challenge")

    @property
    def level(self) -> int | None:
        return self.cells.get("level")

    @property
    def X(self) -> np.ndarray:
        return self._data[0]

    @property
    def y(self) -> np.ndarray:
        return self._data[1]

    @property
    def k(self) -> int:
        return self.generator.k

    @property
    def parents(self) -> np.ndarray:
        return np.flatnonzero(np.isin(self.origins, self.generator.parents))

    @property
    def decoys(self) -> np.ndarray:
        return np.flatnonzero(np.isin(self.origins, self.generator.decoys))

    @property
    def nulls(self) -> np.ndarray:
        return np.flatnonzero(self.origins >= self.generator.width)

    @property
    def stand_ins(self) -> np.ndarray:
        others = np.concatenate([self.parents, self.decoys, self.nulls])
        return np.setdiff1d(np.arange(len(self.origins)), others)

    @property
    def created(self) -> np.ndarray:
        return np.flatnonzero(self.origins % self.bed.n_columns >= self.bed.n_sources)

    @property
    def ceiling(self) -> float:
        return self.sufficiency.ceiling

    def score(self, columns: Iterable[int] | np.ndarray) -> Score:
        """Score a selection, given as positions in `X` or as a mask."""
        chosen = positions(columns, len(self.origins), "the selection")
        return Score(*(getattr(scoring, name)(self, chosen) for name in Score._fields))

    @property
    def seed(self) -> int:
        """A selector's seed. It comes from `X` and `y`, so it gives nothing else away."""
        return int(digest(*self._data), 16) % 2**32

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        folds, answer = dealt_folds(self.y), self.parents.tolist()
        return Given(self.X, self.y, folds, self.task, self.k, SEARCH_DEPTH, answer=answer)

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""
        what = {name: getattr(self, name) for name in ("table", "task", "variant", "shape", "twin")}
        sizes = {"k": self.k, "n_columns": len(self.origins)}
        decoys = {"decoys": self.generator.dials.decoys} if "decoys" in self.cells else {}
        named = {**self.place._asdict(), "problem": self.name}
        return {**named, **what, **sizes, **self.cells, **decoys}

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice."""
        planted = planted_measures(self.place.suite)
        return {m.name: resolve_name(m.compute)(self, list(choice.columns)) for m in planted}

    @cached_property
    def generator(self) -> Generator:
        whole = Generator(self.bed, self.shape, self.dials, self.stream)
        if not (self.twin and self.dials.decoys):
            return whole
        plain = self.dials._replace(decoys=0, blocks=whole.blocks)
        return Generator(self.bed, self.shape, plain, self.stream)

    @cached_property
    def sufficiency(self) -> scoring.Sufficiency:
        return scoring.Sufficiency(self.generator)

    @cached_property
    def origins(self) -> np.ndarray:
        """The generator's number for each column of `X`."""
        order = Draws(self.stream, "columns").order(self.generator.copies * self.generator.width)
        if self.twin and not self.dials.decoys:
            return order[order % self.bed.n_columns < self.bed.n_sources]
        return order

    @cached_property
    def _data(self) -> tuple[np.ndarray, np.ndarray]:
        values, signal = self.generator.given_rows()
        X = np.ascontiguousarray(mask(values, Draws(self.stream, "ties"))[:, self.origins])
        y = target(signal, self.task, self.dials, self.stream)
        check_sum(self, self.checksum, (X, y))
        return X, y


def dealt_folds(y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Deal rows that are in no order into folds, by their target."""
    fold = np.argsort(np.argsort(y, kind="stable")) % FOLDS
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in range(FOLDS)]


def check_sum(problem: object, checksum: str | None, arrays: Iterable[np.ndarray]) -> None:
    """Refuse a frozen problem whose arrays don't have its checksum."""
    if checksum not in (None, found := digest(*arrays)):
        raise InputError(
            f"{problem!r} came out differently on this machine: its checksum is {found} "
            f"and should be {checksum}. Its scores could not be compared with anyone "
            "else's. Reinstall featforge, and if that doesn't help, please report it."
        )


def digest(*arrays: np.ndarray) -> str:
    """Return a checksum of some arrays' values."""
    return hashlib.sha256(b"".join(a.astype("<f8").tobytes() for a in arrays)).hexdigest()[:12]
