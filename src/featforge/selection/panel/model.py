"""The average of many sparse models of the target, and how much of it a subset can reproduce.

On few or noisy rows the one best model is partly luck. The average is steadier, so the columns
that reproduce it hold up better on new rows than those that fit the target itself.
"""

from collections.abc import Iterable

import numpy as np
from scipy.linalg.lapack import dposv

from featforge.selection.panel import screens
from featforge.selection.panel.sampler import Posterior, Sampler
from featforge.selection.panel.terms import Term, features, weighted

SLOTS = 14
SWEEPS = (3, 3, 10)  # with curves alone, after the first screens, and for the average
_FIRST_RIDGE = 5.0
_RARE, _COMMON = 0.002, 0.1  # shares of the models that hold a term
_WEAK = 0.25  # of the best explained direction among the classes


def average_model(
    scores: np.ndarray,
    keep: list[int],
    free: list[int],
    targets: np.ndarray,
    weights: np.ndarray,
    random: np.random.Generator,
) -> Posterior:
    """Draw models of the columns `keep`, which all of them hold, and `free`, the best first.

    Terms of several columns come from screens of what the models so far leave unexplained.
    """
    columns, fixed = keep + free, range(len(keep))
    scores = scores[columns]
    found = Posterior({}, np.zeros_like(targets), [None] * SLOTS, _FIRST_RIDGE)
    found = Sampler(scores, [], targets, weights).run(found, fixed, SWEEPS[0], random)
    joint = _screened(scores, targets - found.fit, weights, triples=True)
    found = Sampler(scores, joint, targets, weights).run(found, fixed, SWEEPS[1], random)

    # Ordered classes differ along one direction, and the others would only add noise.
    strengths, directions = np.linalg.eigh(found.fit.T @ found.fit)
    directions = directions[:, strengths >= _WEAK * strengths[-1]]
    targets, fit = targets @ directions, found.fit @ directions

    joint = [term for term in joint if found.shares[term] > _RARE]
    if held := [term for term in found.slots if term and len(term.columns) > 1]:
        joint += held + [each for term in held for each in screens.variants(scores, term)]
        joint += _screened(scores, targets - fit, weights, any(len(t.columns) > 2 for t in held))
    found = Sampler(scores, joint, targets, weights).run(found, fixed, SWEEPS[2], random)
    shares = {
        Term(tuple(columns[place] for place in term.columns), term.sign): share
        for term, share in found.shares.items()
    }
    return Posterior(shares, found.fit, [], found.ridge)


def _screened(
    scores: np.ndarray, left: np.ndarray, weights: np.ndarray, triples: bool
) -> list[Term]:
    left = (weighted(left.T, weights) * np.sqrt(weights)).T
    found = screens.contrasts(scores, left) + screens.pairs(scores, left)
    return found + screens.triples(scores, left) if triples else found


def common_terms(posterior: Posterior) -> list[Term]:
    """Return the terms of several columns that the models often hold."""
    return [t for t, share in posterior.shares.items() if len(t.columns) > 1 and share > _COMMON]


class Imitation:
    """The error of ridge regression on a subset's terms, against the average model's fit."""

    def __init__(self, scores: np.ndarray, posterior: Posterior, columns: Iterable[int]) -> None:
        terms = [Term((column,)) for column in columns] + common_terms(posterior)
        blocks = [features(scores, term) for term in terms]
        design = np.vstack(blocks, dtype=float)
        spans = np.split(np.arange(len(design)), np.cumsum([len(block) for block in blocks]))
        self._spans = [(set(t.columns), span) for t, span in zip(terms, spans, strict=False)]
        self._gram = design @ design.T + posterior.ridge * np.eye(len(design))
        self._shared = design @ posterior.fit
        self._total = float(np.square(posterior.fit, dtype=float).sum())

    def loss(self, subset: frozenset[int]) -> float:
        """Return the penalised sum of squares."""
        places = np.concatenate([span for columns, span in self._spans if columns <= subset])
        shared = self._shared[places]
        return self._total - float(np.vdot(shared, dposv(self._gram[places][:, places], shared)[1]))
