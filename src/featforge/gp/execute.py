"""Running one tree on a table, with the same arithmetic as the compiled engine."""

import numpy as np

from featforge.gp.primitives import apply, as_columns
from featforge.gp.trees import FIRST_SOURCE, LEVELS, Tree, arity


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
