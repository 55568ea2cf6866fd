"""Reading Parquet files."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from featforge._errors import InputError
from featforge.data.sheet import MAX_BYTES, Declared, Numbers, Sheet, check_names, check_size

# Where pandas stores row labels that have no name.
_UNNAMED_INDEX = "__index_level_0__"
_MAX_TEXT = 4 * MAX_BYTES


def read_parquet(content: bytes) -> Sheet:
    """Read a table with each column's stored type."""
    try:
        with pq.ParquetFile(pa.BufferReader(content)) as file:
            check_names(file.schema_arrow.names)
            check_size(file.metadata.num_rows, len(file.schema_arrow))
            _measure_text(file)
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"not a readable Parquet file ({error})") from None
    columns = {
        name: column.combine_chunks()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name != _UNNAMED_INDEX or not pa.types.is_integer(column.type)
    }
    cells = [_numbers(column) or _cells(column) for column in columns.values()]
    _check_text(sum(sum(map(len, column)) for column in cells if not isinstance(column, Numbers)))
    index = [*(table.schema.pandas_metadata or {}).get("index_columns", ()), _UNNAMED_INDEX]
    return Sheet(
        names=list(columns),
        columns=cells,
        places=range(1, table.num_rows + 1),
        unit="row",
        declared={name: _type(column) for name, column in columns.items()},
        index=[name for name in columns if name in index],
    )


def _measure_text(file: pq.ParquetFile) -> None:
    """A tiny file can unpack to any amount of text, so first count it, a few rows at a time."""
    names = [
        field.name
        for field in file.schema_arrow
        if not (pa.types.is_primitive(field.type) or pa.types.is_dictionary(field.type))
    ]
    size = 0
    for batch in file.iter_batches(256, columns=names, use_threads=False) if names else ():
        size += batch.nbytes
        _check_text(size)


def _check_text(size: int) -> None:
    if size > _MAX_TEXT:
        raise InputError(f"its text unpacks past the limit of {_MAX_TEXT // 10**6} MB")


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _type(column: pa.Array) -> Declared:
    if pa.types.is_dictionary(column.type):
        return list(dict.fromkeys(filter(None, map(str.strip, _cells(column.dictionary)))))
    return "number" if _is_number(column.type) else "text"


def _numbers(column: pa.Array) -> Numbers | None:
    """Return a column's numbers, unless only their text holds them exactly."""
    if column.type == pa.float64():
        values = column
    elif column.type == pa.float32():
        # By way of Arrow's own text, 0.1 stays 0.1.
        values = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_integer(column.type):
        try:
            values = column.cast(pa.float64() if column.null_count else pa.int64())
        except pa.ArrowInvalid:
            return None
    else:
        return None
    return Numbers(values.to_numpy(zero_copy_only=False), partial(_cells, column))


def _cells(column: pa.Array) -> Sequence[str]:
    if pa.types.is_dictionary(column.type):
        # Rows share their category's string.
        words = np.array([*_cells(column.dictionary), ""], dtype=object)
        return words[column.indices.cast(pa.int64()).fill_null(-1).to_numpy()].tolist()
    if pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type):
        # pandas prints a float32 at its own precision, and midnights as plain dates.
        values = column.to_pandas()
        return values.astype(str).where(values.notna(), "").tolist()
    return ["" if value is None else str(value) for value in column.to_pylist()]
