"""How numbers are written, and whether a column of text is really one of numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from featforge.data.sheet import NO_NUMBER

_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}"
_CURRENCY = "$€£¥₹"
# Leading zeros and more digits than an int64 holds are marks of an identifier.
IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{20,}")
_WITH_UNIT = re.compile(
    rf"([-+{_MINUS}]?)([{_CURRENCY}]?)\s*+(.*[0-9])\s*((?:[^\W\d_]|[%‰°{_CURRENCY}])[^\d\s]*)?"
)
# As accounts write it.
_NEGATIVE = re.compile(r"\((.+)\)|(.*[0-9])-")
_FULL_WIDTH = dict(zip(range(0xFF01, 0xFF5F), range(ord("!"), ord("~") + 1), strict=True))
_LONGEST_NUMBER = 60

# Fewer different numbers than this may be categories, such as 2, 4 and "more".
MANY_NUMBERS = 10
_MANY_FOR_TARGET = 30
_RARE = 0.1


class Notation:
    """A way to write numbers: a decimal mark, and perhaps marks between thousands."""

    def __init__(self, decimal: str, thousands: str) -> None:
        grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_GROUPING}][0-9]{{3}})+"
        digits = rf"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
        pattern = rf"[-+{_MINUS}]?(?:(?:{digits})(?:e[+-]?[0-9]+)?|inf|infinity)"
        self.reads = re.compile(pattern, re.IGNORECASE).fullmatch
        self._plain = str.maketrans(decimal + _MINUS, ".-", thousands + _GROUPING)

    def plain(self, cell: str) -> str:
        """Return a number with a decimal point and no other marks."""
        return cell.translate(self._plain)


POINT, COMMA = Notation(".", ","), Notation(",", ".")


def is_number(cell: str) -> bool:
    """Return whether a cell is a plain number in either notation."""
    return bool(POINT.reads(cell) or COMMA.reads(cell))


@dataclass(frozen=True)
class Mixture:
    """The different cells of a column that holds numbers, but not only plain ones."""

    # Each cell that holds a number, with the number's text.
    numbers: dict[str, str]
    # What those cells have besides, such as % or mg.
    unit: str
    words: list[str]

    def inexact(self) -> str | None:
        """Return a word such as <0.01 or 12a, whose value a gap would lose."""
        short = (word for word in self.words if len(word.split()) <= 3)
        return next((word for word in short if any(map(str.isdigit, word))), None)


def find_numbers(cells: Iterable[str], *, target: bool = False) -> Mixture | None:
    """Return the numbers among stripped cells, or None if the column is one of categories.

    It is one of numbers if it has many different ones, or if its words are rare. A target needs
    more, since its numbers may be classes.
    """
    counts = Counter(cell for cell in cells if cell.lower() not in NO_NUMBER)
    by_unit: dict[str, dict[str, str]] = defaultdict(dict)
    for cell in counts:
        number, unit = _without_unit(cell)
        if number:
            by_unit[unit][cell] = number
    unit = max(by_unit, key=lambda unit: len(by_unit[unit]), default="")
    numbers = by_unit[unit]
    found = Mixture(numbers, unit, [cell for cell in counts if cell not in numbers])
    if any(map(IDENTIFIER.fullmatch, numbers.values())):
        return None
    outnumber = len(numbers) > len(found.words)
    if len(numbers) >= (_MANY_FOR_TARGET if target else MANY_NUMBERS):
        # Whole numbers among as many words are codes, but fractions are measurements.
        fractions = sum("." in number or "," in number for number in numbers.values())
        return found if outnumber or fractions >= MANY_NUMBERS else None
    rare = sum(counts[word] for word in found.words) <= _RARE * counts.total()
    return found if outnumber and rare and not (target or found.inexact()) else None


def _without_unit(cell: str) -> tuple[str, str]:
    """Return a cell's number and its unit, or nothing if it is a word."""
    if len(cell) > _LONGEST_NUMBER:
        return "", ""
    cell = cell.translate(_FULL_WIDTH)
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if is_number(cell):
        return cell, ""
    if parts := _WITH_UNIT.fullmatch(cell):
        sign, currency, digits, unit = parts.groups("")
        if (currency or unit) and is_number(sign + digits):
            return sign + digits, currency + unit
    return "", ""
