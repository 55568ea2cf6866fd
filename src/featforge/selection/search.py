"""Sequential searches, and the cut of a ranking, over any way of scoring subsets."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from featforge._errors import InputError

Subset = tuple[int, ...]  # column indices, ascending


class Scorer(Protocol):
    """Gives the inner scores of the subsets one step from a subset."""

    def adding(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` added in turn."""

    def removing(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` removed in turn."""


class Step(NamedTuple):
    """A subset and its inner score."""

    subset: Subset
    score: float


def sequential_path(
    scorer: Scorer, n_columns: int, *, forward: bool, floating: bool, stop: int | None = None
) -> dict[int, Step]:
    """Walk from no columns to all, or back, and return the best subset met at each size.

    It ends early once it has `stop` columns and no step back helps.

    References
    ----------
    Pudil, Novovicova and Kittler (1994). Floating search methods in feature selection. Pattern
    Recognition Letters 15(11).
    """
    everything = tuple(range(n_columns))
    path: dict[int, Step] = {}
    start: Subset = () if forward else everything
    if not forward:
        path[n_columns] = Step(start, float(scorer.adding(start[:-1], start[-1:])[0]))

    def best_step(subset: Subset, add: bool, spared: int = -1) -> tuple[Step, int]:
        held = set(subset)
        # The first of tied candidates wins: add the lowest index, remove the highest.
        pool = [c for c in everything if c not in held] if add else subset[::-1]
        columns = [c for c in pool if c != spared]
        scores = scorer.adding(subset, columns) if add else scorer.removing(subset, columns)
        best = int(np.argmax(scores))
        return Step(tuple(sorted(held ^ {columns[best]})), float(scores[best])), columns[best]

    def beats_record(step: Step) -> bool:
        return len(step.subset) not in path or step.score > path[len(step.subset)].score

    subset = start
    last = min(stop, n_columns) if stop else n_columns if forward else 1
    while len(subset) != last:
        step, moved = best_step(subset, add=forward)
        if beats_record(step):
            path[len(step.subset)] = step
        # Within two columns of the start, a step back can't find anything new.
        while floating and abs(len(step.subset) - len(start)) > 2:
            back, _ = best_step(step.subset, add=not forward, spared=moved)
            if back.score <= step.score or not beats_record(back):
                break
            step = path[len(back.subset)] = back
        subset = step.subset
    return dict(sorted(path.items()))


def search(
    scorer: Scorer,
    n_columns: int,
    *,
    forward: bool,
    floating: bool,
    k: int | None = None,
    max_features: int | None = None,
) -> tuple[Step, dict[int, Step]]:
    """Return the subset of size `k`, or else the best of any size, and the path that was walked."""
    if k and not floating:  # a floating search may come back to this size with a better subset
        stop: int | None = k
    else:
        stop = max(max_features, k or 0) if forward and max_features else None
    path = sequential_path(scorer, n_columns, forward=forward, floating=floating, stop=stop)
    chosen = path[min(k, n_columns)] if k else best_of(path)
    if chosen.score == -np.inf:
        raise InputError(
            "no subset has a score: the scoring is undefined on every fold, "
            "as ROC AUC is on one class and R2 on one row"
        )
    return chosen, path


def ranking_path(scorer: Scorer, ranking: Sequence[int]) -> dict[int, Step]:
    """Return the top n columns of a ranking with their inner score, for every n."""
    path = {}
    subset: Subset = ()
    for column in ranking:
        score = float(scorer.adding(subset, [column])[0])
        subset = tuple(sorted((*subset, column)))
        path[len(subset)] = Step(subset, score)
    return path


def best_of(path: dict[int, Step]) -> Step:
    """Return the step with the best inner score, the smallest on ties."""
    # Means of the same fold scores in another order can differ in their last bit.
    top = max(step.score for step in path.values())
    return path[min(size for size in path if path[size].score >= top - 1e-12 * abs(top))]
