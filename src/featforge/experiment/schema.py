"""The config's schema, completed from the declarations, and checking a config against it."""

import difflib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from featforge._errors import InputError
from featforge.augment.catalogue import OBJECTIVES, VARIANTS
from featforge.augment.parameters import ENGINES, METHODS, defaults
from featforge.problems.frozen import SUITES
from featforge.problems.splits import SPLITS
from featforge.problems.tasks import METRICS, MODEL_TITLES, TASKS
from featforge.selection.catalogue import BUILT_IN

# JSON Schema would take 3.0 for an integer.
_Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator,
    type_checker=jsonschema.Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


def workflow_folder() -> Path:
    """Return the folder that holds the Snakefile: the installed copy, or the checkout."""
    package = Path(__file__).parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def checked(config: dict[str, Any]) -> dict[str, Any]:
    """Return a config with its defaults filled in, or refuse it by the key that is wrong."""
    schema = _schema()
    if errors := list(_Validator(schema).iter_errors(config)):
        # A misspelt key explains the complaint that the right one is missing, so it goes first.
        first = min(errors, key=lambda error: error.validator != "additionalProperties")
        raise InputError(f"config: {_complaint(first)}")
    return _with_defaults(config, schema)


def _schema() -> dict[str, Any]:
    folder = workflow_folder() / "workflow" / "schemas"
    schema, combined = (
        # JSON parts what YAML's anchors share, so that each key can have a default of its own.
        json.loads(json.dumps(yaml.safe_load((folder / f"{name}.schema.yaml").read_bytes())))
        for name in ("config", "combined")
    )
    schema["$defs"] = {kind: {"enum": names} for kind, names in _declared_names().items()}
    keys = schema["properties"]
    keys["combined"] = combined
    keys["selectors"]["default"] = {name: {} for name, own in BUILT_IN.items() if own.default}
    search = {name: keys[name] for name in ("population_size", "generations")}
    for name, rules in (search | keys["gp"]["properties"]).items():
        rules["default"] = {} if "properties" in rules else defaults("gpmvrfc")[name]
        for method in rules.get("properties", {}).keys() & METHODS:
            rules["properties"][method]["default"] = defaults(method)[name]
    return schema


def _declared_names() -> dict[str, list[str | None]]:
    creating = [name for name, variant in VARIANTS.items() if variant.creates]
    return {
        "variant": ["original", *VARIANTS],
        "audited_variant": [*creating],
        "planted_variant": [
            "original",
            "none",
            *(n for n in creating if not VARIANTS[n].reads_labels),
        ],
        "objective": [name for name, objective in OBJECTIVES.items() if objective.general],
        "engine": [*ENGINES],
        "split": [*SPLITS],
        "suite": [*SUITES],
        "task": [*TASKS, None],
        "model": [*MODEL_TITLES],
        "metric": [*METRICS],
    }


def _complaint(error: jsonschema.ValidationError) -> str:
    rules: Any = error.schema
    place = "".join(f"{part}." for part in error.absolute_path)
    if error.validator == "additionalProperties":
        known = list(rules["properties"])
        key = next(key for key in error.instance if key not in known)
        close = difflib.get_close_matches(str(key).lower(), known, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
        return f"unknown key `{place}{key}`. {hint}"
    message = error.message
    if error.validator in ("pattern", "type") and "description" in rules:
        message = f"expected {rules['description']}, not {error.instance!r}"
    return f"`{place[:-1]}`: {message}" if place else message


def _with_defaults(block: dict[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    if "if" in schema:
        schema = schema["then" if _Validator(schema["if"]).is_valid(block) else "else"]
    if "properties" not in schema:
        return block
    filled = {}
    for key, rules in schema["properties"].items():
        if key in block or "default" in rules:
            value = block.get(key, json.loads(json.dumps(rules.get("default"))))
            filled[key] = _with_defaults(value, rules) if isinstance(value, dict) else value
    return filled
