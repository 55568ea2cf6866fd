"""The second paper's combined selection."""

from typing import Any

from featforge.plugins.loading import build
from featforge.selection.combined.selector import CombinedSelector
from featforge.selection.contract import Choice, Given


def combined(given: Given, seed: int, **params: Any) -> Choice:
    selector = build(f"{CombinedSelector.__module__}.CombinedSelector", params, seed)
    return Choice(selector.fit(given.X, given.y).get_support(indices=True).tolist())
