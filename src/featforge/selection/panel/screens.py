"""Quick looks, by matrix products, at every column, pair or triple. Each returns the best first.

`scores` are the columns' normal scores, and `left` is what a model leaves of the targets.
"""

import numpy as np

from featforge.selection.panel.terms import Term, curves, factors, standardised

KEPT = 30  # terms from each screen
_LEAST_CORRELATION = 0.4  # below it, two curves do nearly as well as their contrast
_CONTRAST_CELLS = 800_000
# Rows, times targets, times columns squared or cubed. They bound the columns that are screened.
_PAIR_WORK, _TRIPLE_WORK = 400 * 2 * 1000**2, 400 * 2 * 160**3
_TRIPLE_ROWS = 150  # on fewer, chance triples hide a real one
_BLOCK = 100_000  # cells, which stay in the CPU's cache


def alone(scores: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Return how much each column's curve has in common with `left`, or each of several such."""
    blocks = np.array_split(scores, min(len(scores), 1 + scores.size // _BLOCK))
    shared = [curves(block).reshape(-1, scores.shape[1]) @ left for block in blocks]
    squares = np.square(np.concatenate(shared, axis=-2))
    return squares.reshape(*left.shape[:-2], len(scores), -1).sum(axis=-1)


def contrasts(scores: np.ndarray, left: np.ndarray) -> list[Term]:
    """Screen the differences of the most correlated columns."""
    rows = scores.shape[1]
    correlations = np.triu(scores @ scores.T / rows, 1)
    a, b = _largest(np.abs(correlations) - _LEAST_CORRELATION, max(200, _CONTRAST_CELLS // rows))
    if not len(a):
        return []
    signs = -np.sign(correlations[a, b])
    merits = alone(standardised(scores[a] + signs[:, None] * scores[b]), left)
    return [Term((int(a[i]), int(b[i])), int(signs[i])) for i in _largest(merits, KEPT)[0]]


def pairs(scores: np.ndarray, left: np.ndarray) -> list[Term]:
    """Screen the products of two columns' curves, among the first columns."""
    waves = factors(scores[: int(np.sqrt(_PAIR_WORK / left.size))]).transpose(1, 0, 2).copy()
    merits = sum(_shared(waves, target[None]) for target in left.T) / _inflation(waves)
    found = np.transpose(_largest(np.triu(merits, 1), KEPT))
    return [Term(tuple(columns)) for columns in found.tolist()]


def triples(scores: np.ndarray, left: np.ndarray) -> list[Term]:
    """Screen the products of three columns' two slowest cosines, among the first columns."""
    rows = scores.shape[1]
    if rows < _TRIPLE_ROWS:
        return []
    waves = (
        factors(scores[: int(np.cbrt(_TRIPLE_WORK / max(left.size, 2 * rows)))])[:, :2]
        .transpose(1, 0, 2)
        .copy()
    )
    inflation, found = _inflation(waves), []
    for last in range(2, waves.shape[1]):
        weights = (waves[:, last, None] * left.T).reshape(-1, rows)
        merits = _shared(waves[:, :last], weights) / inflation[:last, :last]
        merits = np.triu(merits / np.outer(inflation[last, :last], inflation[last, :last]), 1)
        # Two for each last column, so that one triple's near copies can't fill the list.
        found += [
            (-merits[a, b], (int(a), int(b), last))
            for a, b in zip(*_largest(merits, 2), strict=True)
        ]
    return [Term(columns) for _, columns in sorted(found)[:KEPT]]


def variants(scores: np.ndarray, term: Term, count: int = 6) -> list[Term]:
    """Return the term with each column in turn replaced by those that are most like it."""
    found = []
    for column in term.columns:
        likeness = alone(scores, curves(scores[column]).T)
        likeness[list(term.columns)] = 0
        for other in _largest(likeness, count)[0].tolist():
            columns = sorted({*term.columns, other} - {column})
            sign = term.sign and (-1 if scores[columns[0]] @ scores[columns[1]] > 0 else 1)
            found.append(Term(tuple(columns), sign))
    return found


def _shared(waves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each two columns, sum the squares of their cosines' weighted inner products."""
    orders, columns, rows = waves.shape
    total = np.zeros((columns, columns), dtype=np.float32)
    for order in range(orders):
        weighted = (weights[:, None] * waves[order]).reshape(-1, rows)
        for other in range(order + 1):
            squares = np.square(weighted @ waves[other].T).reshape(-1, columns, columns).sum(axis=0)
            total += squares if other == order else squares + squares.T
    return total


def _inflation(waves: np.ndarray) -> np.ndarray:
    """Return how much more the product of two columns varies than if they were independent."""
    squares = np.square(waves[0])
    squares /= np.maximum(squares.mean(axis=1, keepdims=True), 1e-6)
    return np.maximum(squares @ squares.T / squares.shape[1], 1)


def _largest(values: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Return the places of the largest positive values."""
    flat = values.ravel()
    least = np.partition(flat, -count)[-count] if flat.size > count else 0
    places = np.flatnonzero((flat >= least) & (flat > 0))
    return np.unravel_index(places[np.argsort(-flat[places], kind="stable")[:count]], values.shape)
