"""What the built-in selectors cost on one thread."""


def free(rows: int, columns: int, size: int) -> float:
    return 0.0


def _cut(rows: int, size: int) -> float:
    return size * (1e-3 + rows**2 * 5e-9)


def ranking(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-7 + _cut(rows, size)


def jmi(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-7 + _cut(rows, size)


def mrmr(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-7 + _cut(rows, size)


def cmim(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-7 + _cut(rows, size)


def hsic_lasso(rows: int, columns: int, size: int) -> float:
    return rows * columns * 5e-6 + _cut(rows, size)


def cfs(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-6 + _cut(rows, size)


def fcbf(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-6 + _cut(rows, size)


def foci(rows: int, columns: int, size: int) -> float:
    return rows * columns * 5e-6 + _cut(rows, size)


def anova(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-7 + _cut(rows, size)


def lasso(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-5 + _cut(rows, size)


def rfe(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-5 + _cut(rows, size)


def forest(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-5 + _cut(rows, size)


def boosting(rows: int, columns: int, size: int) -> float:
    return rows * columns * 2e-5 + _cut(rows, size)


def permutation(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-5 + _cut(rows, size)


def relieff(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-6 + _cut(rows, size)


def boruta(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-4 + _cut(rows, size)


def l1svc(rows: int, columns: int, size: int) -> float:
    return rows * columns * 3e-6 + _cut(rows, size)


def tree(rows: int, columns: int, size: int) -> float:
    return rows * columns * 5e-7 + _cut(rows, size)


def combined(rows: int, columns: int, size: int) -> float:
    return rows * columns * 1e-2 + _cut(rows, size)


def sfs(rows: int, columns: int, size: int) -> float:
    return rows**2 * columns**2 * 7e-11


def sbs(rows: int, columns: int, size: int) -> float:
    return rows**2 * columns**2 * 5e-11


def sffs(rows: int, columns: int, size: int) -> float:
    return rows**2 * columns**2 * 2e-10


def sfbs(rows: int, columns: int, size: int) -> float:
    return rows**2 * columns**2 * 2e-10


def knn_memory(rows: int, columns: int) -> float:
    return min(rows**2 * 0.8, 16e6) * 16e-6
