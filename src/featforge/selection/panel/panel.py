"""The panel on one table: the subsets that best reproduce the teacher, and the size to keep."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from math import ceil

import numpy as np

from featforge.selection.panel import screens
from featforge.selection.panel.inputs import sample, sampled_rows
from featforge.selection.panel.searches import Subset, greedy, grown, shrunk, swapped
from featforge.selection.panel.student import QuickStudent, Student
from featforge.selection.panel.teacher import few, rest_is_noise, teach, tree_errors
from featforge.selection.panel.terms import Term

TOLERANCE = 0.003
STUDENT_ROWS = 3000  # the teacher's fit has so little noise that more would add nothing
SEARCHED = 12  # columns in a subset, beside the kept ones; larger subsets grow greedily
_POOL, _CANDIDATES = 32, 1000  # columns that the searches, and the greedy order, choose among
_SPARE = 6  # columns beyond the size, that the backward search starts with
_COMMON = 0.1  # the share of the sparse models that must hold a joint term, for students to get it
_RIDGE, _SPARSE_RIDGE = 8.0, 2.0  # of the students
_GREEDY_RIDGE = 0.15  # of the number of rows
_HINTING = 0.05  # the trees' least weight in the teacher, for their order to be followed
_SPARSE_DEGREES = 20  # about how many weights a sparse model has, each fitted with some noise
_PRICE = 12  # twice the nats by which each change to the greedy subset must lower its error
_CLEAR = 2.2  # standard errors
_STEP = 1.3  # between the sizes that are tried past the searched ones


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
        table, self._keep = sample(X, y, task, groups, unordered, random), frozenset(keep)
        first = Student(table.scores, [], _RIDGE, table.targets, table.groups, random)
        known = first.held_out(self._keep, table.targets)
        self.teacher = teacher = teach(table, sorted(self._keep), known, random)

        rows = sampled_rows(table.classes, len(known), STUDENT_ROWS, random)
        self._scores, self._rows = np.ascontiguousarray(table.scores[:, rows]), len(known)
        self.targets, self._fit = (_centred(each[rows]) for each in (table.targets, teacher.fit))
        shares = teacher.posterior.shares
        joint = [term for term in shares if len(term.columns) > 1 and shares[term] > _COMMON]
        # Where the sparse member leads, it knows best which few columns to take. It may not know
        # how many more would help.
        aim = self._fit if teacher.sparse_fit is None else _centred(teacher.sparse_fit[rows])
        ridge = _RIDGE if teacher.sparse_fit is None else _SPARSE_RIDGE
        groups = None if table.groups is None else table.groups[rows]
        self.student = Student(self._scores, joint, ridge, self._fit, groups, random)
        self._error = cache(lambda subset: self.student.error(subset, aim))

        self._shortlist()
        searched = self._keep.union(self._pool)
        terms = [Term((column,)) for column in sorted(searched)]
        terms += [term for term in joint if searched.issuperset(term.columns)]
        self._quick_error = cache(QuickStudent(self._scores, terms, ridge, aim).error)
        self._searched = len(self._keep) + min(SEARCHED, len(self._pool))
        self._best = {len(self._keep): self._keep}
        self._added: list[int] = []
        self._table, self._seed = table, int(random.integers(2**63))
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
            start = self._keep.union(self._pool[: size + _SPARE])
            backward = shrunk(self._quick_error, start, self._pool, size)
            backward = swapped(self._quick_error, backward, self._pool)
            forward = grown(self._error, self.best(size - 1), self._pool)
            proposed = [column for column in self._pool if column in backward | forward]
            better = min(backward, forward, key=self._error)
            searched = swapped(self._error, better, proposed, rounds=1)
            # A search flatters its result. Unless the sparse member leads, whose terms a greedy
            # order misses, it must pay for each column that it changes.
            plain = self._keep.union(self._greedy_start[: size - len(self._keep)])
            price = np.exp(_PRICE * len(searched - plain) / len(self._fit))
            pays = price * self._error(searched) < self._error(plain)
            self._best[size] = searched if pays or self.teacher.sparse_fit is not None else plain
        return self._best[size]

    def own_size(self, tolerance: float = TOLERANCE, most: int | None = None) -> tuple[int, int]:
        """Return the least size within `tolerance` of the best, and the largest that was tried."""
        size = max(1, len(self._keep))
        most = max(size, min(len(self._keep) + len(self._free), most or len(self._scores)))
        if not self.teacher.found:
            return size, size
        allowed = tolerance * (1 - self.teacher.error)
        if self.teacher.is_sparse:
            # Spare columns would reproduce nothing but the noise in the teacher's own weights.
            allowed += _SPARSE_DEGREES * self.teacher.error / self._rows
        errors: dict[int, float] = {}

        def least_good() -> int:
            return min(each for each in errors if errors[each] <= min(errors.values()) + allowed)

        # Three columns may matter only together, and weak ones only by the dozen.
        while True:
            errors[size] = self.student.error(self.best(size), self._fit)
            if size >= min(most, 2 * least_good() + 2):
                break
            size = min(most, size + 1 if size < self._searched else ceil(size * _STEP))
        while True:
            good = least_good()
            poor = max((each for each in errors if each < good), default=good)
            if good - poor <= 1 + good // 20:
                break
            middle = (good + poor) // 2
            errors[middle] = self.student.error(self.best(middle), self._fit)
        if self._rows <= STUDENT_ROWS:
            good = self._without_noise(good)
        elif self.teacher.tree_weight > _HINTING:
            good = self._enough_for_trees(good, most, allowed)
        return good, max(good, size)

    def _without_noise(self, size: int) -> int:
        """Lower a size to a few columns, if all others look like noise and add nothing clear.

        A dense teacher fits some noise, and columns that reproduce only that would be kept.
        """

        def errors(size: int) -> np.ndarray:
            left = self.targets - self.student.held_out(self.best(size), self.targets)
            return np.square(left).sum(axis=1)

        least, sizes = errors(size), range(max(1, len(self._keep)), size)
        for smaller in reversed(sizes[: few(self._table)]):
            losses = errors(smaller) - least
            if losses.mean() > _CLEAR * losses.std() / np.sqrt(len(losses)):
                break
            if not rest_is_noise(self._table, sorted(self.best(smaller)), self._seed):
                break
            size = smaller
        return size

    def _enough_for_trees(self, size: int, most: int, allowed: float) -> int:
        """Raise a size until trees lose no more than is allowed, give or take a standard error.

        On a long table they use more interactions than the student can see, and there are enough
        rows to measure their loss.
        """
        least = tree_errors(self._table, sorted(self.best(min(most, 2 * size + 5))), self._seed)
        while size < most:
            losses = tree_errors(self._table, sorted(self.best(size)), self._seed) - least
            if losses.mean() <= allowed + losses.std() / np.sqrt(len(losses)):
                break
            size = min(most, ceil(size * _STEP))
        return size

    def ranking(self, size: int) -> list[int]:
        """Return all columns, the most needed first. Those of `best(size)` come before the rest."""
        subset, order = self.best(min(size, self._searched)), []
        for smaller in range(len(subset) - 1, len(self._keep) - 1, -1):
            rest = shrunk(self._quick_error, subset, self._pool, smaller)
            subset, order = rest, [*(subset - rest), *order]
        order = [*sorted(self._keep), *order]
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
        order = [c for c in np.argsort(-merits, kind="stable").tolist() if c not in self._keep]
        free = [column for column in order if varies[column]]
        self._by_merit, self._free = order, free

        def users(values: np.ndarray) -> list[int]:
            return sorted((c for c in free if values[c] > 0), key=lambda column: -values[column])

        self._by_trees, by_terms = users(self.teacher.split_gains), users(use.round(4))[:24]
        self._candidates = list(dict.fromkeys(by_terms + self._by_trees + free))[:_CANDIDATES]
        by_curves = islice(greedy(self._scores, self._fit, self._keep, self._candidates, 1), 16)
        # Each list takes turns at its own pace.
        paced = [(self._by_trees, 1), (by_curves, 1), (free[:8], 0.7)]
        paced.append((by_terms, 1.5 if self.teacher.sparse_fit is None else 5))
        turns = [(place / pace, c) for own, pace in paced for place, c in enumerate(own)]
        pooled = [column for _, column in sorted(turns, key=lambda turn: turn[0])]
        self._greedy_start = list(
            islice(self._order_after(self._keep), min(SEARCHED, len(free) or 1))
        )
        self._pool = list(dict.fromkeys(pooled + free))[:_POOL] or order[:1]
        self._pool += [column for column in self._greedy_start if column not in self._pool]

    def _order_after(self, subset: Subset) -> Iterator[int]:
        """Yield all the other columns."""
        gains, hints = self.teacher.split_gains[self._by_trees], []
        if self.teacher.tree_weight > _HINTING and len(gains):
            # Trees split on noise too, but gain little from it.
            hints = self._by_trees[: np.count_nonzero(gains > gains.mean() / 2)]
        ridge = _GREEDY_RIDGE * len(self._fit)
        yield from greedy(self._scores, self._fit, sorted(subset), self._candidates, ridge, hints)
        done = subset.union(self._candidates)
        yield from (column for column in self._by_merit if column not in done)


def _centred(targets: np.ndarray) -> np.ndarray:
    return (targets - targets.mean(axis=0)).astype(np.float32)
