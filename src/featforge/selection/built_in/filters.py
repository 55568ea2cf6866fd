"""Information gain and JMI."""

from featforge.selection.contract import Choice, Given
from featforge.selection.cut import cut
from featforge.selection.filters import information_gain_ranking, jmi_ranking


def ranking(given: Given, seed: int) -> Choice:
    return cut(given, information_gain_ranking(given.X, given.y))


def jmi(given: Given, seed: int, *, bins: int = 5) -> Choice:
    return cut(given, jmi_ranking(given.X, given.y, bins))
