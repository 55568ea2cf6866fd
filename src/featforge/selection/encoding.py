# FORWARDER
from typing import Any

from featforge.data.encoding import filled, kinds_of, scaled, to_values  # noqa: F401


def as_numbers(table: Any, train: Any) -> Any:
    return filled(to_values(table), kinds_of(table), train)


def as_dates(column: Any) -> Any:
    return column if column.dtype.kind == "M" else None
