"""GPMVRFC, GPRFC, their objectives, the controls and recipes."""

from typing import TYPE_CHECKING

from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge.augment.estimators import GPMVRFC, GPRFC
    from featforge.augment.recipe import Recipe

__all__ = ["GPMVRFC", "GPRFC", "Recipe"]
__getattr__, __dir__ = lazy_exports(
    __name__, GPMVRFC="estimators", GPRFC="estimators", Recipe="recipe"
)
