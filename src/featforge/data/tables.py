"""Reading users' tables."""

import bz2
import gzip
import lzma
import os
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from featforge._errors import InputError
from featforge.data.doubts import doubts
from featforge.data.formats.arff import is_arff, read_arff
from featforge.data.formats.delimited import read_delimited
from featforge.data.roles import row_labels
from featforge.data.sheet import MAX_BYTES, Sheet, find_column, list_names
from featforge.data.transposed import refuse_transposed
from featforge.data.values import to_frame

PathLike = str | os.PathLike[str]

_PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UNREADABLE = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "save the table as xlsx or CSV"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"], "unpack the table first"),
    **dict.fromkeys(
        [
            *(".dta", ".jmp", ".por", ".sas7bdat", ".sav", ".xpt", ".zsav"),
            *(".feather", ".h5", ".h5ad", ".hdf5", ".npy", ".npz", ".pickle", ".pkl"),
            *(".biom", ".db", ".rda", ".rdata", ".rds", ".sqlite"),
        ],
        "save the table as CSV or Parquet",
    ),
}
# Augmenting makes a table up to 6 times as wide, and spells out numbers that were packed.
_AUGMENTED_ROOM = 8
_CREATED_NAMES = re.compile(rb"_1,([a-z]+\d*_\d+)_2,\1_3\b")


class Reading(NamedTuple):
    """A file's columns and target. ``X.attrs["notes"]`` says what was skipped or assumed."""

    X: pd.DataFrame
    y: pd.Series | None
    # The notes that may mean a mistake in the file.
    doubts: list[str]


def read_table(path: PathLike, target: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, ARFF, KEEL, xlsx, Parquet or MATLAB file, and set its target apart.

    Parameters
    ----------
    path : str or path
        The suffix gives the format, and may be followed by .gz, .bz2 or .xz. Any other suffix is
        read as separated text, in UTF-8.
    target : str, optional
        The column to predict, in any letter case. By default, the one that a KEEL or MATLAB file
        names, or else the last column.

    Returns
    -------
    X : DataFrame
        Numbers are int64 or float64. Every other column, dates included, is a category: in
        declared order for ARFF and Parquet, and otherwise sorted. Row labels, such as the unnamed
        column that R and pandas write, are the index. ``X.attrs["notes"]`` lists, in sentences,
        whatever was skipped or assumed.
    y : Series
        The target. A class called ``NA`` is a class; only an empty cell or ``?`` is missing.

    Raises
    ------
    InputError
        If the file is empty, damaged, ambiguous or too large, repeats a column name, holds an
        infinity or lacks the target. The message gives the place.

    Warns
    -----
    UserWarning
        If a title is skipped, words among numbers are read as missing, a column of numbers stays
        text, or a class has two spellings.
    """
    X, y, found = read_columns(path, target, or_last=True)
    assert y is not None
    for doubt in found:
        warnings.warn(f"{path}: {doubt}", stacklevel=2)
    return X, y


def read_columns(path: PathLike, target: str | None, *, or_last: bool = False) -> Reading:
    """Read a table. Its target is the one named, or the file's own, or perhaps its last column."""
    with naming_file(path):
        sheet = read_sheet(path, augmented=True)
        name = sheet.output if target is None else str(target)
        refuse_transposed(sheet, name, or_last=or_last)
        assumed = []
        if name is not None:
            name = find_column(sheet.names, name, "target")
        elif or_last:
            name = sheet.last_column()
            assumed.append(f"Took the last column, {name!r}, for the target.")
        X = to_frame(sheet, name)
        labels = [label for label in row_labels(sheet) if label != name]
        if not set(sheet.names) - {*labels, name}:
            besides = "row labels" if name is None else f"target {name!r}"
            raise InputError(f"the table has no column besides its {besides}")
    found = list(doubts(sheet, X, name))
    if labels:
        X = X.set_index(labels)
        shown = "the column without a name" if labels == [""] else list_names(labels)
        assumed.append(f"Took {shown} for row labels, which no selector sees.")
    y = None if name is None else X.pop(name)
    X.attrs["notes"] = [*sheet.notes, *(f"Note {doubt}." for doubt in found), *assumed]
    return Reading(X, y, [*sheet.notes, *found])


def read_sheet(path: PathLike, *, augmented: bool = False) -> Sheet:
    """Read a table's cells. With `augmented`, a CSV that has created columns gets wider limits."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError("this is a folder" if file.is_dir() else "there is no such file")
    unpack = _PACKED.get(file.suffix.lower())
    suffix = (file.with_suffix("") if unpack else file).suffix.lower()
    if suffix in _UNREADABLE:
        raise InputError(f"{suffix} files can't be read; {_UNREADABLE[suffix]}")
    with (unpack or open)(file, "rb") as stream:
        content, room = _content(stream, augmented)
    if suffix in (".xlsx", ".xlsm"):
        from featforge.data.formats.workbook import read_workbook

        return read_workbook(content)
    if suffix in (".parquet", ".pq"):
        from featforge.data.formats.parquet import read_parquet

        return read_parquet(content)
    if suffix == ".mat" and content.startswith(b"MATLAB"):
        from featforge.data.formats.matlab import read_matlab

        return read_matlab(content)
    text = _text(content)
    return read_arff(text) if suffix == ".arff" or is_arff(text) else read_delimited(text, room)


@contextmanager
def naming_file(path: PathLike) -> Iterator[None]:
    """Put the file's name before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _content(stream: IO[bytes], augmented: bool) -> tuple[bytes, int]:
    """Return a file's unpacked bytes, and by how many times its limits are widened."""
    try:
        content = stream.read(2**22)
        room = _AUGMENTED_ROOM if augmented and _CREATED_NAMES.search(content) else 1
        content += stream.read(max(0, room * MAX_BYTES + 1 - len(content)))
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"the file can't be read or unpacked ({error})") from None
    if len(content) > room * MAX_BYTES:
        raise InputError(f"the file is past the limit of {room * MAX_BYTES // 10**6} MB, unpacked")
    if not content:
        raise InputError("the file is empty")
    return content, room


def _text(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as CSV UTF-8") from None
    if "\0" in text:
        raise InputError("the file is not UTF-8 text; save it as CSV UTF-8")
    return text
