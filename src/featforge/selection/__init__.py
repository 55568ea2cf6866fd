"""Feature selectors."""

from typing import TYPE_CHECKING

from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge.selection.combined import CombinedSelector
    from featforge.selection.estimators import (
        CFS,
        CMIM,
        FCBF,
        FOCI,
        JMI,
        MRMR,
        HSICLasso,
        InformationGain,
        SequentialSelector,
    )
    from featforge.selection.panel.selector import PanelSelector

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
    CombinedSelector="combined",
    PanelSelector="panel.selector",
    **dict.fromkeys(("InformationGain", "JMI", "MRMR", "CMIM", "HSICLasso"), "estimators"),
    **dict.fromkeys(("CFS", "FCBF", "FOCI", "SequentialSelector"), "estimators"),
)
