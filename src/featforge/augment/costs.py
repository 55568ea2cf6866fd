"""What making a variant is expected to cost. No result depends on these figures."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from featforge.augment.parameters import METHODS, default_group_size

if TYPE_CHECKING:
    from featforge.augment.catalogue import Variant

Settings = Mapping[str, Any]

# The first generations are the dearest, as little is remembered yet: they add this many.
_FIRST_GENERATIONS = 20
_GPLEARN_SLOWDOWN = 400


class Cost(NamedTuple):
    """CPU time on one thread, without start-up, and the process's peak memory."""

    seconds: float
    memory_mb: float


def gpmvrfc(rows: int) -> float:
    """Return the seconds for one group at the default budget."""
    return 1 + 5e-4 * rows**1.45


def gprfc(rows: int) -> float:
    """Return the seconds for one source at the default budget."""
    return 0.4 + 2.5e-3 * rows


def stealth(rows: int) -> float:
    """Return the seconds for one group at the default budget."""
    return 2 + 8e-3 * rows


def adversarial(rows: int) -> float:
    """Return the seconds for one group at the default budget."""
    return 2 + 8e-3 * rows


def n_groups(columns: int, settings: Settings) -> int:
    """Return how many groups are evolved, if every column is usable."""
    groups = columns // (settings["group_size"] or default_group_size(columns))
    return min(groups, settings["max_groups"] or groups)


def control(variant: "Variant", rows: int, columns: int, settings: Settings) -> Cost:
    """Estimate a variant that only groups the columns and applies a recipe."""
    width = variant.width(columns, settings)
    return Cost(width * (1e-3 + rows * 3e-7), 200 + rows * width * 6e-5)


def search(
    variant: "Variant", rows: int, columns: int, settings: Settings, each: Callable[[int], float]
) -> Cost:
    """Estimate an evolved variant, given the seconds for one group at the default budget."""
    usual, sample = METHODS[variant.method], min(rows, settings["max_rows"] or rows)
    budget = settings["population_size"] / usual.population_size
    budget *= (settings["generations"] + _FIRST_GENERATIONS) / (
        usual.generations + _FIRST_GENERATIONS
    )
    if settings["engine"] == "gplearn":
        budget *= _GPLEARN_SLOWDOWN
    table = control(variant, rows, columns, settings)
    return Cost(
        table.seconds + n_groups(columns, settings) * each(sample) * budget,
        table.memory_mb + 250 + min(sample * 0.1, 750),
    )
