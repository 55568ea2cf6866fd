"""The one generator of planted rows: the columns, their mask and the target.

A *block* is a model's columns on rows of its own. A *copy* is as many blocks, side by side, as the
parents need. The first copy holds the parents. Each further one is made in just the same way on
other rows, so its columns are null and nothing but the target tells the copies apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featforge.problems.planting.dials import Dials
from featforge.problems.planting.draws import GRID, Draws, on_grid
from featforge.problems.planting.learner import SCORING_ROWS
from featforge.problems.planting.model import TableModel
from featforge.problems.planting.signals import FAMILIES, TOGETHER, Curves, drawn_signal, signal

FEWEST_PARENTS, MOST_PARENTS = 3, 6  # unless k is given
DECOY_SHARE = 0.25  # of a decoy's variance is the signal's
SHUFFLES = 64


@dataclass(frozen=True, eq=False)
class Generator:
    """A problem's rows and truth. Columns are numbered by copy, by block and as in the model."""

    model: TableModel
    shape: str
    dials: Dials
    stream: int

    @cached_property
    def k(self) -> int:
        if self.dials.k:
            return self.dials.k
        most = min(MOST_PARENTS, self.model.n_sources // 2)
        k = FEWEST_PARENTS + Draws(self.stream, "k").below(most - FEWEST_PARENTS + 1)
        return k - k % TOGETHER.get(self.shape, 1)

    @cached_property
    def blocks(self) -> int:
        """Enough that about half of the sources at most are parents, and the decoys fit too."""
        if self.shape in FAMILIES:  # their tracks bound the width, however many parents there are
            return self.dials.blocks
        sources = self.model.n_sources
        for_parents = -(-self.k // ((sources + 1) // 2))
        return max(self.dials.blocks, for_parents, -(-(self.k + self.dials.decoys) // sources))

    @property
    def width(self) -> int:
        """The columns of one copy."""
        return self.blocks * self.model.n_columns

    @property
    def copies(self) -> int:
        return round(self.dials.columns / self.width) if self.dials.columns else 2

    @property
    def parents(self) -> np.ndarray:
        """The parents' columns, in the order of the signal's terms."""
        return self._column_of(self._roles[: self.k])

    @cached_property
    def decoys(self) -> list[int]:
        """The decoys' columns, and those created from one."""
        found = []
        for block, source in zip(*np.divmod(self._decoys, self.model.n_sources), strict=True):
            found += [
                block * self.model.n_columns + column for column in self.model.readers(source)
            ]
        return found

    @cached_property
    def curves(self) -> Curves | None:
        """The signal's curves, unless it has a fixed formula."""
        if self.shape not in TOGETHER:
            return None
        return Curves(self.shape, self.k, self.dials, self.stream)

    def given_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Return every column on the selector's rows, and their signal."""
        rows, (sources, truth) = self.dials.rows, self._drawn
        null = self._sources("nulls", rows * (self.copies - 1))
        if self.dials.decoys:
            # With the scoring rows, so that it is standardised as the true signal is.
            unseen = self._signal(np.vstack([null, sources[rows:]]))[: len(null)]
            self._add_decoys(null, unseen, "nulls")
        stacked = self._augment(np.vstack([sources[:rows], null]), range(self.width))
        return np.hstack(np.vsplit(stacked, self.copies)), truth[:rows]

    def scoring_rows(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return some columns of the first copy on the rows to score on, and their signal."""
        sources, truth = self._drawn
        return self._augment(sources[-SCORING_ROWS:], columns), truth[-SCORING_ROWS:]

    @cached_property
    def _roles(self) -> np.ndarray:
        """A copy's sources in a seeded order: the parents come first, and the decoys last."""
        return Draws(self.stream, "parents").order(self.blocks * self.model.n_sources)

    @property
    def _decoys(self) -> np.ndarray:
        return self._roles[::-1][: self.dials.decoys]

    def _column_of(self, sources: np.ndarray) -> np.ndarray:
        block, source = np.divmod(sources, self.model.n_sources)
        return block * self.model.n_columns + source

    @cached_property
    def _drawn(self) -> tuple[np.ndarray, np.ndarray]:
        """The sources and the signal on the selector's rows, and then on the rows to score on."""
        sources = self._sources("rows", self.dials.rows + SCORING_ROWS)
        truth = self._signal(sources)
        self._add_decoys(sources, truth, "rows")
        return sources, truth

    def _sources(self, name: str, rows: int) -> np.ndarray:
        def sample(*axes: int) -> np.ndarray:
            drawn = self.model.copula.draw(Draws(self.stream, name, *axes), rows * self.blocks)
            return drawn.reshape(rows, len(self._roles))

        if self.curves is None:
            return sample()
        samples = np.array([sample(each) for each in range(TOGETHER[self.shape])])
        arranged = self.curves.arrange(samples[..., self._roles], Draws(self.stream, name, "apart"))
        return arranged[:, np.argsort(self._roles)]

    def _signal(self, sources: np.ndarray) -> np.ndarray:
        parents = sources[:, self._roles[: self.k]]
        if self.curves:
            return self.curves(parents)
        if self.shape in FAMILIES:
            return drawn_signal(self.shape, parents, Draws(self.stream, "family"))
        return signal(self.shape, parents, Draws(self.stream, "signs").signs(self.k))

    def _add_decoys(self, sources: np.ndarray, truth: np.ndarray, name: str) -> None:
        # Their noise is in no other column, or a few columns could cancel it and leave the signal.
        # They share half of it, so that their mean doesn't either.
        shared = Draws(self.stream, name, "decoys").normal(len(truth))
        for turn, decoy in enumerate(self._decoys):
            own = Draws(self.stream, name, "decoy", turn).normal(len(truth))
            noise = (shared + own) * np.sqrt((1 - DECOY_SHARE) / 2)
            sources[:, decoy] = on_grid(truth * np.sqrt(DECOY_SHARE) + noise)

    def _augment(self, sources: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        blocks, within = np.divmod(columns, self.model.n_columns)
        values = np.empty((len(sources), len(columns)))
        for block, scores in enumerate(np.hsplit(sources, self.blocks)):
            if (own := blocks == block).any():
                values[:, own] = self.model.augment(scores, within[own].tolist())
        return values


def mask(values: np.ndarray, draws: Draws) -> np.ndarray:
    """Replace each column by its ranks in [0, 1]. Ties, which mark a formula, break at random."""
    order = np.lexsort((draws.words(*values.shape), values), axis=0)
    return np.argsort(order, axis=0) / (len(values) - 1)


def target(signal: np.ndarray, task: str, dials: Dials, stream: int) -> np.ndarray:
    """Return the signal with its noise, cut into classes if the task has them."""
    rows = len(signal)
    noise = Draws(stream, "noise").normal(rows)
    if dials.tails:  # Student's t
        spread = Draws(stream, "tails").normal(rows, dials.tails)
        noise = noise / np.maximum(np.sqrt((spread * spread).mean(axis=1)), 1 / GRID)
    y = signal + on_grid(dials.noise * noise)
    if task != "classification":
        return y
    classes = dials.classes or 2 + Draws(stream, "classes").below(2)
    bands = _bands(np.argsort(np.argsort(y, kind="stable")), classes, dials.rare)
    return bands if dials.ordered else _labels(classes, Draws(stream, "labels"))[bands]


def _bands(ranks: np.ndarray, classes: int, rare: float | None) -> np.ndarray:
    """Cut ranks into equal bands, or into rare ones at the ends and a common one between."""
    if rare is None:
        return ranks * classes // len(ranks)
    sizes = np.full(classes, round(rare * len(ranks)))
    sizes[(classes - 1) // 2] += len(ranks) - sizes.sum()
    return np.repeat(np.arange(classes), sizes)[ranks]


def _labels(classes: int, draws: Draws) -> np.ndarray:
    """Number the bands by whichever of some shuffles follows their order least."""
    centred = 2 * np.arange(classes) - (classes - 1)
    shuffles = [draws.order(classes) for _ in range(SHUFFLES)]
    return min(shuffles, key=lambda labels: abs(labels @ centred))
