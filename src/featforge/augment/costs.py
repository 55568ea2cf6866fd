"""What making a variant is expected to cost. No result depends on these figures."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from featforge.augment.parameters import METHODS, can_sample, default_group_size, defaults

if TYPE_CHECKING:
    from featforge.augment.catalogue import Variant

Settings = Mapping[str, Any]

# The first generations are the dearest, as little is remembered yet: they add this many.
_FIRST_GENERATIONS = 20
_GPLEARN_SLOWDOWN = 400
SUGGESTED_SAMPLE = 128  # for `sample_rows`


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
    seconds = each(sample)
    if size := settings["sample_rows"]:
        # The trees and their differences still take every row.
        seconds = min(seconds, 1 + 4.5e-3 * sample + (seconds - 1) * size / sample)
    table = control(variant, rows, columns, settings)
    return Cost(
        table.seconds + n_groups(columns, settings) * seconds * budget,
        table.memory_mb + 250 + min(sample * 0.1, 750),
    )


def saved_by_sampling(variant: "Variant", rows: int, columns: int, arguments: Settings) -> float:
    """Return the seconds that the suggested `sample_rows` would save, if it can be turned on."""
    settings = defaults(variant.method) | dict(arguments)
    takes_it = "sample_rows" in variant.settings and can_sample(settings, variant.method)
    if settings["sample_rows"] or not takes_it:
        return 0
    sampled = variant.cost(rows, columns, settings | {"sample_rows": SUGGESTED_SAMPLE})
    return variant.cost(rows, columns, settings).seconds - sampled.seconds


def suggest_sampling(setting: str, saved: float, total: float) -> Iterator[str]:
    """Suggest `sample_rows`, spelt as `setting`, if it would save much of a run's `total`."""
    if saved > max(60, total / 4):
        yield (
            f"{setting.format(SUGGESTED_SAMPLE)} would save about {saved / 60:,.0f} of this run's "
            f"{total / 60:,.0f} CPU minutes, and give other columns of about the same fitness."
        )
