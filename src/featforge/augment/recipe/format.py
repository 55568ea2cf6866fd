"""A recipe's file: its JSON schema, and the way from a recipe's fields to it and back."""

import hashlib
import json
import math
import os
from pathlib import Path
from typing import Any

from featforge._errors import InputError
from featforge.augment.recipe.groups import (
    Created,
    Group,
    Jitter,
    LinearColumn,
    MinMax,
    Ranks,
    ShuffledColumn,
    TreeColumn,
)
from featforge.augment.sources import REASONS
from featforge.data.sheet import MAX_BYTES, naming_file
from featforge.gp.trees import format_tree, parse_tree

FORMAT = "featforge recipe"
VERSION = 1

Json = dict[str, Any]


def _record(**fields: Json) -> Json:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _one_kind(kinds: dict[str, dict[str, Json]]) -> Json:
    """A record whose other fields depend on its `kind`."""
    return {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(kinds)}},
        "allOf": [
            {"if": {"properties": {"kind": {"const": kind}}}, "then": _record(kind={}, **fields)}
            for kind, fields in kinds.items()
        ],
    }


_TEXT = {"type": "string"}
_NUMBER = {"type": "number"}
_NUMBERS = {"type": "array", "items": _NUMBER}
_ROWS = {"type": "array", "items": _NUMBERS}
_FACTOR = {"type": "number", "minimum": -1e6, "maximum": 1e6}
_SEED = {"type": "integer", "minimum": 0, "maximum": 2**32 - 1}
_NAMES = {"type": "array", "items": _TEXT, "uniqueItems": True}
_CHECKSUM = {"type": "string", "pattern": "^[0-9a-f]{16}$"}
_COLUMN: dict[str, Json] = {"name": _TEXT, "reads": _NAMES, "checksum": _CHECKSUM}

_CREATED = _one_kind(
    {
        "tree": {
            **_COLUMN,
            "formula": _TEXT,
            "low": _NUMBER,
            "high": _NUMBER,
            "fill": {"type": "number", "minimum": 0, "maximum": 1},
        },
        "linear": {**_COLUMN, "source": _TEXT, "slope": _FACTOR, "intercept": _FACTOR},
        "shuffled": {**_COLUMN, "source": _TEXT, "seed": _SEED},
    }
)
_JITTER = _record(
    offset=_NUMBER, low=_NUMBER, high=_NUMBER, seed=_SEED, key={"enum": ["group", "row"]}
)
_GROUP = _record(
    sources=_NAMES | {"minItems": 1},
    fitness={"type": ["number", "null"]},
    scaling=_one_kind(
        {"min_max": {"low": _NUMBERS, "high": _NUMBERS}, "ranks": {"knots": _ROWS, "ranks": _ROWS}}
    ),
    jitter=_JITTER | {"type": ["object", "null"]},
    created={"type": "array", "items": _CREATED},
)
SCHEMA = _record(
    format={"const": FORMAT},
    version={"type": "integer"},
    method=_TEXT,
    seed={"type": "integer"},
    settings={"type": "object"},
    columns=_NAMES,
    unused={"type": "object", "additionalProperties": {"enum": list(REASONS)}},
    dropped=_NAMES,
    sources_checksum=_CHECKSUM,
    groups={"type": "array", "items": _GROUP, "minItems": 1},
    checksum=_CHECKSUM,
)


