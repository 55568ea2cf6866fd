"""The panel on one table: the subset of each size that best reproduces the teacher."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice

import numpy as np

from featforge.selection.panel import screens
from featforge.selection.panel.inputs import sample, sampled_rows
from featforge.selection.panel.searches import Subset, greedy, grown, shrunk, swapped
from featforge.selection.panel.student import QuickStudent, Student
from featforge.selection.panel.teacher import teach
from featforge.selection.panel.terms import Term, curves

STUDENT_ROWS = 3000  # the teacher's fit has so little noise that more would add nothing
SEARCHED = 12  # columns in a subset, beside the kept ones; larger subsets grow greedily
_POOL, _CANDIDATES = 32, 1000  # columns that the searches, and the greedy order, choose among
_SPARE = 6  # columns beyond the size, that the backward search starts with
_COMMON = 0.1  # the share of the sparse models that must hold a joint term, for students to get it
_RIDGE, _SPARSE_RIDGE = 8.0, 2.0  # of the students
_GREEDY_RIDGE = 0.15  # of the number of rows
_PRICE = 12  # twice the nats by which each change to the greedy subset must lower its error


class Panel:
    """Finds the best subset of any size. `X` has NaN for gaps, and `unordered` categories."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        task: str,
        random: np.random.Generator,
        *,
        keep: Iterable[int] = (),
        groups: np.ndarray | None = None,
        unordered: np.ndarray | None = None,
    ) -> None:
        table, self.keep = sample(X, y, task, groups, unordered, random), frozenset(keep)
        first = Student(table.scores, [], _RIDGE, table.targets, table.groups, random)
        known = first.held_out(self.keep, table.targets)
        self.teacher = teacher = teach(table, sorted(self.keep), known, random)

        rows = sampled_rows(table.classes, len(known), STUDENT_ROWS, random)
        self._scores = np.ascontiguousarray(table.scores[:, rows])
        self.targets, self._fit = (_centred(each[rows]) for each in (table.targets, teacher.fit))
        shares = teacher.posterior.shares
        joint = [term for term in shares if len(term.columns) > 1 and shares[term] > _COMMON]
        # Where the sparse member leads, it knows best which few columns to take. It may not know
        # how many more would help.
        aim = self._fit if teacher.sparse_fit is None else _centred(teacher.sparse_fit[rows])
        ridge = _RIDGE if teacher.sparse_fit is None else _SPARSE_RIDGE
        groups = None if table.groups is None else table.groups[rows]
        self.student = Student(self._scores, joint, ridge, self._fit, groups, random)
        self._error = self._fit_error = cache(partial(self.student.error, targets=self._fit))
        if teacher.sparse_fit is not None:
            self._error = cache(partial(self.student.error, targets=aim))

        self._shortlist()
        searched = self.keep.union(self._pool)
        terms = [Term((column,)) for column in sorted(searched)]
        terms += [term for term in joint if searched.issuperset(term.columns)]
        self._quick_error = cache(QuickStudent(self._scores, terms, ridge, aim).error)
        self._searched = len(self.keep) + min(SEARCHED, len(self._pool))
        self._best = {len(self.keep): self.keep}
        self._added: list[int] = []
        self.sample, self.seed = table, int(random.integers(2**63))
        self._growth: Iterator[int] | None = None

    def best(self, size: int) -> Subset:
        """Return the subset of one size that best reproduces the teacher."""
        if size > self._searched:
            self._growth = self._growth or self._order_after(self.best(self._searched))
            self._added += islice(self._growth, max(0, size - self._searched - len(self._added)))
            return self.best(self._searched).union(self._added[: size - self._searched])
        if size not in self._best:
            # Going backward finds columns that matter only together. Going forward with the full
            # student finds what no term expresses.
            start = self.keep.union(self._pool[: size + _SPARE])
            backward = shrunk(self._quick_error, start, self._pool, size)
            backward = swapped(self._quick_error, backward, self._pool)
            forward = grown(self._error, self.best(size - 1), self._pool)
            proposed = [column for column in self._pool if column in backward | forward]
            better = min(backward, forward, key=self._error)
            searched = swapped(self._error, better, proposed, rounds=1)
            # A search flatters its result. Unless the sparse member leads, whose terms a greedy
            # order misses, it must pay for each column that it changes.
            plain = self.keep.union(self._greedy_start[: size - len(self.keep)])
            price = np.exp(_PRICE * len(searched - plain) / len(self._fit))
            leads = self.teacher.sparse_fit is not None
            pays = leads or price * self._error(searched) < self._error(plain)
            self._best[size] = searched if pays else plain
        return self._best[size]

    def error(self, size: int) -> float:
        """Return how far the student falls short of the teacher, from the best subset of a size."""
        return self._fit_error(self.best(size))

    def ranking(self, size: int) -> list[int]:
        """Return all columns, the most needed first. Those of `best(size)` come before the rest."""
        subset = self.best(min(size, self._searched))
        order: list[int] = []
        for smaller in range(len(subset) - 1, len(self.keep) - 1, -1):
            rest = shrunk(self._quick_error, subset, self._pool, smaller)
            subset, order = rest, [*(subset - rest), *order]
        order = [*sorted(self.keep), *order]
        # Far past the size, a column's merit alone is as good a guess, and much quicker.
        reach = min(len(self._scores), size + max(50, size // 2))
        if size >= self._searched:
            self.best(reach)
            order += self._added[: reach - len(order)]
        else:
            order += islice(self._order_after(frozenset(order)), reach - len(order))
        return list(dict.fromkeys(order + self._by_merit))

    def _shortlist(self) -> None:
        """Order the columns by their merit alone, and pool those that any member leans on."""
        varies = np.ptp(self._scores, axis=1) > 0
        merits = np.where(varies, screens.alone(self._scores, self._fit), -1)
        use = np.zeros(len(merits))
        for term, share in self.teacher.posterior.shares.items():
            use[list(term.columns)] += share
        order = [c for c in np.argsort(-merits, kind="stable").tolist() if c not in self.keep]
        free = [column for column in order if varies[column]]
        self._by_merit, self.useful = order, len(self.keep) + len(free)  # columns that may help

        def users(values: np.ndarray) -> list[int]:
            return sorted((c for c in free if values[c] > 0), key=lambda column: -values[column])

        self._by_trees, by_terms = users(self.teacher.split_gains), users(use.round(4))[:24]
        self._candidates = list(dict.fromkeys(by_terms + self._by_trees + free))[:_CANDIDATES]
        blocks = curves(self._scores[self._candidates])
        self._greedy = partial(greedy, self._scores, self._fit, self._candidates, blocks)
        by_curves = islice(self._greedy(self.keep, 1), 16)
        # Each list takes turns at its own pace.
        paced = [(self._by_trees, 1), (by_curves, 1), (free[:8], 0.7)]
        paced.append((by_terms, 1.5 if self.teacher.sparse_fit is None else 5))
        turns = [(place / pace, c) for own, pace in paced for place, c in enumerate(own)]
        pooled = [column for _, column in sorted(turns, key=lambda turn: turn[0])]
        self._greedy_start = list(
            islice(self._order_after(self.keep), min(SEARCHED, len(free) or 1))
        )
        self._pool = list(dict.fromkeys(pooled + free))[:_POOL] or order[:1]
        self._pool += [column for column in self._greedy_start if column not in self._pool]

    def _order_after(self, subset: Subset) -> Iterator[int]:
        """Yield all the other columns."""
        gains, hints = self.teacher.split_gains[self._by_trees], []
        if self.teacher.uses_trees and len(gains):
            # Trees split on noise too, but gain little from it.
            hints = self._by_trees[: np.count_nonzero(gains > gains.mean() / 2)]
        yield from self._greedy(sorted(subset), _GREEDY_RIDGE * len(self._fit), hints)
        done = subset.union(self._candidates)
        yield from (column for column in self._by_merit if column not in done)


def _centred(targets: np.ndarray) -> np.ndarray:
    return (targets - targets.mean(axis=0)).astype(np.float32)
