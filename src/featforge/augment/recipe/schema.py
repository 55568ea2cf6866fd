"""The JSON schema of a recipe file."""

from typing import Any

from featforge.augment.recipe.scaling import SCALINGS
from featforge.augment.sources import REASONS

Schema = dict[str, Any]


def _record(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _one_kind(kinds: dict[str, dict[str, Schema]]) -> Schema:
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
_FACTOR = {"type": "number", "minimum": -1e6, "maximum": 1e6}
_SEED = {"type": "integer", "minimum": 0, "maximum": 2**32 - 1}
_NAMES = {"type": "array", "items": _TEXT, "uniqueItems": True}
_CHECKSUM = {"type": "string", "pattern": "^[0-9a-f]{16}$"}
_COLUMN: dict[str, Schema] = {"name": _TEXT, "reads": _NAMES, "checksum": _CHECKSUM}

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
    scaling=_one_kind({kind: scaling.schema for kind, scaling in SCALINGS.items()}),
    jitter=_JITTER | {"type": ["object", "null"]},
    created={"type": "array", "items": _CREATED},
)
SCHEMA = _record(
    format={"const": "featforge recipe"},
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
