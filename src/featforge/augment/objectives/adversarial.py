"""The adversarial objective: columns that top an information-gain ranking and classify badly.

Five decoys from different groups would complement one another. So the group with the best source
leads: its decoys take the top of the ranking, and nearest neighbours must do badly on them. The
other groups' decoys rank about as high as their own sources, and stay out of the leader's way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge.augment.objectives import SearchSetup
from featforge.augment.objectives.disguise import (
    MAX_CANDIDATES,
    SAMPLED,
    Candidates,
    Terms,
    group_r2,
    nearest,
    new_candidates,
    new_terms,
    plain_group_r2,
    plain_nearest,
    prepare_sources,
    ranked,
    sample_candidates,
    siblings,
    spearman,
)
from featforge.gp.contest import LOST, Contest, floor_of, record
from featforge.gp.outputs import Outputs, count_invalid, fetch, mix, n_slots, recall, remember
from featforge.gp.population import Population
from featforge.gp.trees import LEVELS
from featforge.information.discrete import mdl_information_gain
from featforge.information.ranks import centred_ranks, correlations

# --- The definition ---

# How many of the ranking's columns the selector is expected to keep.
TOP = 5
# The leader's decoys aim at this multiple of the bar, and a follower's at this of its best source.
LEADER, FOLLOWER = 1.01, 0.8
LOWEST_BAR = 0.01
# These are stricter than the audit's 0.8 and 0.7, which must hold on unseen rows too.
CORRELATION = 0.75
GROUP_R2 = 0.78
# Missing either by 0.01 in one column costs as much as this many points of accuracy.
DISGUISE_WEIGHT = 2.0
# Gains are compared at this many steps to the bit, so that equal ones are equal on both engines.
GAIN_STEPS = 2.0**24


class Aim(NamedTuple):
    """What a group's columns must gain, in bits."""

    least: float  # for its top ones
    bar: float  # which only the leader's may pass
    leads: bool


def gain(column: np.ndarray, labels: np.ndarray) -> float:
    """Return the information gain in bits, as the ranking has it, on the rows with a value."""
    known = ~np.isnan(column)
    if not known.any():
        return 0.0
    bits = mdl_information_gain(column[known, None], labels[known])[0]
    return float(np.floor(bits * GAIN_STEPS + 0.5) / GAIN_STEPS)


def set_aims(groups: Sequence[np.ndarray], others: np.ndarray, labels: np.ndarray) -> list[Aim]:
    """Return each group's aim, from its sources and the table's other numeric columns."""
    gains = [[gain(x, labels) for x in columns.T] for columns in (*groups, others)]
    best = [max(own) for own in gains[:-1]]
    leader = int(np.argmax(best))
    gains[leader].remove(best[leader])
    # The best source may keep its place. Decoys must outrank every other column of the table.
    bar = max([LOWEST_BAR, *(value for own in gains for value in own)])
    return [
        Aim(LEADER * bar, bar, True) if index == leader else Aim(FOLLOWER * own, bar, False)
        for index, own in enumerate(best)
    ]


class PlainAdversarial:
    """1 / (1 + loss). The loss is the weighted shortfalls, and for the leader the accuracy too."""

    def __init__(self, setup: SearchSetup) -> None:
        self.X, self.labels, self.aim = setup.X, setup.labels, setup.aim
        self.sources = prepare_sources(self.X, setup.seed)
        self.candidates = sample_candidates(len(self.X), setup.seed)
        self.source_gains = [gain(x, self.labels) for x in self.X.T]

    def accuracy(self, columns: np.ndarray) -> float:
        """Return the share of rows whose nearest other row has their class."""
        points, labels = (
            np.floor(columns[self.candidates] * LEVELS + 0.5),
            self.labels[self.candidates],
        )
        return float(np.mean(labels[plain_nearest(points, len(points))] == labels))

    def valid(self, Y: np.ndarray) -> float:
        ranks = centred_ranks(Y)
        gaps = [
            correlations(ranks, self.sources.ranks.T).max(axis=1) - CORRELATION,
            np.tril(correlations(ranks, ranks), -1).max(axis=1) - CORRELATION,
            [GROUP_R2 - plain_group_r2(self.sources, y) for y in ranks.T],
        ]
        gains = np.array([gain(y, self.labels) for y in Y.T] + self.source_gains)
        top = np.argsort(-gains, kind="stable")[:TOP]
        loss = DISGUISE_WEIGHT * np.maximum(gaps, 0).sum()
        loss += np.maximum(self.aim.least - gains[top], 0).sum() / self.aim.bar
        if self.aim.leads:
            loss += self.accuracy(np.hstack([Y, self.X])[:, top])
        else:
            loss += np.maximum(gains[: Y.shape[1]] - self.aim.bar, 0).sum() / self.aim.bar
        return float(1 / (1 + loss))

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)


# --- Information gain after MDL discretisation, for the compiled engine ---


class Classes(NamedTuple):
    labels: np.ndarray
    n_log_n: np.ndarray  # by count
    patterns: np.ndarray  # by the number of classes k, log2(3^k - 2)
    in_order: np.ndarray  # scratch: the labels from the column's lowest value up
    starts_value: np.ndarray  # scratch: whether each of those places has a new value
    counts: np.ndarray  # scratch: per class, in an interval and below a cut
    pending: np.ndarray  # scratch: intervals


