"""The teacher's sparse member: the average of many models that are sums of a few terms.

It finds what trees and kernels miss on few rows: pairs, triples and differences of columns.

A model has some slots, each empty or holding a term. Gibbs sampling draws one slot anew, each term
weighed by its prior and by the evidence for the model that it would make. The evidence is that of
Bayesian ridge regression, with the weights and the noise's variance integrated out.
"""

from collections.abc import Sequence
from math import comb, log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from featforge._jit import kernel
from featforge.selection.panel import screens
from featforge.selection.panel.terms import Term, curves, features, weighted

SLOTS = 14
SWEEPS = (3, 3, 10)  # with curves alone, after the first screens, and for the average
_FIRST_RIDGE = 5.0
_RARE = 0.002  # the share of the models below which a screened term is dropped
_WEAK = 0.25  # of the best explained direction among the classes
_JOINT_PRIOR = 0.1  # of each kind of term with several columns, where an empty slot has 1
_RIDGES = (0.3, 20.0)  # the noise's variance over a term's


class Posterior(NamedTuple):
    """What the models that were drawn have in common."""

    shares: dict[Term, float]  # of the models that hold each term
    fit: np.ndarray  # their mean prediction of the targets
    slots: list[Term | None]  # the last model
    ridge: float
    likeliest: Sequence[Term] = ()  # the best model that was met
    cost: float = 0.0  # minus the log of its prior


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
    width, scores = len(scores), scores[columns]
    found = Posterior({}, np.zeros_like(targets), [None] * SLOTS, _FIRST_RIDGE)
    found = Sampler(scores, [], targets, weights, width).run(found, fixed, SWEEPS[0], random)
    joint = _screened(scores, targets - found.fit, weights, triples=True)
    found = Sampler(scores, joint, targets, weights, width).run(found, fixed, SWEEPS[1], random)

    # Ordered classes differ along one direction, and the others would only add noise.
    strengths, directions = np.linalg.eigh(found.fit.T @ found.fit)
    directions = directions[:, strengths >= _WEAK * strengths[-1]]
    targets, fit = targets @ directions, found.fit @ directions

    joint = [term for term in joint if found.shares[term] > _RARE]
    if held := [term for term in found.slots if term and len(term.columns) > 1]:
        joint += held + [each for term in held for each in screens.variants(scores, term)]
        joint += _screened(scores, targets - fit, weights, any(len(t.columns) > 2 for t in held))
    found = Sampler(scores, joint, targets, weights, width).run(found, fixed, SWEEPS[2], random)

    def renumbered(term: Term) -> Term:
        return Term(tuple(columns[place] for place in term.columns), term.sign)

    shares = {renumbered(term): share for term, share in found.shares.items()}
    likeliest = list(map(renumbered, found.likeliest))
    return Posterior(shares, found.fit @ directions.T, [], found.ridge, likeliest, found.cost)


def _screened(
    scores: np.ndarray, left: np.ndarray, weights: np.ndarray, triples: bool
) -> list[Term]:
    left = (weighted(left.T, weights) * np.sqrt(weights)).T
    found = screens.contrasts(scores, left) + screens.pairs(scores, left)
    return found + screens.triples(scores, left) if triples else found


