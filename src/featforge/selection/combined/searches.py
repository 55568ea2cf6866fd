"""The second paper's four generation procedures. Each maximises a score over subsets."""

from bisect import insort
from collections.abc import Callable
from functools import partial

Subset = frozenset[int]
Score = Callable[[Subset], float]

PATIENCE = 5  # expansions without improvement that end a best-first search
OPEN_SUBSETS = 5
LEAST_GAIN = 1e-5


def greedy_forward(score: Score, n_columns: int) -> Subset:
    """Add the best column, the first of tied ones, for as long as the score rises."""
    subset = Subset()
    while len(subset) < n_columns:
        larger = (subset | {column} for column in range(n_columns) if column not in subset)
        best = max(larger, key=score)
        if score(best) <= score(subset):
            break
        subset = best
    return subset


def greedy_backward(score: Score, n_columns: int) -> Subset:
    """Remove the worst column, the last of tied ones, for as long as the score doesn't fall."""
    subset = Subset(range(n_columns))
    while subset:
        best = max((subset - {column} for column in sorted(subset, reverse=True)), key=score)
        if score(best) < score(subset):
            break
        subset = best
    return subset


def best_first(score: Score, n_columns: int, *, bidirectional: bool = False) -> Subset:
    """Expand the best open subset, starting from none, until that stops bringing improvements."""
    best = Subset()
    open_subsets = [best]
    stale = 0
    while open_subsets and stale < PATIENCE:
        parent = open_subsets.pop(0)
        children = [parent | {column} for column in range(n_columns) if column not in parent]
        if bidirectional:
            children += [parent - {column} for column in sorted(parent)]
        stale += 1
        for child in children:
            insort(open_subsets, child, key=lambda subset: -score(subset))
            del open_subsets[OPEN_SUBSETS:]
            gain = score(child) - score(best)
            if len(child) > len(parent):
                improves = gain > LEAST_GAIN
            else:
                improves = gain > 0 or (gain == 0 and len(child) < len(best))
            if improves:
                best, stale = child, 0
    return best


SEARCHES: dict[str, Callable[[Score, int], Subset]] = {
    "bfs": best_first,
    "gsb": greedy_backward,
    "gsf": greedy_forward,
    "bfs_bid": partial(best_first, bidirectional=True),
}