def new_classes(labels: np.ndarray) -> Classes:
    """Prepare for labels that number the classes from 0."""
    n, k = np.arange(len(labels) + 1), np.maximum(np.arange(labels.max() + 2), 1)
    return Classes(
        labels.astype(np.uint32),
        n * np.log2(np.maximum(n, 1)),
        k * np.log2(3) + np.log2(1 - 2 * (1 / 3) ** k),
        np.empty(len(labels), np.uint32),
        np.empty(len(labels), np.bool_),
        np.empty((2, labels.max() + 1), np.uint32),
        np.empty((len(labels) + 1, 2), np.int64),
    )


@lean_kernel
def _tally(classes: Classes, start: int, stop: int) -> tuple[float, int]:
    """Count an interval's classes. Return its entropy times its length, and how many it has."""
    counts = classes.counts[0]
    for label in range(len(counts)):
        counts[label] = 0
    for label in classes.in_order[start:stop]:
        counts[label] += 1
    total, present = classes.n_log_n[stop - start], 0
    for count in counts:
        total -= classes.n_log_n[count]
        present += count > 0
    return total, present


@inline
def _best_cut(classes: Classes, start: int, stop: int) -> tuple[int, int]:
    """Return the best cut of the interval last tallied, and the number of candidates."""
    above, below, table = classes.counts[0], classes.counts[1], classes.n_log_n
    for label in range(len(below)):
        below[label] = 0
    # Moving a row across the cut changes two terms of the entropy, so `moved` tracks their sum.
    best, least, n_candidates, moved = -1, np.inf, 0, 0.0
    for cut in range(start + 1, stop):
        label = classes.in_order[cut - 1]
        moved += (table[below[label] + 1] - table[below[label]]) - (
            table[above[label]] - table[above[label] - 1]
        )
        below[label] += 1
        above[label] -= 1
        if classes.starts_value[cut]:
            n_candidates += 1
            left = table[cut - start] + table[stop - cut] - moved
            if left < least - 1e-12 * (stop - start):
                best, least = cut, left
    return best, n_candidates


@lean_kernel
def mdl_gain(classes: Classes, levels: np.ndarray, order: np.ndarray) -> float:
    """Return a column's gain in bits, given its rows from the lowest value up."""
    for place in range(len(order)):
        classes.in_order[place] = classes.labels[order[place]]
        classes.starts_value[place] = levels[order[place]] != levels[order[max(place - 1, 0)]]
    pending, top, gained = classes.pending, 1, 0.0
    pending[0, 0], pending[0, 1] = 0, len(order)
    while top:
        top -= 1
        start, stop = pending[top, 0], pending[top, 1]
        whole, k = _tally(classes, start, stop)
        cut, n_candidates = _best_cut(classes, start, stop) if k > 1 else (-1, 0)
        if cut < 0:
            continue
        below, k_below = _tally(classes, start, cut)
        above, k_above = _tally(classes, cut, stop)
        delta = classes.patterns[k] - k * whole / (stop - start)
        delta += k_below * below / (cut - start) + k_above * above / (stop - cut)
        if whole - below - above > max(np.log2(n_candidates) + delta, 0.0):
            gained += whole - below - above
            pending[top, 1], pending[top + 1, 0], pending[top + 1, 1] = cut, cut, stop
            top += 2
    return gained / len(order)


# --- The compiled fitness ---
# Accuracy is the costly term. Each row that is classified correctly adds to the loss, so counting
# stops when the individual is under its floor.

# Tell an output's two terms apart in the memo.
_GAIN, _SHORTFALL = -1, -2


class _Work(NamedTuple):
    terms: Terms
    search: Candidates  # a slot for each output, then for each source
    classes: Classes
    aim: Aim
    gains: np.ndarray  # of an individual's trees (scratch), then of the sources
    top: np.ndarray  # scratch: positions in `gains`, from the highest down
    siblings: np.ndarray  # scratch, per tree


class CompiledAdversarial:
    """Scores a generation in two sweeps: the shortfalls, then the leader's accuracy."""

    def __init__(self, setup: SearchSetup, reuse: bool = True) -> None:
        X, labels, aim = setup.X, setup.labels, setup.aim
        settings, seed = setup.settings, setup.seed
        self.slots = n_slots(settings, 16 * len(X) + 4 * MAX_CANDIDATES)
        gains = np.array([0.0] * settings.n_trees + [gain(x, labels) for x in X.T])
        rows, n_top = sample_candidates(len(X), seed), min(TOP, len(gains))
        search = new_candidates(rows, self.slots + X.shape[1], n_top)
        search.points[self.slots :, : len(rows)] = (
            np.floor(X[rows].T * LEVELS + 0.5) * MAX_CANDIDATES
        )
        self._work = _Work(
            new_terms(X, seed, self.slots, reuse),
            search,
            new_classes(labels),
            Aim(float(aim.least), float(aim.bar), bool(aim.leads)),
            gains,
            np.empty(n_top, np.int64),
            np.empty(settings.n_trees),
        )

    def score(self, outputs: Outputs, population: Population, contest: Contest) -> None:
        losses = np.zeros(len(population.fitness))
        _score_shortfalls(self._work, outputs, population, contest, losses)
        pending = np.flatnonzero(np.isnan(population.fitness))
        # The likeliest winners go first, as they raise the floors of the rest.
        pending = pending[np.argsort(losses[pending])]
        _score_accuracy(self._work, outputs, population, contest, losses, pending)


