"""One planted problem: what a selector is given, the answer key, and what a selection carries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from featforge.problems.measures import MEASURES
from featforge.problems.planting.dials import Dials
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.generator import Generator, mask, target
from featforge.problems.planting.learner import guided_r2, held_out_r2, unguided_r2
from featforge.problems.planting.model import TableModel
from featforge.problems.planting.signals import SHAPES
from featforge.problems.problem import NumberedProblem
from featforge.selection.contract import Given


class Score(NamedTuple):
    """How good a selection is. Each is from 0 to 1."""

    score: float
    sufficiency: float
    false_share: float


@dataclass(frozen=True, eq=False, repr=False)
class PlantedProblem(NumberedProblem):
    """A table whose target was planted, so that every selection has a known worth.

    Attributes
    ----------
    X : ndarray of shape (rows, columns)
        Each column's ranks, from 0 to 1. The columns are shuffled.
    y : ndarray
        Classes from 0, or numbers.
    k : int or None
        How many parents there are, or None on the track `own_size`. `X`, `y` and `k` are all
        that a selector is given.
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

    model: TableModel
    shape: str
    dials: Dials
    cells: Mapping[str, Any] = field(default_factory=dict)  # its place in a challenge or a sweep
    tells_k: bool = True
    _known: dict[tuple[int, ...], float] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        twin = "twin of " if self.twin else ""
        what = f"{self.challenge} at level {self.level}" if self.challenge else self.shape
        return f"<{twin}planted problem {self.name}: {self.table}, {self.variant}, {what}>"

    @property
    def table(self) -> str:
        return self.model.table

    @property
    def variant(self) -> str:
        return self.model.variant

    @property
    def notes(self) -> tuple[str, ...]:
        return self.model.copula.notes

    @property
    def challenge(self) -> str | None:
        return self.cells.get("challenge")

    @property
    def level(self) -> int | None:
        return self.cells.get("level")

    @property
    def k(self) -> int | None:
        return self.generator.k if self.tells_k else None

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
        return np.flatnonzero(self.origins % self.model.n_columns >= self.model.n_sources)

    @cached_property
    def ceiling(self) -> float:
        # A fixed formula's is over 0.995, and taken as 1.
        return 1.0 if self.shape in SHAPES else self._r2(sorted(self.generator.parents))

    def score(self, columns: Iterable[int] | np.ndarray) -> Score:
        """Score a selection, given as positions in `X` or as a mask."""
        chosen = self._positions(columns)
        return Score(*(MEASURES[name].of(self, chosen) for name in Score._fields))

    def sufficiency(self, columns: Sequence[int]) -> float:
        """Return the learner's R2 from the columns that aren't null, as a share of the ceiling."""
        origins = self.origins[list(columns)].tolist()
        own = tuple(sorted(column for column in origins if column < self.generator.width))
        if not own:
            return 0.0
        if np.isin(self.generator.parents, own).all():
            return 1.0
        if own not in self._known:
            self._known[own] = min(1.0, max(0.0, self._r2(own) / self.ceiling))
        return self._known[own]

    def given(self) -> Given:
        """Return what a built-in selector may read."""
        return self._given(self.k)._replace(answer=self.parents.tolist())

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""
        what = {name: getattr(self, name) for name in ("table", "task", "variant", "shape", "twin")}
        sizes = {"k": self.generator.k, "n_columns": len(self.origins)}
        decoys = {"decoys": self.generator.dials.decoys} if "decoys" in self.cells else {}
        named = {**self.place._asdict(), "problem": self.name}
        return {**named, **what, **sizes, **self.cells, **decoys}

    @cached_property
    def generator(self) -> Generator:
        whole = Generator(self.model, self.shape, self.dials, self.stream)
        if not (self.twin and self.dials.decoys):
            return whole
        plain = self.dials._replace(decoys=0, blocks=whole.blocks)
        return Generator(self.model, self.shape, plain, self.stream)

    @cached_property
    def origins(self) -> np.ndarray:
        """The generator's number for each column of `X`."""
        order = Draws(self.stream, "columns").order(self.generator.copies * self.generator.width)
        if self.twin and not self.dials.decoys:
            return order[order % self.model.n_columns < self.model.n_sources]
        return order

    def _make_arrays(self) -> tuple[np.ndarray, np.ndarray]:
        values, signal = self.generator.given_rows()
        X = np.ascontiguousarray(mask(values, Draws(self.stream, "ties"))[:, self.origins])
        return X, target(signal, self.task, self.dials, self.stream)

    def _r2(self, columns: Sequence[int]) -> float:
        values, truth = self.generator.scoring_rows(columns)
        if curves := self.generator.curves:
            parents, _ = self.generator.scoring_rows(self.generator.parents.tolist())
            return guided_r2(values, truth, curves.parts(parents), curves.terms)
        return (held_out_r2 if self.shape in SHAPES else unguided_r2)(values, truth)
