"""The filters, written straight from their definitions, and the tables that they are tried on."""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from featforge import load_dataset


def real_table(name):
    X, y = load_dataset(name)
    task = X.attrs["task"]
    y = y.to_numpy(float) if task == "regression" else np.unique(y, return_inverse=True)[1]
    return X.to_numpy(float), y, task


def untied(X):
    """Add a little noise to the columns that vary. RandomState's stream never changes."""
    X = X[:, X.std(axis=0) > 0]
    return X + 1e-2 * X.std(axis=0) * np.random.RandomState(0).standard_normal(X.shape)


def entropy(*columns):
    shares = np.array(list(Counter(zip(*columns, strict=True)).values())) / len(columns[0])
    return -shares @ np.log2(shares)


def information(a, b):
    return entropy(a) + entropy(b) - entropy(a, b)


def uncertainty(a, b):
    return 2 * information(a, b) / (entropy(a) + entropy(b))


def first_best(options, merit):
    merits = [merit(option) for option in options]
    return next(o for o, m in zip(options, merits, strict=True) if m >= max(merits) - 1e-10)


MERITS = {
    "jmi": lambda c, taken, y: sum(entropy(c, s) + entropy(y) - entropy(c, s, y) for s in taken),
    "mrmr": lambda c, taken, y: information(c, y) - np.mean([information(c, s) for s in taken]),
    "cmim": lambda c, taken, y: min(
        entropy(c, s) + entropy(y, s) - entropy(c, y, s) - entropy(s) for s in taken
    ),
}


def greedy(name, codes, y):
    columns = codes.T
    order = [first_best(range(len(columns)), lambda c: information(columns[c], y))]
    while rest := [c for c in range(len(columns)) if c not in order]:
        order.append(first_best(rest, lambda c: MERITS[name](columns[c], columns[order], y)))
    return order


def cfs(codes, y, k=None):
    columns = [c for c in range(codes.shape[1]) if len(set(codes[:, c])) > 1]
    with_class = {c: uncertainty(codes[:, c], y) for c in columns}
    between = {pair: uncertainty(*codes[:, pair].T) for pair in combinations(columns, 2)}

    def merit(subset):
        redundancy = sum(between[pair] for pair in combinations(sorted(subset), 2))
        return sum(with_class[c] for c in subset) / np.sqrt(len(subset) + 2 * redundancy)

    if k:
        order = []
        while rest := [c for c in columns if c not in order]:
            order.append(first_best(rest, lambda c: merit([*order, c])))
        return (order + [c for c in range(codes.shape[1]) if c not in order])[:k]

    queue, seen, best, record, stale = [[c] for c in columns], [], [], 0, 0
    while queue and stale < 5:
        queue.remove(subset := first_best(queue, merit))
        stale += 1
        if merit(subset) > record + 1e-10:
            best, record, stale = subset, merit(subset), 0
        for c in columns:
            if c not in subset and {*subset, c} not in seen:
                seen.append({*subset, c})
                queue.append([*subset, c])
    return best


def fcbf(codes, y):
    su = [uncertainty(column, y) for column in codes.T]
    rest, kept = [c for c in range(len(su)) if su[c] > 1e-10], []
    while rest:
        rest.remove(c := first_best(rest, su.__getitem__))
        if all(uncertainty(codes[:, c], codes[:, s]) < su[c] - 1e-10 for s in kept):
            kept.append(c)
    return kept


def kernel_matrix(values, task="regression"):
    """Return the centred kernel matrix of norm 1, flattened."""
    if task == "regression":
        z = stats.zscore(values)
        matrix = np.exp(-((z[:, None] - z) ** 2) / 2)
    else:
        same = values[:, None] == values
        matrix = same / same.sum(axis=1)
    centring = np.eye(len(values)) - 1 / len(values)
    matrix = centring @ matrix @ centring
    return matrix.ravel() / np.linalg.norm(matrix)


def foci(X, y, k=None):
    X, ranks, n = stats.zscore(X), stats.rankdata(y, "max"), len(y)

    def agreement(subset):
        if not subset:
            return np.sum(stats.rankdata(-y, "max") ** 2) / n**3
        distances = cdist(X[:, subset], X[:, subset]) + np.diag(np.full(n, np.inf))
        nearest = distances <= distances.min(axis=1, keepdims=True) * (1 + 1e-10)
        return np.minimum.outer(ranks, ranks).mean(axis=1, where=nearest).sum() / n**2

    order = []
    while rest := [c for c in range(X.shape[1]) if c not in order]:
        best = first_best(rest, lambda c: agreement([*order, c]))
        if len(order) == k or (not k and agreement([*order, best]) <= agreement(order) + 1e-10):
            break
        order.append(best)
    return order
