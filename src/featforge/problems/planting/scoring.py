"""The measures of a selection on a planted problem. `columns` are distinct positions in its X."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from featforge.problems.planting.generator import Generator
from featforge.problems.planting.learner import guided_r2, held_out_r2

if TYPE_CHECKING:
    from featforge.problems.planting.problem import PlantedProblem


class Sufficiency:
    """How much of one problem's signal some columns carry, as its generator numbers them."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator
        self._known: dict[tuple[int, ...], float] = {(): 0.0}

    def of(self, columns: Iterable[int]) -> float:
        """Return the learner's R2 from the columns that aren't null, as a share of the ceiling."""
        own = tuple(sorted(column for column in columns if column < self._generator.width))
        if np.isin(self._generator.parents, own).all():
            return 1.0
        if own not in self._known:
            self._known[own] = min(1.0, max(0.0, self._r2(own) / self.ceiling))
        return self._known[own]

    @cached_property
    def ceiling(self) -> float:
        """The learner's R2 from the parents. A fixed formula's is over 0.995, and taken as 1."""
        return self._r2(sorted(self._generator.parents)) if self._generator.curves else 1.0

    def _r2(self, columns: Sequence[int]) -> float:
        values, truth = self._generator.scoring_rows(columns)
        if curves := self._generator.curves:
            parents, _ = self._generator.scoring_rows(self._generator.parents.tolist())
            return guided_r2(values, truth, curves.parts(parents), curves.terms)
        return held_out_r2(values, truth)


def sufficiency(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the signal's variance that the columns carry."""
    return problem.sufficiency.of(problem.origins[list(columns)].tolist())


def score(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the sufficiency, less a charge for keeping more than k columns."""
    return sufficiency(problem, columns) * problem.k / max(problem.k, len(columns))


def parents_found(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the parents that are among the columns."""
    return _share(problem.parents, columns)


def stand_in_share(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the columns that are neither parents, decoys nor null."""
    return _share(columns, problem.stand_ins)


def decoy_share(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the columns that are decoys, or were created from one."""
    return _share(columns, problem.decoys)


def false_share(problem: "PlantedProblem", columns: Sequence[int]) -> float:
    """Return the share of the columns that are null."""
    return _share(columns, problem.nulls)


def _share(these: Sequence[int] | np.ndarray, among: Sequence[int] | np.ndarray) -> float:
    return float(np.isin(these, among).mean()) if len(these) else 0.0
