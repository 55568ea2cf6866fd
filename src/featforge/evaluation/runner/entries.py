"""A selector as the config names it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from featforge._errors import InputError
from featforge.plugins.local_code import installed_versions, local_files, plain_code
from featforge.problems.splits import PROTOCOL_VERSION
from featforge.selection.catalogue import BUILT_IN

_KEYS = ("class", "function", "params", "k", "repeats", "time_limit")


@dataclass(frozen=True)
class Entry:
    """One selector of a run.

    Attributes
    ----------
    name : str
        What the results call it.
    target : str
        A built-in name, an import path, or ``FILE.py:Name``. Empty if there is a `selector`.
    params : dict
        Its parameters. ``{"class": ..., "params": ...}`` stands for an object, and
        ``{"function": ...}`` for a function.
    k : int, optional
        Where a ranking is cut. By default, at its best inner score.
    repeats : int
        How many times it runs on each table, with independent seeds.
    time_limit : float, optional
        Seconds allowed for all repeats on one table.
    selector : class, instance or function, optional
        The selector itself, where it is in no file.
    """

    name: str
    target: str
    params: dict[str, Any] = field(default_factory=dict)
    k: int | None = None
    repeats: int = 1
    time_limit: float | None = None
    selector: Any = None

    @classmethod
    def from_config(
        cls, name: str, block: Mapping[str, Any] | None = None, *, repeats: int = 30
    ) -> "Entry":
        """Check a config block. `repeats` is the default for the stochastic built-ins."""
        if not isinstance(block, Mapping | None):
            raise InputError(f"selector {name!r}: expected keys such as `class`, not {block!r}")
        given = {key: value for key, value in (block or {}).items() if value is not None}
        target = given.get("class", given.get("function", name))
        problem = _problem(target, block or {}, given)
        if problem:
            raise InputError(f"selector {name!r}: {problem}")
        stochastic = target in BUILT_IN and BUILT_IN[target].stochastic
        return cls(
            name,
            target,
            dict(given.get("params", {})),
            given.get("k"),
            given.get("repeats", repeats if stochastic else 1),
            given.get("time_limit"),
        )

    @property
    def role(self) -> str:
        """One of "user", "built-in" and "baseline"."""
        if self.target not in BUILT_IN:
            return "user"
        return "baseline" if BUILT_IN[self.target].baseline else "built-in"

    @property
    def version(self) -> str:
        """A built-in selector's version. A user's has none."""
        return str(BUILT_IN[self.target].version) if self.target in BUILT_IN else ""

    def targets(self) -> list[str]:
        """Return the classes and functions that it names, other than built-in selectors."""
        return _named({"class": self.target, "params": self.params})

    def files(self) -> list[Path]:
        """Return the user's own files that this selector is made of."""
        return _files(self.targets())

    def fingerprint(self) -> str:
        """Return a digest that changes whenever what this selector chooses could."""
        version = BUILT_IN[self.target].version if self.target in BUILT_IN else None
        spec = {"class": self.target, "params": self.params}
        return code_fingerprint([spec, self.k, self.repeats, version, PROTOCOL_VERSION])


def code_fingerprint(spec: Any) -> str:
    """Return a digest of a piece of config, and of the code or package versions that it names."""
    targets = _named(spec)
    code = [plain_code(path) for path in _files(targets)]
    versions = [installed_versions(target) for target in targets]
    text = json.dumps([_ordered(spec), code, versions], default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _problem(target: Any, block: Mapping[str, Any], given: Mapping[str, Any]) -> str | None:
    for key in block:
        if key not in _KEYS:
            return f"unknown key {key!r}; the keys are {', '.join(_KEYS)}"
    if "class" in given and "function" in given:
        return "give `class` or `function`, not both"
    if not isinstance(target, str) or not (target in BUILT_IN or "." in target or ":" in target):
        return (
            f"{target!r} is not built in ({', '.join(BUILT_IN)}). "
            "Name a class or function as FILE.py:Name or package.module.Name"
        )
    if not isinstance(given.get("params", {}), Mapping):
        return "`params` must map names to values"
    for key in ("k", "repeats"):
        if key in given and (type(given[key]) is not int or given[key] < 1):
            return f"`{key}` must be a whole number of 1 or more, not {given[key]!r}"
    limit = given.get("time_limit", 1)
    if type(limit) not in (int, float) or not limit > 0:
        return f"`time_limit` must be a positive number of seconds, not {limit!r}"
    built_in = BUILT_IN.get(target)
    if "k" in given and built_in and (built_in.own_size or built_in.baseline):
        return f"`k` sets a size, and {target} chooses its own"
    return None


def _ordered(spec: Any) -> Any:
    """Sort mappings by key, which may mix text and numbers, as in class weights."""
    if isinstance(spec, Mapping):
        return {repr(key): _ordered(spec[key]) for key in sorted(spec, key=repr)}
    return [_ordered(item) for item in spec] if isinstance(spec, list | tuple) else spec


def _named(spec: Any) -> list[str]:
    return sorted(set(_targets(spec)) - set(BUILT_IN))


def _files(targets: list[str]) -> list[Path]:
    return list(dict.fromkeys(path for target in targets for path in local_files(target)))


def _targets(spec: Any) -> Iterator[str]:
    if isinstance(spec, Mapping):
        for key, value in spec.items():
            if key in ("class", "function") and isinstance(value, str):
                yield value
            else:
                yield from _targets(value)
    elif isinstance(spec, list | tuple):
        for item in spec:
            yield from _targets(item)
