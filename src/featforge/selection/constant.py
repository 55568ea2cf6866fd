"""Constant columns come last, whatever the selector.

They say nothing, yet many selectors would take them early: they are redundant with no column, and
never lower an inner score. So a selector isn't shown them.
"""

from collections.abc import Callable

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.cut import depth


def constants_last(choose: Callable[[Given], Choice], given: Given) -> Choice:
    """Choose among the columns that vary. The others only make up k, or end a whole ranking."""
    varies = np.ptp(given.X, axis=0) > 0
    if varies.all() or not varies.any():
        return choose(given)
    shown, constant = np.flatnonzero(varies), np.flatnonzero(~varies).tolist()
    X_test = None if given.X_test is None else given.X_test[:, shown]
    choice = choose(given._replace(X=given.X[:, shown], X_test=X_test))
    columns = shown[list(choice.columns)].tolist() + constant[: max(0, (given.k or 0) - len(shown))]
    if choice.ranking is None:
        return choice._replace(columns=columns)
    ranking = shown[list(choice.ranking)].tolist()
    if len(ranking) == len(shown):
        ranking = (ranking + constant)[: depth(given)]
    return choice._replace(columns=columns, ranking=ranking)
