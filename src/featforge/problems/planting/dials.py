"""The settings of a planted problem. Nothing heavy is imported here."""

from collections.abc import Iterable
from itertools import product
from numbers import Integral, Real
from typing import Any, NamedTuple

from featforge._errors import InputError

FEWEST_IN_CLASS = 5  # one for each inner fold
MOST_CELLS = 20_000_000


class Dials(NamedTuple):
    """One value for each of `DIALS`. The defaults give suite v1's problems."""

    rows: int = 400
    columns: int | None = None  # twice the augmented table
    k: int | None = None  # 3 to 6, by the seed
    noise: float = 0.4
    decoys: int = 0
    classes: int | None = None  # 2 or 3, by the seed
    rare: float | None = None  # classes of equal size
    ordered: bool = True
    tails: int | None = None  # normal noise
    purity: float = 1.0
    correlation: float = 0.9
    #: The fewest blocks of sources. It is no dial: a sweep sets it to keep its problems alike.
    blocks: int = 1


WIDE_COLUMNS = 1000
WIDE = Dials(rows=200, columns=WIDE_COLUMNS)


class Dial(NamedTuple):
    """A setting that a user may turn, or sweep."""

    meaning: str
    kind: type
    least: float = 0
    most: float = 1
    #: It does nothing without one of these tasks or shapes.
    needs: tuple[str, ...] = ()


DIALS = {
    "rows": Dial("the number of rows", int, 20, 100_000),
    "columns": Dial("about how many columns there are", int, 1, 20_000),
    # The learners multiply, and the built-in searches rank, up to 20 columns.
    "k": Dial("the number of parents", int, 1, 20),
    "noise": Dial("the noise's scale, where the signal's is 1", float, 0, 100),
    "decoys": Dial("the number of sources that are noisy copies of the signal", int, 0, 20),
    "classes": Dial("the number of classes", int, 2, 20, ("classification",)),
    "rare": Dial("the share of rows in each class but one", float, 0, 0.5, ("classification",)),
    "ordered": Dial("whether classes rise with the signal", bool, 0, 1, ("classification",)),
    "tails": Dial("the degrees of freedom of heavy-tailed noise", int, 1, 30),
    "purity": Dial("the products' share of the signal", float, 0, 1, ("pairs", "triples")),
    "correlation": Dial("the correlation of two suppressors", float, 0, 0.99, ("suppressors",)),
}


def grid(**dials: Any) -> list[dict[str, Any]]:
    """Check some dials, each a value or a list of them, and return every combination."""
    listed = {}
    for name, given in dials.items():
        if given is not None:
            several = isinstance(given, Iterable) and not isinstance(given, str)
            values = [_checked(name, value) for value in (given if several else [given])]
            if not values:
                raise InputError(f"the list for {name} is empty")
            listed[name] = list(dict.fromkeys(values))
    return [dict(zip(listed, values, strict=True)) for values in product(*listed.values())]


def cell_of(dial: str) -> str:
    """Return a dial's column in tidy rows, where `columns` is the selection."""
    return "width" if dial == "columns" else dial


def check_classes(dials: Dials) -> None:
    """Refuse classes that the rows can't fill."""
    classes = dials.classes or 3
    share = 1 / classes if dials.rare is None else dials.rare
    if share > 1 / classes:
        raise InputError(
            f"with {classes} classes rare must be {1 / classes:.3g} or less, not {share:g}"
        )
    smallest = dials.rows // classes if dials.rare is None else round(share * dials.rows)
    if smallest < FEWEST_IN_CLASS:
        raise InputError(
            f"a class would have {smallest} of the {dials.rows} rows, and needs {FEWEST_IN_CLASS}"
        )


def _checked(name: str, value: Any) -> Any:
    _, kind, least, most, _ = DIALS[name]
    if kind is bool:
        if value not in (True, False):
            raise InputError(f"{name} must be True or False, not {value!r}")
        return bool(value)
    number = isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if not number or not least <= value <= most:
        what = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {what} from {least} to {most:,}, not {value!r}")
    return kind(value)
