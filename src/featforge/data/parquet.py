"""Reading Parquet files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from featforge._errors import InputError
from featforge.data.sheet import Declared, Sheet, check_names, check_size

# Where pandas stores row labels that have no name.
_UNNAMED_INDEX = "__index_level_0__"


def read_parquet(path: Path) -> Sheet:
    """Read a table with each column's stored type."""
    try:
        with pq.ParquetFile(path) as file:
            check_names(file.schema_arrow.names)
            check_size(file.metadata.num_rows, len(file.schema_arrow))
            table = file.read()
    except pa.ArrowException as error:
        raise InputError(f"not a readable Parquet file ({error})") from None
    columns = {
        name: column.combine_chunks()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name != _UNNAMED_INDEX or not pa.types.is_integer(column.type)
    }
    return Sheet(
        names=list(columns),
        columns=[_cells(column) for column in columns.values()],
        places=range(1, table.num_rows + 1),
        unit="row",
        declared={name: _type(column) for name, column in columns.items()},
    )


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _type(column: pa.Array) -> Declared:
    if pa.types.is_dictionary(column.type):
        return list(dict.fromkeys(filter(None, map(str.strip, _cells(column.dictionary)))))
    return "number" if _is_number(column.type) else "text"


def _cells(column: pa.Array) -> list[str]:
    if pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type):
        # pandas prints a float32 at its own precision, and midnights as plain dates.
        values = column.to_pandas()
        return values.astype(str).where(values.notna(), "").tolist()
    return ["" if value is None else str(value) for value in column.to_pylist()]
