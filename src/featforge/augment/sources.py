"""How a table's sources fall into groups, and what the columns created from them are called."""

from collections.abc import Iterable

import pandas as pd

from featforge._errors import InputError, list_names
from featforge._seeds import derive_seed
from featforge.augment.parameters import MIN_ROWS, default_group_size
from featforge.data.roles import Columns, non_sources

# Why a column is not a source.
REASONS = ("excluded", "not numeric", "nearly empty", "constant", "left over", "not chosen")


def group_columns(
    X: pd.DataFrame,
    size: int | None,
    leftover: str,
    exclude: Columns,
    max_groups: int | None,
    seed: int,
) -> tuple[list[tuple[str, ...]], dict[str, str], tuple[str, ...]]:
    """Cut the usable columns into consecutive groups of `size`, by default Equation 3's.

    Of more than `max_groups`, the seed chooses that many. A higher limit only adds groups.
    Return the groups, why each other column is in none, and which of those to drop.
    """
    if len(X) < MIN_ROWS:
        raise InputError(f"too few rows: the table has {len(X)} sample(s), and needs {MIN_ROWS}")
    unused = non_sources(X, exclude)
    usable = [name for name in X.columns if name not in unused]
    size = size or default_group_size(len(usable))
    if len(usable) < size:
        others = "".join(
            f"; {why}: {list_names(names)}" for why, names in by_reason(unused).items()
        )
        raise InputError(
            f"too few usable columns: a group needs {size}, and the table has {len(usable)} "
            f"feature(s) with numbers that vary{others}"
        )
    grouped = len(usable) - len(usable) % size
    unused |= dict.fromkeys(usable[grouped:], "left over")
    groups = [tuple(usable[start : start + size]) for start in range(0, grouped, size)]
    drawn = sorted(range(len(groups)), key=lambda index: derive_seed(seed, "groups", index))
    chosen = sorted(drawn[:max_groups])
    unused |= {
        name: "not chosen" for index in sorted(drawn[len(chosen) :]) for name in groups[index]
    }
    return [groups[index] for index in chosen], unused, dropped_columns(unused, leftover)


def named(X: pd.DataFrame) -> pd.DataFrame:
    """Call the columns x0, x1 and so on, if they are only numbered by position."""
    return X.add_prefix("x") if list(X.columns) == list(range(X.shape[1])) else X


def dropped_columns(unused: dict[str, str], leftover: str) -> tuple[str, ...]:
    """Return the columns that `leftover` leaves out of the output."""
    if leftover not in ("keep", "drop"):
        raise InputError(f"leftover must be 'keep' or 'drop', not {leftover!r}")
    droppable = ("constant", "left over") if leftover == "drop" else ()
    return tuple(name for name, why in unused.items() if why in droppable)


def by_reason(unused: dict[str, str]) -> dict[str, list[str]]:
    """Gather the unused columns' names under their reasons."""
    gathered = {reason: [name for name in unused if unused[name] == reason] for reason in REASONS}
    return {reason: names for reason, names in gathered.items() if names}


def created_names(taken: Iterable[str], prefix: str, groups: int, each: int) -> list[list[str]]:
    """Name the created columns `prefix_GROUP_COLUMN`, under a prefix that no column has yet."""
    folded = [name.casefold() for name in taken]
    stem, attempt = prefix, 1
    while any(name.startswith(f"{stem}_") for name in folded):
        attempt += 1
        stem = f"{prefix}{attempt}"
    return [[f"{stem}_{g}_{c}" for c in range(1, each + 1)] for g in range(1, groups + 1)]
