"""Reading users' tables and the bundled ones, and writing a user's table again."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import unicodedata
import warnings
import zlib
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow.compute as pc

from featforge._errors import InputError, list_names
from featforge._files import write_text
from featforge.data.catalogue import DATASETS
from featforge.data.csv_text import plain_csv
from featforge.data.formats import is_arff, read_arff, read_matlab, read_parquet
from featforge.data.layout import read_delimited, refuse_transposed
from featforge.data.roles import Codes, Columns, as_list, row_labels
from featforge.data.sheet import MAX_BYTES, Cells, Numbers, Sheet, find_column, naming_file
from featforge.data.targets import infer_task, lookalikes
from featforge.data.values import to_typed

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


def read_table(
    path: PathLike, target: str | None = None, *, categories: Columns = None, missing: Codes = None
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, ARFF, KEEL, xlsx, Parquet or MATLAB file, and set its target apart.

    Parameters
    ----------
    path : str or path
        The suffix gives the format, and may be followed by .gz, .bz2 or .xz. Any other suffix is
        read as separated text, in UTF-8.
    target : str, optional
        The column to predict, in any letter case. By default, the one that a KEEL or MATLAB file
        names, or else the last column.
    categories : list of str, optional
        Columns that hold categories whatever their cells look like, such as postal codes. They keep
        their text.
    missing : list, optional
        Numbers or words that mean no data in any column, such as -999.

    Returns
    -------
    X : DataFrame
        Numbers are int64 or float64, and dates are datetime64. Other columns are categories: in
        declared order for ARFF and Parquet, and otherwise sorted. Codes such as 1.1 and 1.10 keep
        their text. Row labels, such as the unnamed column that R and pandas write, are the index.
        ``X.attrs["notes"]`` lists, in sentences, whatever was skipped or assumed.
    y : Series
        The target. Among classes, only an empty cell, ``?`` or a code in `missing` is missing.

    Raises
    ------
    InputError
        If the file is empty, damaged, ambiguous or too large, repeats a column name, holds an
        infinity or lacks the target. The message gives the place.

    Warns
    -----
    UserWarning
        If a title is skipped, words among numbers are read as missing, a class has two spellings,
        or a column of numbers or dates stays text.
    """
    X, y, cautions = read_columns(path, target, categories, missing, or_last=True)
    assert y is not None
    for caution in cautions:
        warnings.warn(f"{path}: {caution}", stacklevel=2)
    return X, y


