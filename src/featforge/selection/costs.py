"""What the built-in selectors cost with their default `params`, on one thread.

Each function named after a selector gives its CPU seconds on n rows and p columns, of which it must
order `size`. The form is the algorithm's complexity, and the constants are fitted to what
`benchmarks/costs.py` measures. They lie between the costs of regression and of three classes.
"""

from math import log2

# A pair of rows takes 16 bytes. Past this many, KNN sums the distances anew at each step.
MAX_KEPT_PAIRS = 16_000_000


def free(n: int, p: int, size: int) -> float:
    return 0.0


def sfs(n: int, p: int, size: int) -> float:
    # In the first steps the distances so far rule out few neighbours.
    first_steps = min(size, 3) * p * n**2 * 1.2e-9
    candidates = size * (p - size / 2)
    return _cut(n, size) + first_steps + candidates * (n * 6e-8 + n**2 * 9e-11)


def sbs(n: int, p: int, size: int) -> float:
    return sfs(n, p, p)


def sffs(n: int, p: int, size: int) -> float:
    return 2.5 * sfs(n, p, size)


def sfbs(n: int, p: int, size: int) -> float:
    return 2.5 * sfs(n, p, p)


def anova(n: int, p: int, size: int) -> float:
    return 0.003 + n * p * 1e-7 + _cut(n, size)


def lasso(n: int, p: int, size: int) -> float:
    return 0.15 + n * p * (1e-6 + min(n, p, 200) * 2.5e-8) + _cut(n, size)


def rfe(n: int, p: int, size: int) -> float:
    return 0.08 + n * p * min(p, 30) ** 0.5 * 1.7e-6 + _cut(n, size)


def l1svc(n: int, p: int, size: int) -> float:
    return 0.02 + n * p * (2.5e-6 + min(n, p) * 5e-9)


def tree(n: int, p: int, size: int) -> float:
    return 0.003 + n * log2(n) * p * 1.5e-7


def forest(n: int, p: int, size: int) -> float:
    return 2 * _hundred_trees(n, p) + _cut(n, size)


def boosting(n: int, p: int, size: int) -> float:
    return 0.4 + n * log2(n) * p * 3.5e-6 + _cut(n, size)


def permutation(n: int, p: int, size: int) -> float:
    return 1.6 * _hundred_trees(n, p) + _cut(n, size)


def boruta(n: int, p: int, size: int) -> float:
    return 3 + n * log2(n) * p**0.5 * 6e-5


def relieff(n: int, p: int, size: int) -> float:
    return n * (4e-4 + p * 1e-6) + n**2 * (log2(n) * 1.5e-8 + p * 1.5e-9) + 4 * _cut(n, size)


def ranking(n: int, p: int, size: int) -> float:
    return cfs(n, p, size) + _cut(n, size)


def jmi(n: int, p: int, size: int) -> float:
    return 0.004 + n * p * (2e-7 + size * 1.2e-8) + _cut(n, size)


def mrmr(n: int, p: int, size: int) -> float:
    return 0.004 + n * p * (2e-7 + size * 6e-9) + _cut(n, size)


def cfs(n: int, p: int, size: int) -> float:
    return 0.004 + n * p * 1e-6


def hsic_lasso(n: int, p: int, size: int) -> float:
    return 0.004 + n * p * (1e-6 + min(size, 150) * 7e-8) + _cut(n, size)


def foci(n: int, p: int, size: int) -> float:
    return 0.004 + n * p * (1e-6 + n * 7e-10)


def panel(n: int, p: int, size: int) -> float:
    rows = min(n, 5000)
    return 0.03 + rows * (min(p, 20) * 3e-5 + min(p, 1000) * 6e-6 + p * 3e-7)


def combined(n: int, p: int, size: int) -> float:
    return 0.1 + n * p**2 * 1.8e-4


cmim, fcbf = jmi, cfs


def knn_memory(n: int, p: int) -> float:
    """Return the megabytes of the distances that inner scores keep."""
    return _pairs(n) * 16e-6 if _pairs(n) <= MAX_KEPT_PAIRS else 20.0


def forest_memory(n: int, p: int) -> float:
    """Add 100 full trees, of up to 1.3 nodes a row and 72 bytes a node."""
    return n * 9e-3 + knn_memory(n, p)


def hsic_memory(n: int, p: int) -> float:
    """Add the factors of each column's kernel."""
    return n * p * 2.5e-4 + knn_memory(n, p)


def panel_memory(n: int, p: int) -> float:
    """Add a few copies of the curves of the rows and columns that the models see."""
    return 30 + min(n, 5000) * min(p, 1000) * 1e-4


def _pairs(n: int) -> float:
    return 0.8 * n**2  # each row, with the rows of the four other folds


def _cut(n: int, size: int) -> float:
    """Return the seconds for the inner scores of `size` subsets, each a column larger."""
    per_pair = 6e-9 if _pairs(n) <= MAX_KEPT_PAIRS else 1.3e-8 + size * 2.5e-10
    return size * (1.2e-3 + _pairs(n) * per_pair)


def _hundred_trees(n: int, p: int) -> float:
    return 0.25 + n * log2(n) * p**0.7 * 8e-6
