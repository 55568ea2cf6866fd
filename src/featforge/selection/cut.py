"""From merits or a ranking to a selection, by the rules that all selectors share."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from featforge.selection.contract import Choice, Given

if TYPE_CHECKING:
    from featforge.selection.knn_search import KnnScorer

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


def depth(given: Given) -> int:
    """Return how many columns a ranker must order: `max_features` at most, unless k is more."""
    n_columns = given.X.shape[1]
    return min(n_columns, max(given.max_features or n_columns, given.k or 0))


def cut(given: Given, ranking: Sequence[int]) -> Choice:
    """Keep the top k of a ranking, or else the top n with the best inner score."""
    ranking = [int(column) for column in ranking[: depth(given)]]
    if given.k is not None:
        return Choice(ranking[: given.k], ranking)
    scores = enumerate(knn_scorer(given).along(ranking).tolist(), 1)
    path = {n: Step(tuple(sorted(ranking[:n])), score) for n, score in scores}
    return Choice(best_of(path).subset, ranking)


def by_merit(given: Given, merits: np.ndarray) -> Choice:
    """Rank from the highest merit down, and cut. NaN comes last, and ties keep their order."""
    return cut(given, np.argsort(-merits, kind="stable").tolist())


def kept_by_model(given: Given, kept: np.ndarray, merits: np.ndarray) -> Choice:
    """Return the columns that a sparse model uses, with their order. Told k, rank by merit."""
    if given.k is not None:
        return by_merit(given, merits)
    ranking = kept[np.argsort(-merits[kept], kind="stable")][: depth(given)]
    return Choice(kept.tolist(), ranking.tolist() or None)


def best_of(path: dict[int, Step]) -> Step:
    """Return the step with the best inner score, the smallest on ties."""
    # Means of the same fold scores in another order can differ in their last bit.
    top = max(step.score for step in path.values())
    return path[min(size for size in path if path[size].score >= top - 1e-12 * abs(top))]


def knn_scorer(given: Given) -> "KnnScorer":
    """Return the inner score of 3-NN: its accuracy, or its R2."""
    from featforge.selection.knn_search import KnnScorer

    return KnnScorer(given.X, given.y, given.folds, task=given.task)


def load_kernels() -> None:
    """Compile or load what `knn_scorer` runs."""
    rows = np.arange(3)
    for task in ("classification", "regression"):
        knn_scorer(Given(np.eye(3), rows, [(rows, rows)], task)).adding((0,), [1])


# --- Ties: the lowest index wins ---

# Merits this close differ by rounding alone, as a column's and its mirror image's do.
TIE = 1e-10


def first_best(merits: np.ndarray) -> int:
    """Return the position of the highest merit."""
    return int(np.argmax(merits >= merits.max() - TIE))


def highest_first(merits: np.ndarray, size: int | None = None) -> list[int]:
    """Return the positions of the `size` highest merits, or of all, from the highest down."""
    merits = merits.copy()
    order = []
    for _ in merits[:size]:
        order.append(first_best(merits))
        merits[order[-1]] = -np.inf
    return order


# --- Constant columns come last, whatever the selector ---
# They say nothing, yet many selectors would take them early: they are redundant with no column, and
# never lower an inner score. So a selector isn't shown them.


def constants_last(choose: Callable[[Given], Choice], given: Given) -> Choice:
    """Choose among the columns that vary. The others only make up k, or end a whole ranking."""
    varies = np.ptp(given.X, axis=0) > 0
    if varies.all() or not varies.any():
        return choose(given)
    shown, constant = np.flatnonzero(varies), np.flatnonzero(~varies).tolist()
    choice = choose(given.take(shown))
    columns = shown[list(choice.columns)].tolist() + constant[: max(0, (given.k or 0) - len(shown))]
    if choice.ranking is None:
        return choice._replace(columns=columns)
    ranking = shown[list(choice.ranking)].tolist()
    if len(ranking) == len(shown):
        ranking = (ranking + constant)[: depth(given)]
    return choice._replace(columns=columns, ranking=ranking)
