"""A user's function as the objective, for the gplearn engine."""

from collections.abc import Callable

import numpy as np

from featforge._errors import InputError

Function = Callable[[np.ndarray, np.ndarray], float]


class PlainFunction:
    """A user's function of the sources X and the created features Y."""

    def __init__(self, X: np.ndarray, function: Function) -> None:
        self.X, self.function = X, function

    def valid(self, Y: np.ndarray) -> float:
        fitness = float(self.function(self.X.copy(), Y))
        if not np.isfinite(fitness):
            raise InputError(f"the objective returned {fitness}; it must return a finite number")
        return fitness

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)
