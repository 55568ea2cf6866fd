"""Checking a config against its schema, and filling in what it leaves out."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.experiment.datasets import Dataset, slug
from featforge.reporting.outputs import clashing_datasets

Config = dict[str, Any]

TARGETS = ("all", "figures", "report", "combined", "retry_failed")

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


def resolve(given: Mapping[str, Any], files: Iterable[str | os.PathLike[str]] = ()) -> Config:
    """Check a config and return it complete. `files` are where it was read from.

    Defaults come from the schema and never from the papers' config, which would bring its
    datasets along.
    """
    config = _plain(given)
    if type(config.get("run")) is int:
        config["run"] = str(config["run"])
    config["datasets"] = _by_name(config.get("datasets", {}), "datasets")
    blocks = {"selectors": config}
    blocks |= {f"datasets.{name}.selectors": own for name, own in config["datasets"].items()}
    for where, block in blocks.items():
        if isinstance(block, dict) and "selectors" in block:
            block["selectors"] = _by_name(block["selectors"], where)
    _validate(config)
    if not config["datasets"] and "combined" not in config:
        raise InputError("config: there are no `datasets`. A config runs only what it lists.")
    config = _with_defaults(config, _schema())
    config = _locate(config, [Path(file).parent for file in files])
    _check_datasets(config)
    return config


def retyped(value: Any, depth: int = 0) -> Any:
    """Restore the numbers in settings from `--config`, which leaves nested ones as text."""
    if isinstance(value, Mapping):
        return {key: retyped(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [retyped(item, depth + 1) for item in value]
    if value == "null" or (depth > 1 and re.fullmatch(r"-?[\d.]+|true|false|", value)):
        return yaml.safe_load(value)
    return value


def as_yaml(config: Config) -> str:
    """Return a resolved config as the text of a config file."""
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def _schema() -> dict[str, Any]:
    folder = workflow_folder() / "workflow" / "schemas"
    schema = yaml.safe_load((folder / "config.schema.yaml").read_bytes())
    schema["properties"]["combined"] = yaml.safe_load(
        (folder / "combined.schema.yaml").read_bytes()
    )
    return schema


def _plain(value: Any) -> Any:
    """Copy into plain containers that share nothing, as YAML's anchors do."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _by_name(listed: Any, where: str) -> dict[str, Any]:
    """Read a mapping, or a list whose items are names or mappings."""
    named: dict[str, Any] = {}
    for item in listed if isinstance(listed, list) else [listed]:
        if item is None:
            raise InputError(f"config: `{where}` is empty")
        for name, block in item.items() if isinstance(item, Mapping) else [(item, None)]:
            if str(name) in named:
                raise InputError(f"config: `{where}` lists {name!r} twice")
            named[str(name)] = {} if block is None else block
    return named


def _validate(config: Config) -> None:
    errors = list(_Validator(_schema()).iter_errors(config))
    if not errors:
        return
    # A misspelt key explains the complaint that the right one is missing, so it goes first.
    error = min(errors, key=lambda error: error.validator != "additionalProperties")
    rules: Any = error.schema
    place = "".join(f"{part}." for part in error.absolute_path)
    if error.validator == "additionalProperties":
        known = list(rules["properties"])
        key = next(key for key in error.instance if key not in known)
        close = difflib.get_close_matches(str(key).lower(), known, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
        raise InputError(f"config: unknown key `{place}{key}`. {hint}")
    message = error.message
    if error.validator in ("pattern", "type") and "description" in rules:
        message = f"expected {rules['description']}, not {error.instance!r}"
    raise InputError(f"config: `{place[:-1]}`: {message}" if place else f"config: {message}")


def _with_defaults(block: Config, schema: Mapping[str, Any]) -> Config:
    filled = {}
    for key, rules in schema["properties"].items():
        if key in block or "default" in rules:
            value = block.get(key, _plain(rules.get("default")))
            nested = isinstance(value, dict) and "properties" in rules
            filled[key] = _with_defaults(value, rules) if nested else value
    return filled


def _locate(value: Any, folders: Sequence[Path], key: str = "") -> Any:
    """Rewrite the paths of data and code so that they hold from the working directory."""
    if isinstance(value, dict):
        # A selector's own parameter called `path` is none of our business.
        return {
            name: item if (key, name) == ("params", "path") else _locate(item, folders, name)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_locate(item, folders) for item in value]
    if key == "path" and isinstance(value, str):
        return _find(value, folders)
    if key in ("class", "function") and isinstance(value, str) and ".py:" in value:
        file, _, name = value.rpartition(":")
        return f"{_find(file, folders)}:{name}"
    return value


def _find(typed: str, folders: Sequence[Path]) -> str:
    path = Path(typed).expanduser()
    found = {(folder / path).resolve() for folder in (*folders, Path()) if (folder / path).exists()}
    if len(found) > 1:
        raise InputError(f"config: {typed} could be {' or '.join(map(str, sorted(found)))}")
    return os.path.relpath(found.pop()) if found and not path.exists() else str(path)


def _check_datasets(config: Config) -> None:
    names = list(config["datasets"])
    for name in names:
        if name in TARGETS:
            raise InputError(f"config: a dataset can't be called {name!r}, which is a target")
        if not re.fullmatch(r"\w[^/\\\x00-\x1f]{0,99}", name):
            raise InputError(
                f"config: the dataset name {name!r} must start with a letter or digit, have no "
                "slash, and be at most 100 characters long. Give a file as `NAME: {path: FILE}`"
            )
        if "path" not in config["datasets"][name] and name.lower() not in DATASETS:
            raise InputError(
                f"config: the dataset {name!r} needs a `path` and a `target`, "
                f"since it isn't bundled ({', '.join(DATASETS)})"
            )
    for name in clashing_datasets(names):
        raise InputError(f"config: the dataset {name!r} would overwrite another's figure")
    _check_distinct(names, "datasets")
    for name in names:
        dataset = Dataset(name, config)
        selectors = [entry.name for entry in dataset.entries]
        _check_distinct(selectors, "selectors")
        for key, chosen in (("skip", dataset.skipped), ("reference", [dataset.reference])):
            for selector in set(chosen) - set(selectors):
                raise InputError(f"config: `{key}`: {selector!r} is not among {name}'s selectors")


def _check_distinct(names: Iterable[str], where: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(slug(name).casefold(), name)
        if other != name:
            raise InputError(f"config: the {where} {other!r} and {name!r} would share a file name")
