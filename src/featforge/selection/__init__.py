"""Feature selectors."""

from typing import TYPE_CHECKING

from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge.selection.combined.selector import CombinedSelector
    from featforge.selection.filters.rankers import CMIM, JMI, MRMR, HSICLasso, InformationGain
    from featforge.selection.filters.subsets import CFS, FCBF, FOCI
    from featforge.selection.panel.selector import PanelSelector
    from featforge.selection.sequential import SequentialSelector

__all__ = [
    "CFS",
    "CMIM",
    "FCBF",
    "FOCI",
    "JMI",
    "MRMR",
    "CombinedSelector",
    "HSICLasso",
    "InformationGain",
    "PanelSelector",
    "SequentialSelector",
]
__getattr__, __dir__ = lazy_exports(
    __name__,
    CombinedSelector="combined.selector",
    PanelSelector="panel.selector",
    SequentialSelector="sequential",
    **dict.fromkeys(("InformationGain", "JMI", "MRMR", "CMIM", "HSICLasso"), "filters.rankers"),
    **dict.fromkeys(("CFS", "FCBF", "FOCI"), "filters.subsets"),
)
