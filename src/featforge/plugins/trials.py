"""The small tables that `featforge check-selector` tries a selector on."""

import numpy as np

from featforge._seeds import derive_seed
from featforge.data.datasets import load_dataset
from featforge.problems.splits.problem import SplitProblem
from featforge.problems.splits.protocol import inner_folds
from featforge.problems.splits.truth import VariantTable
from featforge.selection.contract import Given

# The last column matters most, so that positions that count from 1 run past the end.
PARENTS = (4, 12)


def trials() -> dict[str, Given]:
    """Return each table by its name. Those with a k have a plain signal in `PARENTS`."""
    X, y = load_dataset("wine")
    # A run has tables of several widths, with redundant columns.
    doubled = X.join(X.add_suffix(" (copy)"))
    return {
        "Wine": SplitProblem(VariantTable(X), y, 0).given(),
        "Wine with every column twice": SplitProblem(VariantTable(doubled), y, 0).given(),
        "Planted classes, k = 2": _planted("classification"),
        "Planted regression, k = 2": _planted("regression"),
    }


def _planted(task: str) -> Given:
    random = np.random.default_rng(derive_seed(0, "trial"))
    X = random.random((150, PARENTS[-1] + 1))
    y: np.ndarray = X[:, PARENTS] @ [2, 3] + random.normal(scale=0.1, size=len(X))
    if task == "classification":
        y = y.argsort().argsort() * 3 // len(y)
    return Given(X, y, inner_folds(y, 0, task=task), task, k=len(PARENTS), answer=PARENTS)
