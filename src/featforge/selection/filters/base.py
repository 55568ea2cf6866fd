# FORWARDER
import numpy as np
from sklearn.utils.multiclass import type_of_target

from featforge._errors import InputError

# Whole numbers with more values than this may be a measurement, such as an age.
_MANY_VALUES = 20


def task_of(y: np.ndarray) -> str:
    """Return the task that a target's values suggest."""
    if y.dtype.kind == "f":
        measured = (y != y.round()).any() or len(np.unique(y)) > _MANY_VALUES
    else:
        measured = y.dtype.kind in "iu" and len(np.unique(y)) > max(_MANY_VALUES, len(y) / 5)
    return "regression" if measured else "classification"


def encoded(y: np.ndarray, task: str) -> np.ndarray:
    """Return a target as floats, or as classes numbered from 0."""
    if task == "regression":
        try:
            return y.astype(np.float64)
        except ValueError as error:
            raise InputError(f"regression needs a numeric target: {error}") from None
    if task != "classification":
        raise InputError(f"`task` must be 'auto', 'classification' or 'regression', not {task!r}")
    if type_of_target(y, input_name="y", raise_unknown=True) == "continuous":
        raise InputError("the target has fractions, so it isn't classes: use task='regression'")
    return np.unique(y, return_inverse=True)[1]
