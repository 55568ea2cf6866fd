"""The former home of these names."""

from featforge.augment.parameters import MIN_ROWS
from featforge.augment.sources import by_reason
from featforge.data.roles import source_values

__all__ = ["MIN_ROWS", "by_reason", "source_values"]
