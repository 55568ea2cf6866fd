"""Selectors that judge columns by a statistic of the table, and fit no model to do so."""

from featforge.selection.filters.gain import information_gain_ranking, mdl_information_gain
from featforge.selection.filters.greedy import jmi_ranking

__all__ = ["information_gain_ranking", "jmi_ranking", "mdl_information_gain"]
