"""The adversarial objective on the compiled engine.

Accuracy is the costly term. Each row that is classified correctly adds to the loss, so counting
stops when the individual is under its floor.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge.augment.objectives.adversarial.gain import Classes, mdl_gain, new_classes
from featforge.augment.objectives.adversarial.plain import (
    CORRELATION,
    DISGUISE_WEIGHT,
    GAIN_STEPS,
    GROUP_R2,
    TOP,
    Aim,
    gain,
)
from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.disguise.plain import MAX_CANDIDATES, sample_candidates
from featforge.augment.objectives.disguise.terms import (
    SAMPLED,
    Search,
    Terms,
    group_r2,
    nearest,
    new_search,
    new_terms,
    ranked,
    siblings,
    spearman,
)
from featforge.gp.contest import LOST, Contest, floor_of, record
from featforge.gp.memo import mix, recall, remember
from featforge.gp.outputs import Outputs, count_invalid, fetch, n_slots
from featforge.gp.population import Population
from featforge.gp.trees import LEVELS

# Tell an output's two terms apart in the memo.
_GAIN, _SHORTFALL = -1, -2


class _Work(NamedTuple):
    terms: Terms
    search: Search  # a slot for each output, then for each source
    classes: Classes
    aim: Aim
    gains: np.ndarray  # of an individual's trees (scratch), then of the sources
    top: np.ndarray  # scratch: positions in `gains`, from the highest down
    siblings: np.ndarray  # scratch, per tree


class CompiledAdversarial:
    """Scores a generation in two sweeps: the shortfalls, then the leader's accuracy."""

    def __init__(self, brief: Brief, reuse: bool = True) -> None:
        X, labels, aim = brief.X, brief.labels, brief.aim
        settings, seed = brief.settings, brief.seed
        self.slots = n_slots(settings, 16 * len(X) + 4 * MAX_CANDIDATES)
        gains = np.array([0.0] * settings.n_trees + [gain(x, labels) for x in X.T])
        rows, n_top = sample_candidates(len(X), seed), min(TOP, len(gains))
        search = new_search(rows, self.slots + X.shape[1], n_top)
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
