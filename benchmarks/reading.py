"""How soon a large, awkward or oversized file is read and checked, or refused."""

import gzip
import io
import resource
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from openpyxl.utils import get_column_letter

from featforge import InputError, read_table
from featforge.data.table import check_table

_PAGE = "xl/worksheets/sheet1.xml"


def limits() -> Iterator[pd.DataFrame]:
    """Write each file, and read it in a process of its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        # A child's peak memory starts at its parent's, so the parent writes nothing itself.
        files = pool.submit(_write_files, Path(folder)).result()
        yield pd.DataFrame(pool.map(_read, files.values()), index=list(files))


def _read(path: Path) -> dict:
    seconds, started = {}, time.process_time()
    try:
        X, y = read_table(path)
        seconds["read s"], result = time.process_time() - started, f"read {len(X):,} rows"
    except InputError as error:
        X, result = None, str(error).removeprefix(f"{path}: ")
        seconds["read s"] = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    if X is not None and path.suffix == ".csv":
        for name, work in (
            ("check s", lambda: check_table(X, y)),
            ("pandas s", lambda: pd.read_csv(path)),
        ):
            started = time.process_time()
            work()
            seconds[name] = time.process_time() - started
    return seconds | {"peak MB": peak / 1e6, "result": result}


def _write_files(folder: Path) -> dict[str, Path]:
    files = {
        "xlsx, 310,000 x 100": folder / "long.xlsx",
        "xlsx, 5,000 x 3, styled out to column XFD": folder / "styled.xlsx",
        "Parquet, 200,000 rows of one 40 kB text": folder / "text.parquet",
        "Parquet, 90,000 x 100 numbers": folder / "numbers.parquet",
        "CSV, 31 million x 1": folder / "long.csv",
        "gz that unpacks to 4 GB": folder / "packed.csv.gz",
    }
    long, styled, text, numbers, column, packed = files.values()
    _write_workbook(long, "A1:CV310001", _rows(310_000, 100))
    _write_workbook(styled, "A1:XFD5001", _rows(5_000, 3, '<c r="XFD@" s="0"/>'))
    repeated = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 40_000])
    pq.write_table(pa.table({"text": repeated}), text, store_schema=False)
    pd.DataFrame(np.random.default_rng(0).random((90_000, 100))).add_prefix("x").to_parquet(numbers)
    column.write_text("a\n" + "0.12345\n" * 31_000_000)
    packed.write_bytes(gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n" * 2_500_000) * 400)
    for rows, columns in (100_000, 60), (200, 60_000), (500_000, 60), (300, 100_000):
        path = files[f"CSV, {rows:,} x {columns:,}"] = folder / f"{rows}.csv"
        values = np.random.default_rng(0).normal(size=(columns, rows)).round(6)
        table = {f"x{n}": column for n, column in enumerate(values)} | {"y": np.arange(rows) % 2}
        pyarrow.csv.write_csv(pa.table(table), path)
    return files


def _rows(rows: int, columns: int, last: str = "") -> Iterator[str]:
    """Yield a worksheet's rows as XML, which openpyxl would take minutes to write."""
    letters = [get_column_letter(column + 1) for column in range(columns)]
    names = "".join(f'<c r="{c}1" t="inlineStr"><is><t>{c}</t></is></c>' for c in letters)
    yield f'<row r="1">{names}</row>'
    cells = "".join(f'<c r="{c}@"><v>{value}</v></c>' for value, c in enumerate(letters))
    for row in range(2, rows + 2):
        yield f'<row r="@">{cells}{last}</row>'.replace("@", str(row))


def _write_workbook(path: Path, dimension: str, rows: Iterable[str]) -> None:
    openpyxl.Workbook().save(empty := io.BytesIO())
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in set(parts.namelist()) - {_PAGE}:
            book.writestr(name, parts.read(name))
        before, _, after = parts.read(_PAGE).decode().partition("</sheetData>")
        with io.TextIOWrapper(book.open(_PAGE, "w"), encoding="utf-8") as page:
            page.write(before.replace('"A1:A1"', f'"{dimension}"'))
            page.writelines(rows)
            page.write(f"</sheetData>{after}")