@inline
def _shortfall(work: _Work, outputs: Outputs, population: Population, i: int, t: int) -> float:
    """Return a column's shortfall from being no source's copy, and from being redundant."""
    terms, key = work.terms, mix(population.keys[i, t], _SHORTFALL)
    known = recall(terms.memo, key)
    if not np.isnan(known):
        return known
    slot = ranked(terms, outputs, population, i, t)
    copied = max(spearman(terms, slot) - CORRELATION, 0.0)
    return remember(terms.memo, key, copied + max(GROUP_R2 - group_r2(terms, slot), 0.0))


@lean_kernel
def _rank(work: _Work, outputs: Outputs, population: Population, i: int) -> None:
    """Fill in `gains` and `top`. Among equal gains the earlier column comes first."""
    terms, gains, top = work.terms, work.gains, work.top
    for t in range(len(work.siblings)):
        key = mix(population.keys[i, t], _GAIN)
        gains[t] = recall(terms.memo, key)
        if np.isnan(gains[t]):
            slot = ranked(terms, outputs, population, i, t)
            bits = mdl_gain(work.classes, outputs.levels[slot], terms.order[slot])
            gains[t] = remember(terms.memo, key, np.floor(bits * GAIN_STEPS + 0.5) / GAIN_STEPS)
    for a in range(len(gains)):
        place = 0
        for b in range(len(gains)):
            place += gains[b] >= gains[a] if b < a else gains[b] > gains[a]
        if place < len(top):
            top[place] = a


@lean_kernel
def _score_shortfalls(
    work: _Work, outputs: Outputs, population: Population, contest: Contest, losses: np.ndarray
) -> None:
    n_trees, aim = len(work.siblings), work.aim
    for i in range(len(losses)):
        if not np.isnan(population.fitness[i]):
            continue
        n_invalid = count_invalid(outputs, population, i, n_trees)
        if n_invalid:
            record(contest, i, -float(n_invalid))
            continue
        siblings(work.terms, outputs, population, i, work.siblings)
        exposed, missed = 0.0, 0.0
        for t in range(n_trees):
            exposed += _shortfall(work, outputs, population, i, t)
            exposed += max(work.siblings[t] - CORRELATION, 0.0)
        if 1 / (1 + DISGUISE_WEIGHT * exposed) < floor_of(contest, i):
            record(contest, i, LOST)
            continue
        _rank(work, outputs, population, i)
        for column in work.top:
            missed += max(aim.least - work.gains[column], 0.0)
        for t in range(0 if aim.leads else n_trees):
            missed += max(work.gains[t] - aim.bar, 0.0)
        losses[i] = DISGUISE_WEIGHT * exposed + missed / aim.bar
        if not aim.leads:
            record(contest, i, 1 / (1 + losses[i]))


@inline
def _top_key(work: _Work, population: Population, i: int) -> int:
    key = 0
    for column in work.top:
        key = mix(key, population.keys[i, column] if column < len(work.siblings) else column)
    return key


@inline
def _choose_top(work: _Work, outputs: Outputs, population: Population, i: int) -> None:
    search, n_trees = work.search, len(work.siblings)
    for place in range(len(work.top)):
        if work.top[place] >= n_trees:
            search.chosen[place] = len(outputs.keys) + work.top[place] - n_trees
            continue
        slot = search.chosen[place] = fetch(outputs, population, i, work.top[place])
        if not outputs.derived[slot] & SAMPLED:
            outputs.derived[slot] |= SAMPLED
            for c in range(len(search.candidates)):
                search.points[slot, c] = outputs.levels[slot, search.candidates[c]] * MAX_CANDIDATES


@lean_kernel
def _score_accuracy(
    work: _Work,
    outputs: Outputs,
    population: Population,
    contest: Contest,
    losses: np.ndarray,
    pending: np.ndarray,
) -> None:
    rows, labels, memo = work.search.candidates, work.classes.labels, work.terms.memo
    for i in pending:
        _rank(work, outputs, population, i)
        key = _top_key(work, population, i)
        accuracy = recall(memo, key)
        if np.isnan(accuracy):
            _choose_top(work, outputs, population, i)
            floor, asked, correct = floor_of(contest, i), int64(0), 0
            while asked < len(rows) and 1 / (1 + (losses[i] + correct / len(rows))) >= floor:
                correct += labels[rows[nearest(work.search, asked)]] == labels[rows[asked]]
                asked += 1
            if asked == len(rows):
                accuracy = remember(memo, key, correct / len(rows))
        record(contest, i, LOST if np.isnan(accuracy) else 1 / (1 + (losses[i] + accuracy)))