def to_json(fields: dict[str, Any]) -> str:
    """Return the text of a recipe file."""
    document = {"format": FORMAT, "version": VERSION, **fields}
    document["groups"] = [_write_group(group) for group in document.pop("groups")]
    document["checksum"] = content_checksum(document)
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def content_checksum(document: Json) -> str:
    """Return a digest of a recipe's values, whatever their layout in the file."""
    content = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def read_fields(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the fields of the recipe in a file, having checked all of it."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"{path}: there is no such recipe file")
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: the file is past the limit of {MAX_BYTES // 10**6} MB")
    try:
        text = file.read_text(encoding="utf-8-sig")
        document = json.loads(text, parse_int=_whole, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a recipe, or a damaged one: bad JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'{path}: not a recipe, or a damaged one: "format" is not "{FORMAT}"')
    if document.get("version", VERSION) != VERSION:
        raise InputError(
            f"{path}: the recipe has version {document['version']!r}, and this featforge reads "
            f"version {VERSION}; a later recipe needs a later featforge"
        )
    try:
        return _read_recipe(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged recipe: {error}") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _whole(text: str) -> int | float:
    return int(text) if abs(int(text)) < 2**63 else _finite(text)


def _write_group(group: Group) -> Json:
    return {
        "sources": group.sources,
        "fitness": group.fitness,
        "scaling": {"kind": group.scaling.kind, **vars(group.scaling)},
        "jitter": group.jitter and vars(group.jitter),
        "created": [_write_column(column) for column in group.created],
    }


def _write_column(column: Created) -> Json:
    fields = {key: value for key, value in vars(column).items() if key not in ("sources", "tree")}
    if isinstance(column, TreeColumn):
        # X0, X1, ... are the group's sources. Their own names could be anything, even `add(`.
        fields["formula"] = format_tree(column.tree)
    else:
        fields["source"] = column.sources[column.source]
    return {"name": column.name, "kind": column.kind, "reads": column.reads, **fields}


def _read_recipe(document: Json) -> dict[str, Any]:
    from jsonschema import Draft202012Validator

    if error := next(Draft202012Validator(SCHEMA).iter_errors(document), None):
        message = error.message if len(error.message) < 150 else f"...{error.message[-100:]}"
        raise InputError(f"at {error.json_path}: {message}")
    groups = []
    for index, group in enumerate(document["groups"]):
        with naming_file(f"at $.groups[{index}]"):
            groups.append(_read_group(group))

    sources = [name for group in groups for name in group.sources]
    names = document["columns"] + [column.name for group in groups for column in group.created]
    if sorted(sources + list(document["unused"])) != sorted(document["columns"]):
        raise InputError("its sources and unused columns don't add up to its columns")
    if not set(document["dropped"]) <= set(document["unused"]):
        raise InputError("it drops a column that is not an unused one")
    if len(set(names)) < len(names):
        raise InputError("a created column repeats a name")
    if content_checksum(document) != document["checksum"]:
        raise InputError("it has changed since it was written, and no longer fits its checksum")
    return {
        **{key: document[key] for key in ("method", "settings", "unused", "sources_checksum")},
        "seed": int(document["seed"]),
        "columns": tuple(document["columns"]),
        "dropped": tuple(document["dropped"]),
        "groups": tuple(groups),
    }


def _read_group(group: Json) -> Group:
    sources = tuple(group["sources"])
    fields = {key: _frozen(value) for key, value in group["scaling"].items() if key != "kind"}
    if any(isinstance(value, tuple) and len(value) != len(sources) for value in fields.values()):
        raise InputError("the scaling doesn't have one entry for each source")
    scaling = (MinMax if group["scaling"]["kind"] == MinMax.kind else Ranks)(**fields)
    jitter = group["jitter"] and Jitter(**group["jitter"])
    created = tuple(_read_column(column, sources) for column in group["created"])
    return Group(sources, scaling, jitter, created, group["fitness"])


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _read_column(stored: Json, sources: tuple[str, ...]) -> Created:
    fields = {key: value for key, value in stored.items() if key not in ("kind", "reads")}
    column: Created
    if stored["kind"] == TreeColumn.kind:
        tree = parse_tree(fields.pop("formula"), len(sources))
        column = TreeColumn(sources=sources, tree=tree, **fields)
    elif stored["source"] in sources:
        fields["source"] = sources.index(stored["source"])
        kind = LinearColumn if stored["kind"] == LinearColumn.kind else ShuffledColumn
        column = kind(sources=sources, **fields)
    else:
        raise InputError(f"{stored['source']!r} is not a source of this group")
    if list(column.reads) != stored["reads"]:
        raise InputError(f"the formula of {column.name!r} doesn't read the sources that it lists")
    return column
