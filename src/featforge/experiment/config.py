"""Reading a config: its shorthands, its files, and the names that it gives."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.experiment.datasets import Dataset, slug
from featforge.experiment.schema import checked, workflow_folder
from featforge.experiment.settings import entries_of
from featforge.problems.frozen import SUITES, find_track
from featforge.reporting.outputs import clashing_datasets

__all__ = ["TARGETS", "Config", "as_yaml", "resolve", "retyped", "workflow_folder"]

Config = dict[str, Any]

TARGETS = ("all", "figures", "report", "combined", "retry_failed")
# A file's name holds 255 bytes, and ours add to a dataset's or a selector's.
MAX_NAME_BYTES = 215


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
    config = checked(config)
    if not (config["datasets"] or "combined" in config or "suite" in config.get("planted", ())):
        raise InputError("config: there are no `datasets`. A config runs only what it lists.")
    config = _locate(config, [Path(file).parent for file in files])
    for folder in config["run"].split("/"):
        _check_names([folder], "run")
    _check_datasets(config)
    if "suite" in config.get("planted", ()):
        suite = SUITES[config["planted"]["suite"]]
        for track in config["planted"].setdefault("tracks", [next(iter(suite.tracks))]):
            try:
                find_track(suite.name, track)
            except InputError as error:
                raise InputError(f"config: `planted.tracks`: {error}") from None
        _check_names([entry.name for entry in entries_of(config, "planted")], "selectors")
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
    _check_names(names, "datasets")
    for name in names:
        dataset = Dataset(name, config)
        dataset.check()
        selectors = list(dataset.settings["selectors"])
        _check_names(selectors, "selectors")
        for key, chosen in (("skip", dataset.skipped), ("reference", [dataset.reference])):
            for selector in set(chosen) - set(selectors):
                raise InputError(f"config: `{key}`: {selector!r} is not among {name}'s selectors")


def _check_names(names: Iterable[str], where: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if len(name.encode()) > MAX_NAME_BYTES:
            raise InputError(
                f"config: `{where}`: {name!r} is too long for a file's name: it takes "
                f"{len(name.encode())} bytes, and the limit is {MAX_NAME_BYTES}"
            )
        other = seen.setdefault(slug(name).casefold(), name)
        if other != name:
            raise InputError(f"config: the {where} {other!r} and {name!r} would share a file name")
