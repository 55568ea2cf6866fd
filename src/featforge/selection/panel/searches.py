"""Steps through the subsets of a pool of columns, by any loss. Ties go to the pool's first."""

from collections.abc import Callable, Iterable, Sequence

Subset = frozenset[int]
Loss = Callable[[Subset], float]

_ROUNDS = 3
_TIE = 1e-7  # as a share of the loss, so that rounding doesn't choose between two copies


def grown(loss: Loss, subset: Subset, pool: Sequence[int]) -> Subset:
    """Add the best column."""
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


def _best(loss: Loss, subsets: Iterable[Subset]) -> Subset:
    losses = {subset: loss(subset) for subset in subsets}
    least = min(losses.values())
    return next(subset for subset, own in losses.items() if own <= least + _TIE * abs(least))