def load_dataset(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Load one of the 28 bundled datasets.

    Parameters
    ----------
    name : str
        In any letter case. The first paper's are iris, wine, wdbc, dermatology, vehicle,
        segmentation and libras. The second's are australian, breast-cancer, cleve, crx, german,
        heart, hepatitis, labor, lymphography, pima and tic-tac-toe. For classification there are
        also sonar, ionosphere, spambase, qsar_biodeg, parkinsons and satimage, and for regression
        concrete, wine_quality_white, energy and tecator.

    Returns
    -------
    X : DataFrame
        Nominal columns are categories, with every declared value in declared order.
    y : Series
        The target. ``X.attrs`` holds the dataset's ``title``, ``credit``, ``doi`` and ``task``,
        which is "classification" or "regression".
    """
    entry = DATASETS.get(str(name).strip().lower())
    if entry is None:
        raise InputError(f"no dataset is called {name!r}; choose from {', '.join(DATASETS)}")
    X, y = read_table(entry.path)
    X.attrs = {"title": entry.title, "credit": entry.credit, "doi": entry.doi, "task": entry.task}
    return X, y


def read_columns(
    path: PathLike,
    target: str | None,
    categories: Columns = None,
    missing: Codes = None,
    *,
    or_last: bool = False,
) -> tuple[pd.DataFrame, pd.Series | None, list[str]]:
    """Return a file's columns, its target, and those of its notes that may mean a mistake in it.

    The target is the one named, or the file's own, or perhaps its last column.
    """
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
        declared = [find_column(sheet.names, str(each)) for each in as_list(categories)]
        X = to_typed(sheet, name, declared, as_list(missing))
        labels = [label for label in row_labels(sheet) if label != name]
        if not set(sheet.names) - {*labels, name}:
            besides = "row labels" if name is None else f"target {name!r}"
            raise InputError(f"the table has no column besides its {besides}")
    if name in declared:
        X[name] = X[name].astype("category")
    add_warnings(sheet, X, name)
    for column, cells, dtype in zip(sheet.names, sheet.columns, X.dtypes, strict=True):
        merged = dtype.kind == "f" and _merged_spellings(cells)
        if merged and _may_be_codes(cells, X[column], column == name):
            # Wherever the column serves as a feature, its text is read as numbers again.
            X[column] = cells.text.to_pandas().where(X[column].notna())
    if labels:
        X = X.set_index(labels)
        shown = "the column without a name" if labels == [""] else list_names(labels)
        assumed.append(f"Took {shown} for row labels, which no selector sees.")
    y = None if name is None else X.pop(name)
    X.attrs["notes"] = [*sheet.cautions(), *assumed]
    return X, y, sheet.cautions()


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
        from featforge.data.workbook import read_workbook

        return read_workbook(content)
    if suffix in (".parquet", ".pq"):
        return read_parquet(content)
    if suffix == ".mat" and content.startswith(b"MATLAB"):
        return read_matlab(content)
    content = content.removeprefix(codecs.BOM_UTF8)
    _check_text(content)
    if suffix == ".arff" or is_arff(content):
        return read_arff(content.decode())
    return read_delimited(content, room)


def keep_as_text(sheet: Sheet, excluded: Collection[str]) -> None:
    """Spare identifiers such as 123 456 from being read as numbers.

    Only in a file that may have decimal commas must they be, to get points in the output.
    """
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        commas = sheet.separator not in (None, ",")
        if name in excluded and not (commas and any("," in cell for cell in cells)):
            sheet.declared[name] = "text"


def write_table(sheet: Sheet, table: pd.DataFrame, path: PathLike) -> None:
    """Write a UTF-8 comma file, whole or not at all. Floats read back exactly.

    The sheet's own columns are as the user wrote them, so that 007 and 1.50 stay as they are.
    """
    own = dict(zip(sheet.names, sheet.columns, strict=True))
    cells = {n: pd.Series(list(own[n]), dtype=object) if n in own else table[n] for n in table}
    write_text(path, plain_csv(pd.DataFrame(cells)))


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


def _check_text(content: bytes) -> None:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as CSV UTF-8") from None
    if b"\0" in content:
        raise InputError("the file is not UTF-8 text; save it as CSV UTF-8")


def add_warnings(sheet: Sheet, frame: pd.DataFrame, target: str | None) -> None:
    """Point out row labels that stand among the features, and classes spelled in two ways."""
    labels = row_labels(sheet)
    for label in labels:
        position = sheet.names.index(label)
        if position >= len(labels) and label not in (target, *sheet.index):
            sheet.warnings.append(
                f"column {position + 1} has no name of its own, so it is taken for row labels"
            )
    if target is None:
        return
    for usual, other in islice(lookalikes(frame[target]), 5):
        # Two forms of one accent look the same unless they are spelled out.
        same = unicodedata.normalize("NFC", usual) == unicodedata.normalize("NFC", other)
        show = ascii if same else repr
        sheet.warnings.append(
            f"{sheet.place(int((frame[target] == other).argmax()), target)}: {show(other)} and "
            f"{show(usual)} are read as two classes; if they are one, spell them alike"
        )


def _merged_spellings(cells: Cells) -> bool:
    """Say whether a column repeats its values, and spells one number as both 1.1 and 1.10."""
    if isinstance(cells, Numbers) or len(cells.text[:1000].unique()) > 0.75 * min(1000, len(cells)):
        return False
    written = cells.text.unique()
    fractions = written.filter(pc.match_substring(written, "."))
    return len(pc.utf8_rtrim(fractions, "0").unique()) < len(fractions)


def _may_be_codes(cells: Cells, numbers: pd.Series, is_target: bool) -> bool:
    """Say whether numbers may name classes or groups. In 1.10 a count follows the point."""
    if is_target:
        return infer_task(numbers) == "classification"
    return not pc.match_substring_regex(cells.text, r"\.0[0-9]").true_count
