"""What every objective is made from."""

from typing import Any, NamedTuple

import numpy as np

from featforge.gp.settings import SearchSettings


class Brief(NamedTuple):
    """One search's sources and settings."""

    X: np.ndarray  # the sources, scaled to [0, 1]
    settings: SearchSettings
    seed: int
    objective: str = ""  # its name, for a class that serves several
    # For an objective that reads labels: each row's class, and this group's aim.
    labels: Any = None
    aim: Any = None
