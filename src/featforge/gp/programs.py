"""Trees as gplearn programs. This is the only module that touches gplearn's private classes.

`make_function` rejects unprotected functions, and gplearn exports no class for one program.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gplearn._program import _Program
from gplearn.functions import _Function

from featforge.gp.trees import FIRST_SOURCE, FUNCTIONS, Tree, arity


def _cube(a: np.ndarray) -> np.ndarray:
    return a * a * a


def _if(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return np.where(a >= 0, b, c)


NUMPY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": np.sqrt,
    "square": np.square,
    "cube": _cube,
    "neg": np.negative,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "tan": np.tan,
    "tanh": np.tanh,
    "add": np.add,
    "mul": np.multiply,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "if": _if,
}
_NODES = [
    _Function(NUMPY_FUNCTIONS[name], name, arity(code)) for code, name in enumerate(FUNCTIONS)
]


def to_program(tree: Tree, names: Sequence[str] | None = None) -> Any:
    """Return a gplearn program, which can `execute`, print itself and `export_graphviz`."""
    return _Program(
        function_set=_NODES,
        arities={},
        init_depth=(0, 0),
        init_method="grow",
        n_features=max(tree) - FIRST_SOURCE + 1 if names is None else len(names),
        const_range=None,
        metric=None,
        p_point_replace=0.0,
        parsimony_coefficient=0.0,
        random_state=None,
        feature_names=None if names is None else list(names),
        program=[_NODES[c] if c < FIRST_SOURCE else int(c - FIRST_SOURCE) for c in tree],
    )
