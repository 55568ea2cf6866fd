"""Reading the formats that declare their columns' types: ARFF, Parquet and MATLAB.

ARFF is WEKA's format, and KEEL has a dialect of it. SciPy's reader fails on a space before a
declared value. liac-arff has no dates, and turns every number into a float, which changes long
identifiers.
"""

import io
import re
import zlib
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from featforge._errors import InputError, list_names
from featforge.data.sheet import (
    Cells,
    Declared,
    Numbers,
    Sheet,
    as_text,
    check_names,
    check_size,
    find_column,
    naming_file,
    to_columns,
)

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_VALUE = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*(?:,|$)")
_SPACED_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r"[\s,]\{\s*[-+.\deE]+\s*\}$")
_OUTPUTS = re.compile(r"@outputs?\s+(.+)", re.IGNORECASE)
_RELATION = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_SPARSE_VALUE = re.compile(r"(\d+)\s+(.+)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES: dict[str, Declared] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "text",
    "date": "text",
}
# Where pandas stores row labels that have no name.
_UNNAMED_INDEX = "__index_level_0__"
_MAX_TEXT = 400_000_000
# What a MATLAB file's matrix and its target are usually called, in any letter case.
_MATRICES = ("x", "fea", "data", "features")
_TARGETS = ("y", "gnd", "label", "labels", "target", "class")


def is_arff(content: bytes) -> bool:
    """Return whether a file opens as ARFF does, whatever its name."""
    return bool(_RELATION.match(content))


def read_arff(text: str) -> Sheet:
    """Read the table in `text`, dense or sparse, with each column's declared type."""
    names: list[str] = []
    types: list[Declared] = []
    output = None
    numbered = enumerate(map(_without_comment, re.split(r"\r\n?|\n", text)), start=1)
    lines = ((place, line) for place, line in numbered if line)
    for place, line in lines:
        with naming_file(f"line {place}"):
            if attribute := _ATTRIBUTE.fullmatch(line):
                names.append(_unquote(attribute[1]))
                types.append(_arff_type(attribute[2]))
            elif line.lower() == "@data" and names:
                break
            elif outputs := _OUTPUTS.fullmatch(line):
                output = find_column(names, _unquote(_split(outputs[1])[-1]), "output")
            elif not line.lower().startswith(("@relation", "@input")):
                raise InputError(f"expected @attribute or @data, not {line[:40]!r}")
    else:
        raise InputError("the file has no @data line" if text.strip() else "the file is empty")
    check_names(names)
    data = dict(lines)
    check_size(len(data), len(names))
    # An empty value may be declared, but it is missing.
    kinds = (list(filter(None, kind)) if isinstance(kind, list) else kind for kind in types)
    columns = to_columns((_row(place, line, types) for place, line in data.items()), len(names))
    declared = dict(zip(names, kinds, strict=True))
    return Sheet(names, columns, list(data), declared=declared, output=output)


def _without_comment(line: str) -> str:
    kept = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (kept[0] if kept else line).strip()


def _split(line: str) -> list[str]:
    # The pattern also matches the nothing at the line's end.
    return [value.strip() for value in _VALUE.findall(line + ",")[:-1]]


def _unquote(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])


def _arff_type(declaration: str) -> Declared:
    if declaration.startswith("{") and declaration.endswith("}"):
        values = filter(None, _split(declaration[1:-1]))
        return list(dict.fromkeys(_unquote(value).strip() for value in values))
    # KEEL puts a range after the type.
    word = re.split(r"[\s\[]", declaration)[0].lower()
    if word not in _TYPES:
        raise InputError(f"attributes of type {word!r} can't be read")
    return _TYPES[word]


def _row(place: int, line: str, types: list[Declared]) -> list[str]:
    with naming_file(f"line {place}"):
        if line.endswith("}") and _WEIGHT.search(line):
            raise InputError("instance weights can't be used; remove the {...} that ends each row")
        if line.startswith("{") and line.endswith("}"):
            return _sparse_row(line[1:-1], types)
        values = _split(line)
        if len(values) < len(types) and ("\t" in line or len(values) == 1):
            values = _SPACED_VALUE.findall(line)
        if len(values) != len(types):
            raise InputError(f"{len(values)} value(s) for {len(types)} attributes")
    return [_cell(value) for value in values]


def _sparse_row(line: str, types: list[Declared]) -> list[str]:
    """What a sparse row leaves out is zero, or the first declared value."""
    cells = [kind[0] if isinstance(kind, list) and kind else "0" for kind in types]
    for entry in filter(None, _split(line)):
        pair = _SPARSE_VALUE.fullmatch(entry)
        if not pair or int(pair[1]) >= len(types):
            raise InputError(f"{entry[:40]!r} is not an attribute's index and a value")
        cells[int(pair[1])] = _cell(pair[2])
    return cells


