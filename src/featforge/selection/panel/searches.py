"""Searches for a subset: careful steps through a small pool, and a greedy order of many columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from featforge.selection.panel.terms import curves

Subset = frozenset[int]
Loss = Callable[[Subset], float]

_ROUNDS = 3
_TIE = 1e-7  # as a share of the loss, so that rounding doesn't choose between two copies


def grown(loss: Loss, subset: Subset, pool: Sequence[int]) -> Subset:
    """Add the best column. Here and below, ties go to the pool's first."""
    return _best(loss, (subset | {column} for column in pool if column not in subset))


def shrunk(loss: Loss, subset: Subset, pool: Sequence[int], size: int) -> Subset:
    """Remove the pool's least useful column until `size` are left."""
    while len(subset) > size:
        subset = _best(loss, (subset - {column} for column in pool[::-1] if column in subset))
    return subset


def swapped(loss: Loss, subset: Subset, pool: Sequence[int], rounds: int = _ROUNDS) -> Subset:
    """Replace each of the pool's columns in turn by the best other, until none changes."""
    for _ in range(rounds):
        before = subset
        for column in pool[::-1]:
            if column in before:
                subset = grown(loss, subset - {column}, pool)
        if subset == before:
            break
    return subset


def greedy(
    scores: np.ndarray,
    targets: np.ndarray,
    candidates: Sequence[int],
    blocks: np.ndarray,
    start: Iterable[int],
    ridge: float,
    hints: Iterable[int] = (),
) -> Iterator[int]:
    """Yield the candidates, each time the one whose curve says most of what is left of `targets`.

    What is left is by ridge regression on the curves so far, those of `start` included. A large
    ridge leaves some of each, so that a second noisy measure of one thing is welcome. Every third
    column is the next of the `hints`, which may matter in ways that no curve shows. `blocks` has
    the candidates' curves.
    """
    left = targets.copy()
    basis = np.empty((0, len(left)), dtype=np.float32)  # the hat matrix is basis.T @ basis
    taken = list(start)
    free = ~np.isin(candidates, taken)
    hinted = (candidates.index(c) for c in hints if c in candidates and c not in taken)
    new = list(curves(scores[taken]))
    for turn in range(free.sum()):
        while new:
            block = new.pop()
            spanned = block @ basis.T
            own = block @ block.T - spanned @ spanned.T + ridge * np.eye(len(block))
            rows = np.linalg.inv(np.linalg.cholesky(own)).astype(np.float32) @ (
                block - spanned @ basis
            )
            basis = np.vstack([basis, rows])
            left -= rows.T @ (rows @ targets)
        place = next(hinted, None) if turn % 3 == 2 else None
        if place is None:
            shared = blocks.reshape(-1, len(left)) @ left
            merits = np.square(shared).reshape(len(blocks), -1).sum(axis=1)
            place = int(np.where(free, merits, -1).argmax())
        free[place] = False
        taken.append(candidates[place])
        new.append(blocks[place])
        yield candidates[place]


def _best(loss: Loss, subsets: Iterable[Subset]) -> Subset:
    losses = {subset: loss(subset) for subset in subsets}
    least = min(losses.values())
    return next(subset for subset, own in losses.items() if own <= least + _TIE * abs(least))
