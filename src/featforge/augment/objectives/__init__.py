"""The objectives. In each module a plain class is the definition, and a compiled one its twin."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.gp.settings import SearchSettings


class SearchSetup(NamedTuple):
    """What an objective is made from: one search's sources and settings."""

    X: np.ndarray  # the sources, scaled to [0, 1]
    settings: SearchSettings
    seed: int
    objective: str = ""  # its name, for a class that serves several
    # For an objective that reads labels: each row's class, and this group's aim.
    labels: Any = None
    aim: Any = None


Function = Callable[[np.ndarray, np.ndarray], float]


class PlainFunction:
    """A user's function of the sources X and the created features Y, for the plain engine."""

    def __init__(self, X: np.ndarray, function: Function) -> None:
        self.X, self.function = X, function

    def valid(self, Y: np.ndarray) -> float:
        fitness = float(self.function(self.X.copy(), Y))
        if not np.isfinite(fitness):
            raise InputError(f"the objective returned {fitness}; it must return a finite number")
        return fitness

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)
