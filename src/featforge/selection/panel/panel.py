"""The panel on one table: its searches' proposals at each size, and the judge's choice."""

from functools import cache, cached_property
from math import log, sqrt

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.panel import screens
from featforge.selection.panel.judge import FEWEST_IN_CLASS, Judge
from featforge.selection.panel.model import Imitation, average_model, common_terms
from featforge.selection.panel.searches import Subset, grown, shrunk, swapped
from featforge.selection.panel.terms import Term, curves, normal_scores

MOST_ROWS, MOST_COLUMNS = 5000, 1000
MOST_SEARCHED = 20  # columns in a subset, beside those that must be kept
POOL = 24  # columns that the searches choose among
_MOST_ADDED = 200  # one at a time; any more come in the order of their merit alone
_SPARE = 6  # columns beyond the size, that the backward search starts with
_LOOK_AHEAD = 3  # sizes, since three columns may matter only together
_MARGIN = 1.0  # standard errors, by which a later proposal must beat the first


def panel(given: Given, seed: int) -> Choice:
    """Choose as the built-in selector."""
    found = Panel(given.X, given.y, given.task, np.random.default_rng(seed))
    size = given.k or found.own_size(given.max_features)[0]
    return Choice(sorted(found.best(min(size, given.X.shape[1]))))


class Panel:
    """Finds the best subset of any size. Classes and groups are numbered from 0."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        task: str,
        random: np.random.Generator,
        keep: Subset = frozenset(),
        groups: np.ndarray | None = None,
    ) -> None:
        rows = sampled_rows(y if task == "classification" else np.zeros(len(y), int), random)
        y, groups = y[rows], None if groups is None else groups[rows]
        blocks = np.array_split(np.arange(X.shape[1]), 1 + X.shape[1] // MOST_COLUMNS)
        self._scores = scores = np.vstack([normal_scores(X[np.ix_(rows, b)].T) for b in blocks])
        self._keep, self._targets = keep, _targets(y, task)

        varies = np.ptp(scores, axis=1) > 0
        merits = np.where(varies, screens.alone(scores, self._targets).round(2), -1)
        self._order = [c for c in np.argsort(-merits, kind="stable").tolist() if c not in keep]
        self._free = [column for column in self._order if varies[column]]
        shown = sorted(keep) + (self._free[:MOST_COLUMNS] or self._order[:1])
        model = average_model(scores[shown], self._targets, range(len(keep)), random)
        shares = {
            Term(tuple(shown[c] for c in t.columns), t.sign): s for t, s in model.shares.items()
        }
        model = model._replace(shares=shares)

        use = np.zeros(len(scores))
        for term, share in shares.items():
            use[list(term.columns)] += share
        self._pool = sorted(self._free, key=lambda column: -use[column].round(4))[:POOL]
        self.judge = judge = Judge(
            scores, y, task, groups, common_terms(model), model.ridge, random
        )
        self._imitation = cache(Imitation(scores, model, [*keep, *self._pool] or shown).loss)
        self._kernel_loss = cache(lambda subset: float(judge.kernel_errors(subset).mean()))
        self._best = {len(keep): keep}
        self._searched = len(keep) + min(MOST_SEARCHED, len(self._pool))

    def best(self, size: int) -> Subset:
        """Return the judge's choice among the proposals of one size."""
        if size > self._searched:
            return frozenset(self._longer[:size])
        if size not in self._best:
            self._best[size] = self._decide(self.proposals(size))
        return self._best[size]

    def proposals(self, size: int) -> list[Subset]:
        """Return the subset that best imitates the average model, and the kernel's best."""
        pool, start, forward = self._pool, self._keep.union(self._pool[: size + _SPARE]), self._keep
        imitating = swapped(self._imitation, shrunk(self._imitation, start, pool, size), pool)
        while len(forward) < size:
            forward = grown(self._kernel_loss, forward, pool)
        return [imitating, swapped(self._kernel_loss, forward, pool, 1)]

    def _decide(self, proposals: list[Subset]) -> Subset:
        first, other = proposals
        return (
            other if self.judge.margin(*map(self.judge.errors, (other, first))) > _MARGIN else first
        )

    def own_size(self, most: int | None = None) -> tuple[int, int]:
        """Return the smallest size that no larger one clearly beats, and the largest tried."""
        # A search flatters larger subsets, and more so the more columns it had to choose from.
        clearly = sqrt(0.75 * log(max(2, len(self._free))))
        chosen = first = max(1, len(self._keep))
        errors = {}
        for size in range(first, min(self._searched, most or self._searched) + 1):
            errors[size] = self.judge.errors(self.best(size))
            least = min(errors.values(), key=np.sum)
            chosen = next(
                s for s, own in errors.items() if self.judge.margin(least, own) <= clearly
            )
            if size >= chosen + _LOOK_AHEAD:
                break
        return chosen, max(errors, default=chosen)

    @cached_property
    def _longer(self) -> list[int]:
        """All columns: the largest subset searched, then whichever says most of what is left."""
        subset = self.best(self._searched)
        rest = [column for column in self._free[:MOST_COLUMNS] if column not in subset]
        waves, left = curves(self._scores[rest]), self._targets.copy()
        added: list[int] = []
        design = curves(self._scores[sorted(subset)]).reshape(-1, len(left))
        for _ in rest[:_MOST_ADDED]:
            gram = design @ design.T + len(left) / 100 * np.eye(len(design), dtype=np.float32)
            left -= design.T @ np.linalg.solve(gram, design @ left)
            merits = np.square(waves @ left).sum(axis=(1, 2))
            merits[added] = -1
            added.append(int(merits.argmax()))
            design = waves[added[-1]]
        order = dict.fromkeys([*sorted(subset), *(rest[place] for place in added), *self._order])
        return list(order)


def sampled_rows(classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return `MOST_ROWS` rows at most, taken from each class in turn so that rare ones stay."""
    shuffled = random.permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:MOST_ROWS]])


def _targets(y: np.ndarray, task: str) -> np.ndarray:
    """Return normal scores, or uncorrelated contrasts of the classes, as columns."""
    if task != "classification":
        return normal_scores(y)[:, None]
    counts = np.bincount(y)
    marks = (np.eye(len(counts))[y] - counts / len(y)) / np.sqrt(
        np.maximum(counts, FEWEST_IN_CLASS)
    )
    basis = np.linalg.qr(np.sqrt(np.maximum(counts, FEWEST_IN_CLASS))[:, None], "complete")[0][
        :, 1:
    ]
    return (marks @ basis * np.sqrt(len(y))).astype(np.float32)
