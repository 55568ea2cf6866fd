"""A Gibbs sampler of models that are sums of a few terms.

A model has some slots, each empty or holding a term. A step draws one slot anew, with every term
weighed by its prior and by the evidence for the model that it would make. The evidence is that of
Bayesian ridge regression, with the weights and the noise's variance integrated out.
"""

from collections.abc import Sequence
from math import comb, log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from featforge._jit import kernel
from featforge.selection.panel.terms import Term, curves, features, weighted

_JOINT_PRIOR = 0.1  # of each kind of term with several columns, where an empty slot has 1
_RIDGES = (0.3, 20.0)  # the noise's variance over a term's


class Posterior(NamedTuple):
    """What the models that were drawn have in common."""

    shares: dict[Term, float]  # of the models that hold each term
    fit: np.ndarray  # their mean prediction of the targets
    slots: list[Term | None]  # the last model
    ridge: float


class Sampler:
    """Draws models of weighted rows' `targets` from each column's curve and some `joint` terms."""

    def __init__(
        self, scores: np.ndarray, joint: Sequence[Term], targets: np.ndarray, weights: np.ndarray
    ) -> None:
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
        self._total = float(np.square(targets, dtype=float).sum())
        sizes = [len(term.columns) for term in joint]
        self._priors = np.log(
            [1 / columns] * columns + [_JOINT_PRIOR / comb(columns, s) for s in sizes]
        )
        self._products: dict[int, np.ndarray] = {}

    def run(
        self, start: Posterior, fixed: Sequence[int], sweeps: int, random: np.random.Generator
    ) -> Posterior:
        """Go on from the last model of `start`. The curves of the columns `fixed` are in all."""
        empty, ridge = len(self.terms), start.ridge
        slots = [empty if term is None else self.terms.index(term) for term in start.slots]
        shares, summed = np.zeros(empty + 1), np.zeros(self._shared.shape)
        for _ in range(sweeps):
            others = None
            for slot in range(len(slots)):
                slots[slot] = empty
                held = [*fixed, *(term for term in slots if term != empty)]
                if held != others:
                    others, odds = held, np.append(self.evidence(held, ridge) + self._priors, 0)
                    odds[held] = -np.inf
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
        return Posterior(dict(zip(self.terms, shares[:-1] / sweeps, strict=True)), fit, last, ridge)

    def evidence(self, held: Sequence[int], ridge: float) -> np.ndarray:
        """Return the log of the factor by which adding each term multiplies a model's evidence."""
        spanned, fitted = np.empty((len(self._shared), 0)), self._shared[:0]
        if held:
            places, products, gram = self._system(held, ridge)
            whiten = dtrtri(dpotrf(gram)[0])[0]
            spanned, fitted = products.T @ whiten, whiten.T @ self._shared[places]
        left = self._total - np.square(fitted).sum()
        gains, volumes = _gains(
            spanned, self._shared - spanned @ fitted, self._own, self._starts, ridge
        )
        misfits = (self._rows - 1) * np.log(np.maximum(1 - gains / left, 1e-9))
        return -self._shared.shape[1] / 2 * (volumes + misfits)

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
    Sampler(ones.T, [], np.tril(ones, -1), ones[:, 0]).evidence([], 1.0)
