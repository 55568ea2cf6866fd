"""Problems to measure selectors on: what a selector is given, and how its choice is scored."""

from typing import TYPE_CHECKING

from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge.problems.designs import suite
    from featforge.problems.planting.sequence import planted
    from featforge.problems.splits.sequence import real

__all__ = ["planted", "real", "suite"]
__getattr__, __dir__ = lazy_exports(
    __name__, planted="planting.sequence", real="splits.sequence", suite="designs"
)