class Sampler:
    """Draws models of weighted rows' `targets` from each column's curve and some `joint` terms."""

    def __init__(
        self,
        scores: np.ndarray,
        joint: Sequence[Term],
        targets: np.ndarray,
        weights: np.ndarray,
        width: int,
    ) -> None:
        """`width` is how many columns the table had before it was screened."""
        columns, self._rows, self._roots = len(scores), float(weights.sum()), np.sqrt(weights)
        joint = list(dict.fromkeys(joint))
        self.terms = [Term((column,)) for column in range(columns)] + joint
        blocks = [*curves(scores), *(features(scores, term) for term in joint)]
        self._starts = np.cumsum([0, *map(len, blocks)])
        self._features = weighted(np.vstack(blocks), weights)
        blocks = np.split(self._features, self._starts[1:-1])
        targets = weighted(targets.T, weights).T
        self._own = np.concatenate([(b @ b.T).ravel() for b in blocks], dtype=float)
        self._shared = (self._features @ targets).astype(float)
        self._total = max(float(np.square(targets, dtype=float).sum()), 1e-9)
        sizes = [len(term.columns) for term in joint]
        self._priors = np.log(
            [1 / width] * columns + [_JOINT_PRIOR / comb(width, size) for size in sizes] + [1]
        )
        self._products: dict[int, np.ndarray] = {}

    def run(
        self, start: Posterior, fixed: Sequence[int], sweeps: int, random: np.random.Generator
    ) -> Posterior:
        """Go on from the last model of `start`. The curves of the columns `fixed` are in all."""
        empty, ridge = len(self.terms), start.ridge
        slots = [empty if term is None else self.terms.index(term) for term in start.slots]
        shares, summed = np.zeros(empty + 1), np.zeros(self._shared.shape)
        likeliest: tuple[float, list[int]] = (-np.inf, [])
        for _ in range(sweeps):
            others = None
            for slot in range(len(slots)):
                slots[slot] = empty
                held = [*fixed, *(term for term in slots if term != empty)]
                if held != others:
                    others, odds = held, self.evidence(held, ridge) + self._priors
                    odds[held] = -np.inf
                    odds += self._priors[slots].sum()
                    likeliest = max(likeliest, (odds.max(), [*slots, int(odds.argmax())]))
                    chances = np.exp(odds - odds.max())
                shares += chances / chances.sum()
                slots[slot] = int(np.argmax(odds + random.gumbel(size=len(odds))))
                held = [*fixed, *(term for term in slots if term != empty)]
                if held:
                    places, fitted = self._fit(held, ridge)
                    summed[places] += fitted
            if held:
                explained = float((fitted * self._shared[places]).sum())
                ridge = len(held) * (self._total - explained) / max(explained, 1e-9)
                # On a long table, a smaller ridge would drown in the rounding of single floats.
                ridge = max(float(np.clip(ridge, *_RIDGES)), self._rows / 1000)
        fit = self._features.T @ (summed / (sweeps * len(slots))).astype(np.float32)
        fit /= self._roots[:, None]
        fit -= fit.mean(axis=0)
        last = [None if term == empty else self.terms[term] for term in slots]
        best = [self.terms[term] for term in likeliest[1] if term != empty]
        by_term = dict(zip(self.terms, shares[:-1] / sweeps, strict=True))
        return Posterior(by_term, fit, last, ridge, best, -self._priors[likeliest[1]].sum())

    def evidence(self, held: Sequence[int], ridge: float) -> np.ndarray:
        """Return the log evidence for a model with each term added, and lastly with none."""
        spanned, fitted, volume = np.empty((len(self._shared), 0)), self._shared[:0], 0.0
        if held:
            places, products, gram = self._system(held, ridge)
            whiten = dtrtri(dpotrf(gram)[0])[0]
            spanned, fitted = products.T @ whiten, whiten.T @ self._shared[places]
            volume = -np.log(ridge * np.diag(whiten) ** 2).sum()
        left = self._total - np.square(fitted).sum()
        gains, volumes = _gains(
            spanned, self._shared - spanned @ fitted, self._own, self._starts, ridge
        )
        unexplained = np.maximum((left - np.append(gains, 0)) / self._total, 1e-9)
        misfits = (self._rows - 1) * np.log(unexplained)
        return -self._shared.shape[1] / 2 * (volume + np.append(volumes, 0) + misfits)

    def _fit(self, held: Sequence[int], ridge: float) -> tuple[np.ndarray, np.ndarray]:
        places, _, gram = self._system(held, ridge)
        return places, dposv(gram, self._shared[places])[1]

    def _system(self, held: Sequence[int], ridge: float) -> tuple[np.ndarray, ...]:
        """Return the held features' places, their products with all, and the ridge's matrix."""
        spans = [np.arange(self._starts[term], self._starts[term + 1]) for term in held]
        for term, span in zip(held, spans, strict=True):
            if term not in self._products:
                self._products[term] = (self._features @ self._features[span].T).T.astype(
                    float, order="C"
                )
        places, products = np.concatenate(spans), np.vstack([self._products[t] for t in held])
        return places, products, products[:, places] + ridge * np.eye(len(places))


@kernel
def _gains(
    spanned: np.ndarray, shared: np.ndarray, own: np.ndarray, starts: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each term lowers the penalised error, and raises the log determinant.

    Both come from the Cholesky factor of the term's `own` products, less what the model spans.
    `shared`, the features' products with the residuals, is overwritten.
    """
    gains, volumes = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    widest = offset = 0
    for term in range(len(gains)):
        widest = max(widest, starts[term + 1] - starts[term])
    factor = np.zeros((widest, widest))
    for term in range(len(gains)):
        first, size, volume = starts[term], starts[term + 1] - starts[term], 1.0
        for i in range(size):
            for j in range(i + 1):
                value = own[offset + i * size + j]
                for held in range(spanned.shape[1]):
                    value -= spanned[first + i, held] * spanned[first + j, held]
                for before in range(j):
                    value -= factor[i, before] * factor[j, before]
                factor[i, j] = value / factor[j, j] if j < i else np.sqrt(max(value, 0.0) + ridge)
            volume *= factor[i, i] ** 2 / ridge
            for target in range(shared.shape[1]):
                value = shared[first + i, target]
                for before in range(i):
                    value -= factor[i, before] * shared[first + before, target]
                shared[first + i, target] = value / factor[i, i]
                gains[term] += shared[first + i, target] ** 2
        volumes[term] = log(volume)
        offset += size * size
    return gains, volumes


def load_kernels() -> None:
    """Compile or load what a sampler runs."""
    ones = np.ones((2, 1), dtype=np.float32)
    Sampler(ones.T, [], np.tril(ones, -1), ones[:, 0], 1).evidence([], 1.0)
