# FORWARDER
from typing import Any

from featforge.data import table
from featforge.data.encoding import as_frame as as_table  # noqa: F401
from featforge.data.sheet import listing

Labelled = table.Table


def check_table(X: Any, y: Any, task: Any = None, **options: Any) -> Any:
    made = table.check_table(X, y, task, **options)
    return table.replace(made, X=made.X.rename(columns=str))


def dropped_notes(X: Any, original: Any, leftover: str) -> list[str]:
    rule = "`leftover: drop` leaves out of a variant the columns that fill none of its groups."
    constant = listing("Dropped, as they are constant", X.columns.difference(original.columns))
    return [*constant, rule] if leftover == "drop" else []
