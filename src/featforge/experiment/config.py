"""Reading a config: its shorthands, its schema, its files, and the names that it gives."""

import difflib
import json
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from featforge._cache import Stored
from featforge._errors import InputError
from featforge._files import workflow_folder
from featforge.augment.catalogue import OBJECTIVES, VARIANTS
from featforge.augment.parameters import ENGINES, METHODS, defaults
from featforge.data.catalogue import DATASETS, SPLITS
from featforge.evaluation.upgrades import unpacked_recipes
from featforge.experiment.combined import stored_combined
from featforge.experiment.datasets import Dataset, entries_of, slug
from featforge.experiment.planted import OfDataset, OfTrack, Planting
from featforge.experiment.store import packed_recipes, stored_rows
from featforge.problems.frozen import SUITES, find_track
from featforge.problems.tasks import METRICS, MODEL_TITLES, TASKS
from featforge.reporting.outputs import clashing_datasets
from featforge.selection.catalogue import BUILT_IN

Config = dict[str, Any]

# A file's name holds 255 bytes, and ours add to a dataset's or a selector's.
MAX_NAME_BYTES = 215
# JSON Schema would take 3.0 for an integer.
_Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator,
    type_checker=jsonschema.Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


class Experiment:
    """A resolved config's datasets and planted problems. No table is read until it is needed."""

    def __init__(self, config: Config) -> None:
        self.config, self.results = config, Path("results", config["run"])
        #: By the form of its name that is used in paths.
        self.datasets = {slug(name): Dataset(name, config) for name in config["datasets"]}
        block = config.get("planted", {})
        tracks = [OfTrack(config, name) for name in block.get("tracks", ())]
        self.tracks = [track.slug for track in tracks]
        self.plantings: dict[str, Planting] = {track.slug: track for track in tracks}
        if "problems" in block:
            self.plantings |= {name: OfDataset(each) for name, each in self.datasets.items()}
        self.stores = [self.results / "store" / f"{n}.zip" for n in (*self.datasets, *self.tracks)]

    def record(self, name: str) -> dict[str, Any]:
        """Return the settings and versions that a dataset's or a track's store keeps."""
        dataset = self.datasets.get(name)
        record: dict[str, Any] = {"name": dataset.name if dataset else name}
        if dataset:
            record["dataset"] = dataset.describe()
        if name in self.plantings:
            record["planted"] = self.plantings[name].describe()
        # A dataset's own selector may have another's name, and is no version of that one.
        shared = not (dataset and "selectors" in dataset.block)
        entries = entries_of(self.config, "real") + entries_of(self.config, "planted")
        prints = {e.name: replace(e, repeats=1).fingerprint() for e in entries if shared}
        return record | {"fingerprints": prints}

    def stored(self, names: Iterable[str]) -> Stored:
        """Return the cache's entries that the finished results of some datasets hold."""
        stored: Stored = {}
        for name in names:
            stored |= stored_combined(self.results / "combined" / name)
            stored |= stored_rows(self.results / "store" / f"{name}.zip")
            stored |= unpacked_recipes(self.results, name)
            stored |= packed_recipes(self.results / "recipes" / f"{name}.zip")
        return stored

    def notes(self, names: Container[str]) -> Iterator[str]:
        """Say what the user should know of some datasets' tables."""
        for name, dataset in self.datasets.items():
            if name in names:
                yield from (f"{dataset.name}: {note}" for note in dataset.notes)
                if name in self.plantings and (refusal := self.plantings[name].refusal):
                    yield f"{dataset.name} gets no planted problems: {refusal}"


def resolve(given: Mapping[str, Any], files: Iterable[str | os.PathLike[str]] = ()) -> Config:
    """Check a config and return it complete. `files` are where it was read from.

    Defaults come from the schema and never from the papers' config, which would bring its
    datasets along.
    """
    config = deepcopy(dict(given))
    if type(config.get("run")) is int:
        config["run"] = str(config["run"])
    config["datasets"] = _by_name(config.get("datasets", {}), "datasets")
    blocks = {"selectors": config}
    blocks |= {f"datasets.{name}.selectors": own for name, own in config["datasets"].items()}
    for where, block in blocks.items():
        if isinstance(block, dict) and "selectors" in block:
            block["selectors"] = _by_name(block["selectors"], where)
    config = _checked(config)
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
        # A selector's own parameters of those names are none of our business.
        theirs = ("path", "inputs") if key == "params" else ()
        return {
            name: item if name in theirs else _locate(item, folders, name)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_locate(item, folders, "path" if key == "inputs" else "") for item in value]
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
    if clashing := clashing_datasets(names):
        raise InputError(f"config: the dataset {clashing[0]!r} would overwrite another's figure")
    _check_names(names, "datasets")
    for name in names:
        dataset = Dataset(name, config)
        dataset.check()
        selectors = list(dataset.settings["selectors"])
        _check_names(selectors, "selectors")
        for key, chosen in (("skip", dataset.skipped), ("reference", [dataset.reference])):
            if unknown := set(chosen) - set(selectors):
                raise InputError(
                    f"config: `{key}`: {min(unknown)!r} is not among {name}'s selectors"
                )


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


def _checked(config: dict[str, Any]) -> dict[str, Any]:
    """Return a config with its defaults filled in, or refuse it by the key that is wrong."""
    schema = _schema()
    if errors := list(_Validator(schema).iter_errors(config)):
        # A misspelt key explains the complaint that the right one is missing, so it goes first.
        first = min(errors, key=lambda error: error.validator != "additionalProperties")
        raise InputError(f"config: {_complaint(first)}")
    return _with_defaults(config, schema)


def _schema() -> dict[str, Any]:
    text = (workflow_folder() / "workflow" / "schemas" / "config.schema.yaml").read_bytes()
    # JSON parts what YAML's anchors share, so that each key can have a default of its own.
    schema = json.loads(json.dumps(yaml.safe_load(text)))
    schema["$defs"] = {kind: {"enum": names} for kind, names in _declared_names().items()}
    keys = schema["properties"]
    keys["selectors"]["default"] = {name: {} for name, own in BUILT_IN.items() if own.default}
    search = {name: keys[name] for name in ("population_size", "generations")}
    for name, rules in (search | keys["gp"]["properties"]).items():
        rules["default"] = {} if "properties" in rules else defaults("gpmvrfc")[name]
        for method in rules.get("properties", {}).keys() & METHODS:
            rules["properties"][method]["default"] = defaults(method)[name]
    return schema


def _declared_names() -> dict[str, list[str | None]]:
    creating = [name for name, variant in VARIANTS.items() if variant.creates]
    unlabelled = [name for name in creating if not VARIANTS[name].reads_labels]
    return {
        "variant": ["original", *VARIANTS],
        "audited_variant": [*creating],
        "planted_variant": ["original", "none", *unlabelled],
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
