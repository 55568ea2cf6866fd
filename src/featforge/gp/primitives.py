"""Table 1's functions, unprotected, on whole columns, and running one tree with them."""

import math

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._simd import aligned_zeros, flags, larger, load, smaller, sqrt, store, where
from featforge.gp.elementary import LARGEST_ANGLE, exp, log, power, sin, tan, tanh
from featforge.gp.trees import (
    ADD,
    CUBE,
    EXP,
    FIRST_SOURCE,
    IF,
    LEVELS,
    LOG,
    MAX,
    MIN,
    MUL,
    NEG,
    POW,
    SIN,
    SQRT,
    TAN,
    TANH,
    Tree,
    arity,
)

# Columns are padded to a multiple of this many rows.
WIDTH = 8


def as_columns(inputs: np.ndarray, spare: int) -> np.ndarray:
    """Return the inputs one per row, padded with copies of the last instance, then spare rows."""
    n_rows, n_sources = inputs.shape
    values = aligned_zeros((n_sources + spare, -(-n_rows // WIDTH) * WIDTH))
    values[:n_sources, :n_rows] = inputs.T
    values[:n_sources, n_rows:] = inputs[-1:].T
    return values


@inline
def _trigonometric(code: int, a: np.ndarray, out: np.ndarray, n: int) -> None:
    for i in range(0, n, WIDTH):
        x = load(a, i, WIDTH)
        store(out, i, sin(x) if code == SIN else tan(x))
        if flags(abs(x) > LARGEST_ANGLE):
            for j in range(i, i + WIDTH):
                if abs(a[j]) > LARGEST_ANGLE:
                    out[j] = math.sin(a[j]) if code == SIN else math.tan(a[j])


@lean_kernel
def apply(code: int, a: np.ndarray, b: np.ndarray, c: np.ndarray, out: np.ndarray, n: int) -> None:
    """Write one function of the first `n` rows to `out`, which is none of the operands."""
    rows = range(0, n, WIDTH)
    if code == SIN or code == TAN:  # noqa: SIM109
        _trigonometric(code, a, out, n)
    elif code == EXP:
        for i in rows:
            store(out, i, exp(load(a, i, WIDTH)))
    elif code == LOG:
        for i in rows:
            store(out, i, log(load(a, i, WIDTH)))
    elif code == TANH:
        for i in rows:
            store(out, i, tanh(load(a, i, WIDTH)))
    elif code == POW:
        for i in rows:
            store(out, i, power(load(a, i, WIDTH), load(b, i, WIDTH)))
    else:
        for i in rows:
            x, y = load(a, i, WIDTH), load(b, i, WIDTH)
            if code == ADD:
                result = x + y
            elif code == MUL:
                result = x * y
            elif code == MIN:
                result = where(x != x, x, smaller(x, y))
            elif code == MAX:
                result = where(x != x, x, larger(x, y))
            elif code == IF:
                result = where(x >= 0.0, y, load(c, i, WIDTH))
            elif code == SQRT:
                result = sqrt(x)
            elif code == NEG:
                result = -x
            elif code == CUBE:
                result = x * x * x
            else:
                result = x * x
            store(out, i, result)


def execute(tree: Tree, inputs: np.ndarray) -> np.ndarray:
    """Return a tree's raw output for each row of `inputs`. It may be NaN or infinite."""
    sources = as_columns(np.asarray(inputs, dtype=np.float64), spare=0)
    stack = []
    for code in reversed(tree):
        if code >= FIRST_SOURCE:
            stack.append(sources[code - FIRST_SOURCE])
            continue
        operands = [stack.pop() for _ in range(arity(code))]
        a, b, c = (operands * 3)[:3]
        stack.append(np.empty_like(a))
        apply(int(code), a, b, c, stack[-1], len(a))
    return stack.pop()[: len(inputs)]


def to_unit(raw: np.ndarray, low: float, high: float) -> np.ndarray:
    """Scale outputs from [low, high] to [0, 1], and round them half up to 5 decimals."""
    return np.floor((raw - low) / (high - low) * LEVELS + 0.5) / LEVELS
