"""featforge's own selector."""

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.panel.panel import Panel


def panel(given: Given, seed: int) -> Choice:
    found = Panel(given.X, given.y, given.task, np.random.default_rng(seed))
    return Choice(sorted(found.best(given.k or found.own_size(given.max_features)[0])))
