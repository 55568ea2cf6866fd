"""The panel on one table: its searches' proposals at each size, and the judge's choice."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import log, sqrt

import numpy as np

from featforge.selection.panel import inputs, screens
from featforge.selection.panel.judge import Judge
from featforge.selection.panel.model import Imitation, average_model, common_terms
from featforge.selection.panel.searches import Subset, grown, shrunk, swapped
from featforge.selection.panel.terms import curves, normal_scores

MOST_COLUMNS = 1000  # that the models draw from
MOST_SEARCHED = 20  # columns in a subset, beside those that must be kept
_MOST_USED, _BEST_ALONE = 24, 4  # columns in the pool that the searches choose from
_MOST_ADDED = 200  # past the searched sizes; any more come in the order of their merit alone
_SPARE = 6  # columns beyond the size, that the backward search starts with
_MARGIN = 0.5  # standard errors, by which a later proposal must win: it was fitted to the judge
_LOOK_AHEAD = 3  # sizes, since three columns may matter only together
_NEGLIGIBLE = 0.005  # of the error of guessing


class Panel:
    """Finds the best subset of any size. Classes and groups are numbered from 0."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        task: str,
        random: np.random.Generator,
        *,
        keep: Subset = frozenset(),
        groups: np.ndarray | None = None,
        unordered: Sequence[int] = (),
    ) -> None:
        rows = inputs.sampled_rows(y, task, random)
        y, groups = y[rows], None if groups is None else groups[rows]
        self._keep, self._targets = keep, inputs.as_targets(y, task)
        blocks = np.array_split(np.arange(X.shape[1]), 1 + X.shape[1] // MOST_COLUMNS)
        self._scores = scores = np.vstack([normal_scores(X[np.ix_(rows, b)].T) for b in blocks])
        if unordered:
            folds = inputs.dealt(rows if groups is None else groups, random)
            means = [inputs.category_means(X[rows, c], self._targets, folds) for c in unordered]
            scores[list(unordered)] = normal_scores(np.array(means))

        varies = np.ptp(scores, axis=1) > 0
        merits = np.where(varies, screens.alone(scores, self._targets), -1)
        self._order = [c for c in np.argsort(-merits, kind="stable").tolist() if c not in keep]
        self._free = [column for column in self._order if varies[column]]
        shown = self._free[:MOST_COLUMNS] or self._order[:1]
        weights = inputs.row_weights(y, task)
        model = average_model(scores, sorted(keep), shown, self._targets, weights, random)

        use = np.zeros(len(scores))
        for term, share in model.shares.items():
            use[list(term.columns)] += share
        used = sorted(shown, key=lambda column: -use[column].round(4))
        self._pool = list(dict.fromkeys(used[:_MOST_USED] + shown[:_BEST_ALONE]))
        self._searched = len(keep) + min(MOST_SEARCHED, len(self._pool))
        self._imitation = cache(Imitation(scores, model, [*keep, *self._pool]).loss)
        self.judge = Judge(scores, y, task, groups, common_terms(model), model.ridge, random)
        self._errors = cache(self.judge.errors)
        self._best, self._forward = {len(keep): keep}, {len(keep): keep}

    def best(self, size: int) -> Subset:
        """Return the judge's choice among the proposals of one size, and mixes of them."""
        if size > self._searched:
            return frozenset(self._longer[:size])
        if size not in self._best:
            first, second = self._imitating(size), self._by_kernel(size)
            better = self._better(first, second)
            proposed = [column for column in self._pool if column in first | second]
            mixed = swapped(lambda subset: self._errors(subset).mean(), better, proposed, rounds=1)
            self._best[size] = self._better(better, mixed)
        return self._best[size]

    def own_size(self, most: int | None = None) -> tuple[int, int]:
        """Return the smallest size that no larger one clearly beats, and the largest tried."""
        # A search flatters larger subsets, and more so the more columns it had to choose from.
        clearly = sqrt(0.75 * log(max(2, len(self._free))))
        negligible = _NEGLIGIBLE * self.judge.loss(())
        chosen = size = first = max(1, len(self._keep))
        errors = {}
        for size in range(first, min(self._searched, most or self._searched) + 1):
            errors[size] = self._errors(self.best(size))
            least = min(errors.values(), key=np.sum)
            chosen = min(
                smaller
                for smaller, own in errors.items()
                if self.judge.margin(least, own) <= clearly or (own - least).mean() < negligible
            )
            if size >= chosen + _LOOK_AHEAD:
                break
        return chosen, size

    def _imitating(self, size: int) -> Subset:
        """Search backward, and then by swaps, for the columns that reproduce the average model."""
        start = self._keep.union(self._pool[: size + _SPARE])
        return swapped(
            self._imitation, shrunk(self._imitation, start, self._pool, size), self._pool
        )

    def _by_kernel(self, size: int) -> Subset:
        """Search forward by the kernel's error, which assumes no form of the signal."""
        if size not in self._forward:
            smaller = self._by_kernel(size - 1)
            self._forward[size] = grown(
                lambda subset: self.judge.kernel_errors(subset).mean(), smaller, self._pool
            )
        return self._forward[size]

    def _better(self, held: Subset, rival: Subset) -> Subset:
        wins = self.judge.margin(self._errors(rival), self._errors(held)) > _MARGIN
        return rival if wins else held

    @cached_property
    def _longer(self) -> list[int]:
        """All columns: the largest subset searched, then whichever says most of what is left."""
        subset = sorted(self.best(self._searched))
        rest = [column for column in self._free[:MOST_COLUMNS] if column not in subset]
        waves, left = curves(self._scores[rest]), self._targets.copy()
        design = curves(self._scores[subset]).reshape(-1, len(left))
        added: list[int] = []
        for _ in rest[:_MOST_ADDED]:
            gram = design @ design.T + len(left) / 100 * np.eye(len(design), dtype=np.float32)
            left -= design.T @ np.linalg.solve(gram, design @ left)
            merits = np.square(waves @ left).sum(axis=(1, 2))
            merits[added] = -1
            added.append(int(merits.argmax()))
            design = waves[added[-1]]
        return list(dict.fromkeys([*subset, *(rest[place] for place in added), *self._order]))
