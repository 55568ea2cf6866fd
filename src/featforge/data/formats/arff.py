"""Reading WEKA's ARFF, and KEEL's dialect of it.

SciPy's reader fails on a space before a declared value. liac-arff has no dates, and turns every
number into a float, which changes long identifiers.
"""

import re

from featforge._errors import InputError
from featforge.data.sheet import Declared, Sheet, check_names, check_size, find_column

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_VALUE = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*(?:,|$)")
_SPACED_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r"[\s,]\{\s*[-+.\deE]+\s*\}$")
_OUTPUTS = re.compile(r"@outputs?\s+(.+)", re.IGNORECASE)
_RELATION = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_SPARSE_VALUE = re.compile(r"(\d+)\s+(.+)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES: dict[str, Declared] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "text",
    "date": "text",
}


def is_arff(text: str) -> bool:
    """Return whether `text` opens as an ARFF file does, whatever its name."""
    return bool(_RELATION.match(text))


def read_arff(text: str) -> Sheet:
    """Read the table in `text`, dense or sparse, with each column's declared type."""
    names: list[str] = []
    types: list[Declared] = []
    rows: dict[int, list[str]] = {}
    in_data, output = False, None
    lines = re.split(r"\r\n?|\n", text)
    for place, whole_line in enumerate(lines, start=1):
        line = _without_comment(whole_line)
        try:
            if in_data and line:
                rows[place] = _row(line, types)
            elif attribute := _ATTRIBUTE.fullmatch(line):
                names.append(_unquote(attribute[1]))
                types.append(_type(attribute[2]))
            elif line.lower() == "@data" and names:
                in_data = True
                n_rows = sum(rest.lstrip()[:1] not in ("", "%") for rest in lines[place:])
                check_size(n_rows, len(names))
            elif outputs := _OUTPUTS.fullmatch(line):
                output = find_column(names, _unquote(_split(outputs[1])[-1]), "output")
            elif line and not line.lower().startswith(("@relation", "@input")):
                raise InputError(f"expected @attribute or @data, not {line[:40]!r}")
        except InputError as error:
            raise InputError(f"line {place}: {error}") from None
    if not in_data:
        raise InputError("the file has no @data line" if text.strip() else "the file is empty")
    check_names(names)
    # An empty value may be declared, but it is missing.
    kinds = (list(filter(None, kind)) if isinstance(kind, list) else kind for kind in types)
    return Sheet(
        names=names,
        columns=list(zip(*rows.values(), strict=True)),
        places=list(rows),
        declared=dict(zip(names, kinds, strict=True)),
        output=output,
    )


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


def _type(declaration: str) -> Declared:
    if declaration.startswith("{") and declaration.endswith("}"):
        values = filter(None, _split(declaration[1:-1]))
        return list(dict.fromkeys(_unquote(value).strip() for value in values))
    # KEEL puts a range after the type.
    word = re.split(r"[\s\[]", declaration)[0].lower()
    if word not in _TYPES:
        raise InputError(f"attributes of type {word!r} can't be read")
    return _TYPES[word]


def _row(line: str, types: list[Declared]) -> list[str]:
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
