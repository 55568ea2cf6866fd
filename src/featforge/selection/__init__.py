"""Feature selectors."""

from typing import TYPE_CHECKING

from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge.selection.combined.selector import CombinedSelector
    from featforge.selection.sequential import SequentialSelector

__all__ = ["CombinedSelector", "SequentialSelector"]
__getattr__, __dir__ = lazy_exports(
    __name__, CombinedSelector="combined.selector", SequentialSelector="sequential"
)
