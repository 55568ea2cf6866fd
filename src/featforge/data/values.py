"""Turning the text of cells into numbers, categories and dates."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featforge._errors import InputError, list_names
from featforge.data.roles import is_row_label
from featforge.data.sheet import BLANK, NO_NUMBER, Cells, Numbers, Sheet, as_text

_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}"
_SYMBOLS = "$\N{CENT SIGN}-\N{YEN SIGN}\N{THAI CURRENCY SYMBOL BAHT}\u20a0-\u20c0"
# Other letters before a number make a name, such as P12.
_CODES = "AED|AUD|BDT|BRL|CAD|CHF|CNY|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|INR|JPY|KES|KRW|MXN|MYR|NGN"
_CODES += "|NOK|NZD|PHP|PKR|PLN|RMB|RUB|SAR|SEK|SGD|THB|TRY|USD|VND|ZAR"
_CURRENCY = rf"[A-Z]{{0,2}}[{_SYMBOLS}]|(?:Rs|Rp|Ksh|Tk|[Kk]r)\.?|zł|{_CODES}"
# Leading zeros and more digits than an int64 holds are marks of an identifier.
_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{20,}")
_UNIT = rf"""(?:[^\W\d_]|[%‰°"/{_SYMBOLS}])\D*(?:(?<=[mt])[23])?"""
_WITH_UNIT = re.compile(rf"([-+{_MINUS}]?)({_CURRENCY})?\s*+(.*?[0-9])\s*({_UNIT})?")
# As accounts write it.
_NEGATIVE = re.compile(r"\((.+)\)|(.*[0-9])-")
_FULL_WIDTH = dict(zip(range(0xFF01, 0xFF5F), range(ord("!"), ord("~") + 1), strict=True))
_LONGEST_NUMBER = 60
_EXACT_IN_FLOAT = 2**53
# Fewer different numbers than this may be categories, such as 2, 4 and "more".
_MANY_NUMBERS, _MANY_FOR_TARGET = 10, 30
_RARE = 0.1

_BLANK = as_text(BLANK)
_NO_NUMBER = as_text({"NaN", *(case(c) for c in NO_NUMBER for case in (str, str.upper, str.title))})

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_CLOCK = r"\d\d?:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
# Here the first two numbers may be the day and the month, in either order.
_DAY_AND_MONTH = r"(?:^|\s)(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<last>\d{4}|\d\d)"
# pandas would read much else as a date, such as 1st or 1.2.10.
_DATE = (
    rf"(?i)^(?:(?:[a-z]{{3,9}},? |{_CLOCK},? )?"
    r"(?:\d\d?(?:[-/]\d\d?|\.\d\d)[-/.](?:\d{4}|\d\d)|\d\d?\.\d\.\d{4}"
    rf"|\d{{4}}(?:[-/.]\d\d?[-/.]|\W{_MONTH}\W)\d\d?"
    rf"|(?:{_DAY}\W*{_MONTH}|{_MONTH}\W*{_DAY}\W)\W*(?:\d{{4}}|\d\d))(?:[T ,:].*)?"
    rf"|(?:19|20)\d\d(?:[-/]\d\d|\d{{4}}T\d.*)|(?:\d\d?[-/]|{_MONTH}\W+)(?:19|20)\d\d)$"
)
# Spellings that pandas can't read, each with one that it can.
_RESPELLINGS = {
    r"^(\d{4})[_年] ?(\d\d?)[_月] ?(\d\d?)日?": r"\1-\2-\3 ",
    r"^(\d+)\. (\d+)\. (\d+)": r"\1.\2.\3",
    r"^(\d\d[A-Za-z]{3}\d{4}):": r"\1 ",  # SAS
    r"^([A-Za-z]{3}-\d\d)$": r"1-\1",  # Excel's Jan-20
    r" (\d\d?)\.(\d\d)$": r" \1:\2",
    r" [A-Z]{2,3}T\b": "",  # a time zone's name
}
for _quarter, _month in enumerate(["01", "04", "07", "10"], start=1):
    _RESPELLINGS[rf"^(?:(\d{{4}})\W?Q{_quarter}|Q{_quarter}\W?(\d{{4}}))$"] = rf"\1\2-{_month}"


class _Notation:
    """A way to write numbers: a decimal mark, and perhaps marks between thousands."""

    def __init__(self, decimal: str, thousands: str) -> None:
        self._decimal, self._marks = decimal, f"[{thousands}{_GROUPING}]"
        lakhs = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|" if thousands == "," else ""
        grouped = rf"{lakhs}[1-9][0-9]{{0,2}}(?:{self._marks}[0-9]{{3}})+"
        digits = rf"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
        self._pattern = rf"(?i)^[-+{_MINUS}]?(?:(?:{digits})(?:e[+-]?[0-9]+)?|inf|infinity)$"
        self.reads = re.compile(self._pattern).match

    def reads_all(self, cells: pa.Array) -> bool:
        """Return whether each cell that isn't null is a number."""
        return pc.all(pc.match_substring_regex(cells, self._pattern), min_count=0).as_py()

    def plain(self, cells: pa.Array) -> pa.Array:
        """Return numbers with a decimal point and no other marks."""
        bare = pc.replace_substring_regex(cells, self._marks, "")
        return pc.replace_substring(pc.replace_substring(bare, self._decimal, "."), _MINUS, "-")


_POINT, _COMMA = _Notation(".", ","), _Notation(",", ".")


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


class _Text:
    """A column's cells, and the notations in which they can be read as numbers."""

    def __init__(self, sheet: Sheet, position: int, *, is_target: bool, required: bool) -> None:
        self.sheet, self.name, self.required = sheet, sheet.names[position], required
        column = sheet.columns[position]
        self.stored = column.stored
        self.mixture: Mixture | None = None
        self.readings: list[_Notation] = []
        if self.name in sheet.declared and not required:
            self.cells = column.stripped()
            return
        # Most columns are plain numbers, and converting them is quicker than any look at them.
        plain = _to_numbers(column.text)
        if plain is not None and not np.isnan(plain).any():
            self.cells = column.text
            self._read(self.cells, plain)
        else:
            self.cells = column.stripped()
            self._read(_without(self.cells, _BLANK if is_target and not required else _NO_NUMBER))
        if not self.readings and self.name and self.name not in sheet.declared:
            self.mixture = find_numbers(self.cells, target=is_target)
            if self.mixture and not self.mixture.inexact():
                self._read(_mapped(self.cells, self.mixture.numbers))
        if required and not self.readings:
            self._refuse_words()
        if (self.stored or self.name in sheet.declared) and _POINT in self.readings:
            self.readings = [_POINT]

    def _read(self, numerals: pa.Array, values: np.ndarray | None = None) -> None:
        """Find the notations of `numerals`: the cells without their units, and null for gaps."""
        self.numerals = numerals
        first = numerals.drop_null()[:8].to_pylist()
        possible = [notation for notation in (_POINT, _COMMA) if all(map(notation.reads, first))]
        if self.name in self.sheet.declared:
            possible = [notation for notation in possible if notation is _POINT]
        self.values = _to_numbers(numerals) if values is None and _POINT in possible else values
        whole = self.values is not None and not _has_fractions(self.values)
        if self.values is not None and self.values.dtype.kind == "i":
            self.readings = possible
        else:
            plain = [] if self.values is None else [_POINT]
            self.readings = [n for n in possible if n in plain or n.reads_all(numerals)]
        only_marks = not first and _without(self.cells, _BLANK).null_count < len(numerals)
        named = self.readings and (whole or self.values is None) and _identifier(numerals)
        if not self.required and (only_marks or named):
            self.readings = []

    def _refuse_words(self) -> None:
        readings = [_POINT] if self.name in self.sheet.declared else [_POINT, _COMMA]
        for cell in self.numerals.unique().drop_null().to_pylist():
            readings = [notation for notation in readings if notation.reads(cell)]
            if not readings:
                raise InputError(f"{self.quote(cell)} is not a number like the others")

    def quote(self, cell: str) -> str:
        """Say where a cell first is, and what it holds."""
        row = max(self.cells.index(cell).as_py(), self.numerals.index(cell).as_py())
        return f"{self.sheet.place(row, self.name)}: {cell[:40]!r}"

    def notation(self, certain: set[_Notation]) -> _Notation | None:
        """Settle the notation, by the rest of the file where 1,234 could be either."""
        separator = self.sheet.separator
        # Beside decimal points, "1,2" in a comma file is a list.
        is_list = self.readings == [_COMMA] and _POINT in certain and separator == ","
        if len(self.readings) < 2:
            return None if is_list and not self.required else next(iter(self.readings), None)
        if self.values is not None and self.values.dtype.kind == "i":
            return _POINT
        marked = next(iter(_matching(self.numerals, "[.,]")[:1].to_pylist()), None)
        if marked is None:
            return _POINT
        if len(certain) == 1:
            return next(iter(certain))
        if "," in marked and separator == ";":
            return _COMMA
        beside_hundreds = len(_matching(self.numerals, "^[0-9]{3}$")) > 0
        if "." in marked and not (beside_hundreds and separator in (";", None)):
            return _POINT
        raise InputError(
            f"{self.quote(marked)} may have a decimal mark or a thousands mark; save the numbers "
            "with decimal points and no thousands marks"
        )

    def numbers(self, notation: _Notation) -> tuple[Any, pa.Array]:
        """Return the numbers, and the cells with a decimal point and no thousands marks."""
        values, plain, cells = self.values, self.numerals, self.cells
        if values is None or notation is _COMMA:
            plain = notation.plain(self.numerals)
            values, cells = _to_numbers(plain), pc.coalesce(plain, cells)
        assert values is not None
        if self.mixture:
            written = self.mixture.numbers
            respelled = notation.plain(as_text(written.values())).to_pylist()
            pairs = zip(written.items(), respelled, strict=True)
            with_units = {cell: cell.replace(old, new) for (cell, old), new in pairs}
            cells = pc.coalesce(_mapped(self.cells, with_units), self.cells)
        _check_finite(self.sheet, self.name, values, Cells(self.cells))
        if values.dtype.kind == "f" and (np.abs(values) >= _EXACT_IN_FLOAT).any():
            return _long_integers(plain, values), cells
        return values, cells


def to_frame(
    sheet: Sheet,
    target: str | None = None,
    numeric: Collection[str] = (),
    missing: Collection[Any] = (),
) -> pd.DataFrame:
    """Type each column, and respell the sheet's numbers with a point and no thousands marks.

    The columns in `numeric`, and those that the file declares so, must hold numbers. The target's
    classes stay plain text, and so do numbers among which a cell such as <0.01 can't be read. The
    codes in `missing` become gaps. The sheet records what was passed over.
    """
    if missing:
        codes = as_text({str(code).strip() for code in missing})
        sheet.columns = [_emptied(column, codes) for column in sheet.columns]
    typed, texts, wanted = {}, {}, set(numeric)
    for position, (name, column) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        required = name in wanted or sheet.declared.get(name) == "number"
        if isinstance(column, Numbers) and required:
            _check_finite(sheet, name, column.values, column)
            typed[name] = column.values
        else:
            texts[position] = _Text(sheet, position, is_target=name == target, required=required)
    # A workbook's stored numbers have points however its text is written.
    certain = {t.readings[0] for t in texts.values() if len(t.readings) == 1 and not t.stored}
    only_stored = not certain and any(text.stored for text in texts.values())
    mixed = []
    for position, text in texts.items():
        # Failing other text, stored fractions make 1,250 a thousand, as points do in a CSV.
        beside_points = only_stored and text.readings and len(_matching(text.numerals, ","))
        if notation := text.notation({_POINT} if beside_points else certain):
            typed[text.name], respelled = text.numbers(notation)
            sheet.columns[position] = Cells(respelled)
            mixed += [text] if text.mixture else []
        else:
            typed[text.name] = _categories(text, is_target=text.name == target)
    sheet.notes += _describe(mixed)
    return without_codes(pd.DataFrame({name: typed[name] for name in sheet.names}), missing)


def to_typed(
    sheet: Sheet, target: str | None, categories: Collection[str], missing: Collection[Any]
) -> pd.DataFrame:
    """Do as `to_frame`, and read dates too. The user declares `categories` and `missing` codes."""
    for name, column in zip(sheet.names, sheet.columns, strict=True):
        # Digits that a file stores as text may be codes, but many fractions are measurements.
        found = sheet.declared.get(name) == "text" and find_numbers(column.stripped())
        if found and sum(not cell.isdigit() for cell in found.numbers) >= _MANY_NUMBERS:
            del sheet.declared[name]
    nominal = {name: kind for name, kind in sheet.declared.items() if isinstance(kind, list)}
    sheet.declared.update((name, "text") for name in categories if name not in nominal)
    frame = to_frame(sheet, target, missing=missing)
    for name in frame.columns[frame.dtypes == "category"].difference(list(categories), sort=False):
        if name == target or is_row_label(name) or name in nominal:
            continue
        try:
            if (read := _to_dates(sheet, name, frame[name])) is not None:
                frame[name] = read
        except InputError as error:
            sheet.unread[name] = str(error)
            frame[name] = frame[name].astype(frame[name].cat.categories.dtype)
    return frame


def _emptied(column: Cells, codes: pa.Array) -> Cells:
    if isinstance(column, Numbers):
        return column
    text = pc.if_else(pc.is_in(column.stripped(), codes), "", column.text)
    return Cells(text, stored=column.stored)


def without_codes(frame: pd.DataFrame, missing: Collection[Any]) -> pd.DataFrame:
    """Put gaps where a typed table has one of the codes for no data, as a number or as text."""
    if not missing:
        return frame
    numbers = pd.to_numeric(pd.Series(list(missing), dtype=object), errors="coerce").dropna()
    codes = [*numbers, *numbers.astype("float32"), *map(str, missing)]
    # True equals 1, but is no code.
    return frame.mask(frame.isin(codes) & (frame.dtypes != "bool").to_numpy())


def find_numbers(cells: pa.Array, *, target: bool = False) -> Mixture | None:
    """Return the numbers among stripped cells, or None if the column is one of categories.

    It is one of numbers if it has many different ones, or if its words are rare. A target needs
    more, since its numbers may be classes.
    """
    distinct, rows = cells.value_counts().flatten()
    # A long column of names or dates soon shows what it is.
    if not any(_without_unit(cell)[0] for cell in distinct[:: len(distinct) // 1000 + 1].tolist()):
        return None
    pairs = zip(distinct.tolist(), rows.tolist(), strict=True)
    counts = {cell: n for cell, n in pairs if cell.lower() not in NO_NUMBER}
    by_unit: dict[str, dict[str, str]] = defaultdict(dict)
    for cell in counts:
        number, unit = _without_unit(cell)
        if number:
            by_unit[unit][cell] = number
    unit = max(by_unit, key=lambda unit: len(by_unit[unit]), default="")
    # Zero is the same in any unit, so it often goes without.
    numbers = by_unit[unit] | {c: n for c, n in by_unit[""].items() if not n.strip("0.,")}
    found = Mixture(numbers, unit, [cell for cell in counts if cell not in numbers])
    if any(map(_IDENTIFIER.fullmatch, numbers.values())):
        return None
    outnumber = len(numbers) > len(found.words)
    if len(numbers) >= (_MANY_FOR_TARGET if target else _MANY_NUMBERS):
        # Whole numbers among as many words are codes, but fractions are measurements.
        fractions = sum("." in number or "," in number for number in numbers.values())
        return found if outnumber or fractions >= _MANY_NUMBERS else None
    rare = sum(counts[word] for word in found.words) <= _RARE * sum(counts.values())
    return found if outnumber and rare and not (target or found.inexact()) else None


def _to_dates(sheet: Sheet, name: str, column: pd.Series) -> pd.Series | None:
    """Return a column of categories as dates, or None if it holds none. Words become gaps.

    Times of day become seconds after midnight.
    """
    counts = column.value_counts(sort=False).set_axis(column.cat.categories)
    cells = _matching(pa.array(counts.index.array, pa.large_string()), r"\d")
    names = pd.Index(cells.to_pandas())
    if len(_matching(cells, f"^{_CLOCK}$")) == len(cells) >= _MANY_NUMBERS:
        moments = pd.Series(_parse_dates("1970-01-01 " + names, False), names)
        seconds = (moments - pd.Timestamp(0)).dt.total_seconds()
        return None if seconds.hasnans else _by_category(seconds, column)
    if not len(_matching(_respelled(pa.concat_arrays([cells[:3], cells[-3:]])), _DATE)):
        return None
    cells = _respelled(cells)
    found = np.asarray(pc.match_substring_regex(cells, _DATE))
    parts = pc.extract_regex(cells, _DAY_AND_MONTH)
    either = found & np.asarray(parts.is_valid())
    first, second, last = (np.asarray(p.cast(pa.int64())) for p in parts.filter(either).flatten())
    day_first, month_first = (first > 12).any(), (second > 12).any()
    # Few first numbers and many last ones, as in 22/03/27, may be years and days.
    year_first = day_first and last.max() <= 31 and 2 * len(set(first)) < len(set(last))
    dates = pd.Series(pd.NaT, names, "datetime64[us]")
    dates[either] = _parse_dates(cells.filter(either), bool(day_first))
    dates[found & ~either] = _parse_dates(cells.filter(found & ~either), False)
    unread = names[dates.isna()]
    words = [cell for cell in counts.index.difference(names) if cell.lower() not in NO_NUMBER]
    others = [*unread, *(words if found.sum() < _MANY_NUMBERS else ())]
    if counts[others].sum() > _RARE * counts.sum():
        return None
    if len(unread):
        cell, cause = unread[0], "is not a date like the others"
    elif year_first or (day_first == month_first and (first != second).any()):
        cell = names[either][(first != second).argmax()]
        other = "year" if year_first else "month"
        cause = f"may have the day or the {other} first, and its column doesn't settle which"
    else:
        return _by_category(dates, column)
    raise InputError(
        f"{sheet.place(int((column == cell).argmax()), name)}: {cell[:40]!r} {cause}; write dates "
        "as 2024-05-31, or name the column in `categories` (--category) or `hide` (--hide)"
    )


def _by_category(values: pd.Series, column: pd.Series) -> pd.Series:
    """Return each row's value, from those of some categories."""
    known = values.reindex(column.cat.categories).reset_index(drop=True)
    return known.reindex(column.cat.codes).set_axis(column.index)


def _respelled(cells: pa.Array) -> pa.Array:
    for pattern, usual in _RESPELLINGS.items():
        cells = pc.replace_substring_regex(cells, pattern, usual)
    return pc.utf8_trim_whitespace(cells)


def _parse_dates(cells: pa.Array | pd.Index, day_first: bool) -> np.ndarray:
    """Read as many as can be as ISO 8601, then in the first one's format, and then one by one."""
    text, dates = np.array(cells.tolist(), object), np.full(len(cells), "NaT", "datetime64[us]")
    for form in ("ISO8601", None, "mixed"):
        left = np.isnat(dates)
        with catch_warnings(action="ignore", category=UserWarning):
            read = pd.to_datetime(text[left], "coerce", day_first, utc=True, format=form)
        dates[left] = read.tz_localize(None)
    return dates


def _without(cells: pa.Array, gaps: pa.Array) -> pa.Array:
    is_gap = pc.is_in(cells, gaps)
    return pc.if_else(is_gap, None, cells) if is_gap.true_count else cells


def _matching(cells: pa.Array, pattern: str) -> pa.Array:
    return cells.filter(pc.match_substring_regex(cells, pattern))


def _mapped(cells: pa.Array, new: dict[str, str]) -> pa.Array:
    """Return what `new` has for each cell, or else null."""
    return as_text(new.values()).take(pc.index_in(cells, as_text(new.keys())))


def _identifier(cells: pa.Array) -> str | None:
    """Return a cell whose digits are a name, and no amount."""
    return next(iter(_matching(cells.unique(), f"^(?:{_IDENTIFIER.pattern})$").to_pylist()), None)


def _to_numbers(numerals: pa.Array) -> np.ndarray | None:
    """Return plain numerals as floats, or as integers if all are; or None if one isn't plain."""
    try:
        # A conversion that fails is slow, so it is tried on a few cells first.
        if not _has_fractions(numerals[:100].cast(pa.float64()).to_numpy(zero_copy_only=False)):
            with suppress(pa.ArrowInvalid):
                signed = pc.starts_with(numerals[:100], "+").true_count
                digits = pc.utf8_ltrim(numerals, "+") if signed else numerals
                return digits.cast(pa.int64()).to_numpy(zero_copy_only=False)
        return numerals.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _has_fractions(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and bool((np.floor(values) < values).any())


def _long_integers(numerals: pa.Array, values: np.ndarray) -> Any:
    """Keep every digit of whole numbers that a float would round."""
    if len(_matching(numerals, "[.eE]")):
        return values
    try:
        return pd.array(numerals.cast(pa.int64()).to_pylist(), dtype="Int64")
    except pa.ArrowInvalid:
        return pd.Categorical(numerals.to_pylist())


def _check_finite(sheet: Sheet, name: str, values: np.ndarray, cells: Cells) -> None:
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise InputError(f"{sheet.place(row, name)}: {cells[row]!r} is an infinity")


def _without_unit(cell: str) -> tuple[str, str]:
    """Return a cell's number and its unit, or nothing if it is a word."""
    if len(cell) > _LONGEST_NUMBER:
        return "", ""
    cell = cell.translate(_FULL_WIDTH)
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if _is_number(cell):
        return cell, ""
    if parts := _WITH_UNIT.fullmatch(cell):
        sign, currency, digits, unit = parts.groups("")
        if (currency or unit) and _is_number(sign + digits):
            # One year and two years have one unit, but m and ms don't.
            return sign + digits, currency + re.sub(r"(?<=[a-z]{2})s\b", "", unit)
    return "", ""


def _is_number(cell: str) -> bool:
    return bool(_POINT.reads(cell) or _COMMA.reads(cell))


def _categories(text: _Text, *, is_target: bool) -> pd.Series:
    sheet, name, declared = text.sheet, text.name, text.sheet.declared.get(text.name)
    if isinstance(declared, list):
        unknown = pc.invert(pc.is_in(text.cells, as_text([*declared, ""])))
        if (row := unknown.index(True).as_py()) >= 0:
            cell = text.cells[row].as_py()
            raise InputError(f"{sheet.place(row, name)}: {cell!r} is not a declared value")
        codes = pc.index_in(text.cells, as_text(declared)).fill_null(-1)
        return pd.Series(pd.Categorical.from_codes(codes.to_numpy(), declared))
    if is_target:
        return _without(text.cells, _BLANK).to_pandas()
    if word := text.mixture and text.mixture.inexact():
        sheet.unread[name] = (
            f"{text.quote(word)} is not a number like the others; write a number, or name it in "
            "`missing` (--missing), or name the column in `categories` (--category) or `hide`"
        )
        return _without(text.cells, _BLANK).to_pandas()
    encoded = text.cells.dictionary_encode()
    expected = declared or is_row_label(name)
    numerals = _without(encoded.dictionary, _NO_NUMBER)
    cell = not expected and _identifier(numerals)
    if cell and any(notation.reads_all(numerals) for notation in (_POINT, _COMMA)):
        cause = "has a leading zero" if cell[0] == "0" else "has 20 digits or more"
        sheet.warnings.append(f"{text.quote(cell)} {cause}, so the column is text")
    words = _without(encoded.dictionary, _BLANK).to_pandas()
    words = words if declared else words.str.replace("\N{NO-BREAK SPACE}", " ")
    return pd.Series(pd.Categorical(words).take(encoded.indices.to_numpy()))


def _describe(texts: list[_Text]) -> list[str]:
    """Say what was passed over, in one note of each kind however wide the table is."""
    notes = []
    mixtures = {text: text.mixture for text in texts if text.mixture}
    if words := {text: found.words for text, found in mixtures.items() if found.words}:
        count = sum(pc.is_in(text.cells, as_text(own)).true_count for text, own in words.items())
        first, (word, *_) = next(iter(words.items()))
        notes.append(
            f"Read {count:,} word(s) among the numbers of {list_names(t.name for t in words)} as "
            f"missing. The first is at {first.quote(word)}."
        )
    if units := {text.name: found.unit for text, found in mixtures.items() if found.unit}:
        shown = list_names(dict.fromkeys(units.values()))
        notes.append(f"Read {list_names(units)} as numbers, without {shown}.")
    signed = [
        text.name
        for text, found in mixtures.items()
        if any(cell.endswith((")", "-")) and n[0] == "-" for cell, n in found.numbers.items())
    ]
    if signed:
        notes.append(f"Read numbers such as (5) or 5- as negative in {list_names(signed)}.")
    return notes