def _cell(value: str) -> str:
    return "" if value in ("?", "<null>") else _unquote(value)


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
    _check_text(sum(map(_dictionary_size, columns.values())))
    cells = [_parquet_numbers(column) or Cells(_cells(column)) for column in columns.values()]
    index = [*(table.schema.pandas_metadata or {}).get("index_columns", ()), _UNNAMED_INDEX]
    return Sheet(
        names=list(columns),
        columns=cells,
        places=range(1, table.num_rows + 1),
        unit="row",
        declared={name: _parquet_type(column) for name, column in columns.items()},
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


def _dictionary_size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return pc.sum(pc.binary_length(_cells(column.dictionary)).take(column.indices)).as_py() or 0


def _check_text(size: int) -> None:
    if size > _MAX_TEXT:
        raise InputError(f"its text unpacks past the limit of {_MAX_TEXT // 10**6} MB")


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _parquet_type(column: pa.Array) -> Declared:
    if pa.types.is_dictionary(column.type):
        return list(dict.fromkeys(filter(None, map(str.strip, Cells(_cells(column.dictionary))))))
    return "number" if _is_number(column.type) else "text"


def _parquet_numbers(column: pa.Array) -> Numbers | None:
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


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return _cells(column.dictionary).take(column.indices).fill_null("")
    if pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type):
        # pandas prints a float32 at its own precision, and midnights as plain dates.
        values = column.to_pandas()
        return as_text(values.astype(str).where(values.notna(), "").tolist())
    return as_text(["" if value is None else str(value) for value in column.to_pylist()])


def read_matlab(content: bytes) -> Sheet:
    """Read a matrix as the columns x1, x2 and so on, and then its target."""
    from scipy.io import matlab
    from scipy.sparse import issparse

    try:
        shapes = {name: shape for name, shape, _ in matlab.whosmat(io.BytesIO(content))}
        wanted = [_find_variable(list(shapes), usual) for usual in (_MATRICES, _TARGETS)]
        shape, target_shape = (shapes[name] for name in wanted)
        if len(shape) != 2 or target_shape not in [(shape[0], 1), (1, shape[0]), shape[:1]]:
            turned = len(shape) == 2 and target_shape in [(shape[1], 1), (1, shape[1]), shape[1:]]
            raise InputError(
                f"{wanted[0]} has the shape {shape} and {wanted[1]} has {target_shape}, but the "
                "target needs one value for each row"
                + (f"; the samples are in columns, so transpose {wanted[0]}" if turned else "")
            )
        check_size(shape[0], shape[1] + 1)
        found = matlab.loadmat(io.BytesIO(content), variable_names=wanted)
    except InputError:
        raise
    except NotImplementedError:
        raise InputError("MATLAB's format 7.3 can't be read; save the file with -v7") from None
    except (matlab.MatReadError, LookupError, OSError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"not a readable MATLAB file ({error})") from None
    X, y = (found[name].toarray() if issparse(found[name]) else found[name] for name in wanted)
    if X.dtype.kind not in "biuf":
        raise InputError(f"{wanted[0]} is not a matrix of real numbers")
    names = [f"x{position}" for position in range(1, X.shape[1] + 1)] + [wanted[1]]
    target = _matlab_target(y.ravel())
    declared: dict[str, Declared] = dict.fromkeys(names, "number")
    if not isinstance(target, Numbers):
        declared[wanted[1]] = "text"
    columns = [*map(_matlab_numbers, X.T), target]
    return Sheet(names, columns, range(1, len(X) + 1), "row", declared=declared, output=wanted[1])


def _find_variable(names: list[str], usual: tuple[str, ...]) -> str:
    if found := [name for wanted in usual for name in names if name.lower() == wanted]:
        return found[0]
    raise InputError(f"the file must hold a matrix X and a target Y, but has {list_names(names)}")


def _matlab_numbers(column: np.ndarray) -> Numbers:
    """MATLAB keeps whole numbers as floats, or in whichever type is smallest."""
    values = column.astype(np.float64)
    whole = (np.abs(values) < 2**53).all() and not (values % 1).any()
    typed = values.astype(np.int64) if whole else values
    return Numbers(typed, lambda: as_text(["" if v != v else str(v) for v in typed.tolist()]))


def _matlab_target(values: np.ndarray) -> Cells:
    if values.dtype.kind in "biuf":
        return _matlab_numbers(values)
    # Each of a cell array's cells is an array of its own.
    return Cells(as_text(["".join(map(str, np.ravel(cell))) for cell in values]))
