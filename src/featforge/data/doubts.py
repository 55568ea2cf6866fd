"""What was read in one way, but may have been meant in another."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from featforge.data.numerals import IDENTIFIER, find_numbers, is_number
from featforge.data.roles import row_labels
from featforge.data.sheet import NO_NUMBER, Sheet
from featforge.data.values import plainest

_MOST_SPELLINGS = 5


def doubts(sheet: Sheet, frame: pd.DataFrame, target: str | None = None) -> Iterator[str]:
    """Point out numbers that became text, classes spelled in two ways, and stray row labels."""
    labels = row_labels(sheet)
    for position, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        if name == target:
            if not pd.api.types.is_numeric_dtype(frame[name]):
                yield from islice(_respellings(sheet, name, cells), _MOST_SPELLINGS)
        elif name in labels:
            if position >= len(labels) and name not in sheet.index:
                yield f"column {position + 1} has no name of its own, so it is taken for row labels"
        elif name in frame and name not in sheet.declared and frame[name].dtype == "category":
            stripped = [cell.strip() for cell in cells]
            for cell, cause in islice(_why_text(stripped), 1):
                where = sheet.place(stripped.index(cell), name)
                yield f"{where}: {cell[:40]!r} {cause}, so the column is text"


def _why_text(cells: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the cells that keep a column of numbers from being numeric, with the cause."""
    present = [cell for cell in dict.fromkeys(cells) if cell.lower() not in NO_NUMBER]
    if all(map(is_number, present)):
        for cell in filter(IDENTIFIER.fullmatch, present):
            yield cell, "has a leading zero" if cell[0] == "0" else "has 20 digits or more"
    elif (mixture := find_numbers(cells)) and (word := mixture.inexact()):
        yield word, "is not a number"


def _respellings(sheet: Sheet, name: str, cells: Sequence[str]) -> Iterator[str]:
    """Name each class that differs only slightly from a commoner one."""
    classes = [cell.strip() for cell in cells]
    spellings = defaultdict(list)
    for spelling, _ in Counter(filter(None, classes)).most_common():
        spellings[plainest(spelling)].append(spelling)
    for usual, *others in spellings.values():
        for other in others:
            # Two forms of one accent look the same unless they are spelled out.
            same = unicodedata.normalize("NFC", usual) == unicodedata.normalize("NFC", other)
            show = ascii if same else repr
            yield (
                f"{sheet.place(classes.index(other), name)}: {show(other)} and {show(usual)} are "
                "read as two classes; if they are one, spell them alike"
            )
