"""Recognising a table that has its features in rows, as tables of genes and microbes often do."""

import re
from collections.abc import Sequence

from featforge._errors import InputError
from featforge.data.cells import holds_numbers, is_word
from featforge.data.sheet import Numbers, Sheet

# What QIIME, BIOM and GEO call the column of features' names.
_FORMATS = re.compile(r"#\s?(?:otu|asv|feature)[ _]?id|id_ref", re.IGNORECASE)
# These may be the samples too, so they count only if the last column would be the target.
_FEATURES = re.compile(
    r"(?:otu|asv|feature|gene|probe|taxon|transcript)s?[ _.]?(?:id|name|symbol)?", re.IGNORECASE
)
_TARGETS = ("class", "label", "target", "outcome")
_SERIES = re.compile(r"(\D+)\d+")
_FEWEST_SAMPLES = 4


def refuse_transposed(sheet: Sheet, target: str | None, *, or_last: bool = False) -> None:
    """Refuse a table whose columns look like samples.

    `target` is the name that the user gave. With `or_last`, the last column stands in for it.
    """
    if cause := _cause(sheet, target, or_last):
        raise InputError(
            f"the table looks transposed, with its features in rows: {cause}. Save it with a row "
            "for each sample and a column for the target"
        )


def _cause(sheet: Sheet, target: str | None, or_last: bool) -> str | None:
    (corner, *names), (first, *columns) = sheet.names, sheet.columns
    if _FORMATS.fullmatch(corner):
        return f"its first column is {corner!r}"
    if isinstance(first, Numbers) or len(columns) < _FEWEST_SAMPLES:
        return None
    labels = [cell.strip().lower() for cell in first]
    if len(set(labels)) < len(labels):
        return None
    wanted = _TARGETS if target is None else (target.strip().lower(),)
    if not any(name.lower() in wanted for name in sheet.names):
        for name in filter(labels.__contains__, wanted):
            return f"{name!r} names {sheet.unit} {sheet.places[labels.index(name)]}, not a column"
    if _ends_with_classes(columns):
        return f"{sheet.unit} {sheet.places[-1]} holds classes, and the others numbers"
    if target is not None or not or_last or not _named_as_samples(corner, names):
        return None
    # A class has fewer values than the columns before it.
    *before, last = (len(set(column)) for column in columns)
    if last >= min(before) and all(map(holds_numbers, columns)):
        return f"{names[-1]!r} looks like one more sample (if it is the target, name it)"
    return None


def _ends_with_classes(columns: list[Sequence[str]]) -> bool:
    if any(isinstance(column, Numbers) or not is_word(column[-1]) for column in columns):
        return False
    repeat = 1 < len({column[-1].strip() for column in columns}) <= len(columns) / 2
    return repeat and all(holds_numbers(column[:-1]) for column in columns)


def _named_as_samples(corner: str, names: list[str]) -> bool:
    stems = {series and series[1] for series in map(_SERIES.fullmatch, names)}
    one_series = len(stems) == 1 and None not in stems
    return bool(_FEATURES.fullmatch(corner)) or (one_series and not _SERIES.fullmatch(corner))
