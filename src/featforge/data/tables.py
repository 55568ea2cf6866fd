"""Reading and writing users' tables."""

import gzip
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from featforge._errors import InputError
from featforge.data.arff import read_arff
from featforge.data.delimited import read_delimited
from featforge.data.sheet import MAX_BYTES, Sheet, find_column
from featforge.data.values import first_stray, to_frame
from featforge.data.writing import write_table  # noqa: F401

PathLike = str | os.PathLike[str]


def read_table(path: PathLike, target: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, ARFF, xlsx or Parquet file, and set its target apart.

    Parameters
    ----------
    path : str or path
        The suffix gives the format. Any other suffix is read as separated text, in UTF-8.
    target : str, optional
        The class column, in any letter case. By default, the last column.

    Returns
    -------
    X : DataFrame
        Numbers are int64 or float64. Every other column, dates included, is a category: in
        declared order for ARFF and Parquet, and otherwise sorted.
    y : Series
        The target. A class called ``NA`` is a class; only an empty cell or ``?`` is missing.

    Raises
    ------
    InputError
        If the file is empty, damaged, ambiguous or too large, repeats a column name, holds an
        infinity or lacks the target. The message gives the place.
    """
    with naming_file(path):
        sheet = read_sheet(path)
        name = (
            sheet.names[-1] if target is None else find_column(sheet.names, str(target), "target")
        )
        X = to_frame(sheet, name)
        if len(sheet.names) < 2:
            raise InputError(f"the table has no column besides its target {name!r}")
    y = X.pop(name)
    for doubt in doubts(sheet, X):
        warnings.warn(f"{path}: {doubt}", stacklevel=2)
    return X, y


def read_frame(path: PathLike) -> pd.DataFrame:
    """Read a whole table as `read_table` does, with no column set apart."""
    with naming_file(path):
        return to_frame(read_sheet(path))


def read_sheet(path: PathLike) -> Sheet:
    """Read the text of a table's cells."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError("this is a folder" if file.is_dir() else "there is no such file")
    size, suffix = file.stat().st_size, file.suffix.lower()
    if size > MAX_BYTES:
        raise InputError(f"the file is past the limit of {MAX_BYTES // 10**6} MB")
    if not size:
        raise InputError("the file is empty")
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{suffix} files can't be read; save the table as xlsx or CSV")
    if suffix in (".xlsx", ".xlsm"):
        from featforge.data.workbook import read_workbook

        return read_workbook(file)
    if suffix in (".parquet", ".pq"):
        from featforge.data.parquet import read_parquet

        return read_parquet(file)
    try:
        with gzip.open(file) if suffix == ".gz" else file.open("rb") as stream:
            text = stream.read(MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as CSV UTF-8") from None
    if "\0" in text:
        raise InputError("the file is not UTF-8 text; save it as CSV UTF-8")
    return read_arff(text) if suffix == ".arff" else read_delimited(text)


def doubts(sheet: Sheet, frame: pd.DataFrame) -> Iterator[str]:
    """Point out each column that some words keep from being numbers."""
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        if name in frame and frame[name].dtype == "category" and name not in sheet.declared:
            row = first_stray(cells)
            if row is not None:
                where = sheet.place(row, name)
                yield f"{where}: {cells[row][:40]!r} is not a number, so the column is text"


@contextmanager
def naming_file(path: PathLike) -> Iterator[None]:
    """Put the file's name before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
