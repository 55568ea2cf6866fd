"""A selector with its settings, and those that run beside it. Nothing heavy is imported here."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from featforge._errors import InputError
from featforge.evaluation.needs import Needs, state
from featforge.plugins.loading import split_target
from featforge.rivals import RIVALS
from featforge.selection.catalogue import BUILT_IN

_KEYS = ("class", "function", "params", "k", "repeats", "time_limit", "inputs")
_RIVAL_AT = {rival.target: rival for rival in RIVALS.values()}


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
    inputs : tuple of str
        Files and folders that it reads in ways that can't be watched.
    selector : class, instance or function, optional
        The selector itself, where it is in no file.
    cells : dict
        More cells for its rows, such as the value of a parameter that is swept.
    """

    name: str
    target: str
    params: dict[str, Any] = field(default_factory=dict)
    k: int | None = None
    repeats: int = 1
    time_limit: float | None = None
    inputs: tuple[str, ...] = ()
    selector: Any = None
    cells: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_config(
        cls, name: str, block: Mapping[str, Any] | None = None, *, repeats: int = 30
    ) -> "Entry":
        """Check a config block. `repeats` is the default for the stochastic built-ins."""
        given = {key: value for key, value in (block or {}).items() if value is not None}
        target = given.get("class", given.get("function", name))
        target = RIVALS[target].target if isinstance(target, str) and target in RIVALS else target
        if fault := _fault(target, block or {}, given):
            raise InputError(f"selector {name!r}: {fault}")
        stochastic = target in BUILT_IN and BUILT_IN[target].stochastic
        return cls(
            name,
            target,
            dict(given.get("params", {})),
            given.get("k"),
            given.get("repeats", repeats if stochastic else 1),
            given.get("time_limit"),
            tuple(given.get("inputs", ())),
        )

    @property
    def role(self) -> str:
        """One of "user", "built-in", "rival" and "baseline"."""
        if self.target not in BUILT_IN:
            return "rival" if self.target in _RIVAL_AT else "user"
        return "baseline" if BUILT_IN[self.target].baseline else "built-in"

    @property
    def version(self) -> str:
        """The version of a built-in selector or a rival. A user's has none."""
        declared = BUILT_IN.get(self.target) or _RIVAL_AT.get(self.target)
        return str(declared.version) if declared else ""

    @property
    def is_as_shipped(self) -> bool:
        """Whether it is a built-in or a rival under its own name, with its own settings."""
        declared = BUILT_IN.get(self.target) or _RIVAL_AT.get(self.target)
        return bool(declared and declared.name == self.name and not self.params)

    def suits(self, task: str) -> bool:
        """Say whether it can do a task. Only a run can tell that of a user's selector."""
        return self.target not in BUILT_IN or task in BUILT_IN[self.target].tasks

    def check_installed(self) -> None:
        """Refuse a rival whose package is missing, and say how to install it."""
        if self.target in _RIVAL_AT:
            _RIVAL_AT[self.target].require()

    def targets(self) -> list[str]:
        """Return the classes and functions that it names, other than built-in selectors."""
        named = (text for key, text in _texts(self.params) if key in ("class", "function"))
        return sorted({self.target, *named} - {"", *BUILT_IN})

    def named_files(self) -> Needs:
        """Return the files that it names, as needs. Compiled code may open one unseen."""
        code = (split_target(target)[0] for target in self.targets())
        paths = [*self.inputs, *(place for place in code if place.endswith(".py"))]
        paths += [t for _, t in _texts(self.params) if self.targets() and os.path.isfile(t)]
        needs = (f"file {os.path.relpath(os.path.expanduser(path))}" for path in paths)
        return {need: state(need) for need in needs}

    def fingerprint(self) -> str:
        """Return a digest of its settings and version. A user's code is among its needs."""
        settings = [self.target, self.params, self.k, self.repeats, self.version]
        return settings_fingerprint([*settings, *self.inputs])


def settings_fingerprint(spec: Any) -> str:
    """Return a digest of a piece of config."""
    return hashlib.sha256(json.dumps(_ordered(spec), default=str).encode()).hexdigest()[:16]


def _fault(target: Any, block: Mapping[str, Any], given: Mapping[str, Any]) -> str | None:
    for key in block:
        if key not in _KEYS:
            return f"unknown key {key!r}; the keys are {', '.join(_KEYS)}"
    if "class" in given and "function" in given:
        return "give `class` or `function`, not both"
    if not isinstance(target, str) or not (target in BUILT_IN or "." in target or ":" in target):
        return (
            f"{target!r} is not built in ({', '.join(BUILT_IN)}), and is no rival "
            f"({', '.join(RIVALS)}). "
            "Name a class or function as FILE.py:Name or package.module.Name"
        )
    if not isinstance(given.get("params", {}), Mapping):
        return "`params` must map names to values"
    inputs = given.get("inputs", [])
    if not (isinstance(inputs, list) and all(isinstance(path, str) for path in inputs)):
        return f"`inputs` must be a list of files and folders, not {inputs!r}"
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


def _texts(spec: Any) -> Iterator[tuple[Any, str]]:
    """Yield each text in nested parameters, with its key or its place in a list."""
    for key, item in spec.items() if isinstance(spec, Mapping) else enumerate(spec):
        if isinstance(item, str):
            yield key, item
        elif isinstance(item, Mapping | list | tuple):
            yield from _texts(item)


def baselines(entries: Sequence[Entry], kind: str, stored: Collection[str] = ()) -> list[Entry]:
    """Return those for a kind of problem that are neither among the entries nor `stored`."""
    present = {*stored, *(entry.target for entry in entries)}
    return [
        Entry(beside(name, entries), name)
        for name, each in BUILT_IN.items()
        if each.baseline and kind in each.problems and name not in present
    ]


def usual_selectors(
    entries: Sequence[Entry], too_costly: Collection[str], repeats: int | None
) -> list[Entry]:
    """Return the first paper's eight, unless the entries name built-ins or rivals already."""
    if any(entry.role in ("built-in", "rival") for entry in entries):
        return []
    return [
        Entry.from_config(beside(name, entries), {"class": name, "repeats": repeats})
        for name, each in BUILT_IN.items()
        if each.default and not each.baseline and name not in too_costly
    ]


def beside(built_in: str, entries: Sequence[Entry]) -> str:
    """Return what to call one of ours, leaving its name to a user's selector that has it."""
    taken = any(entry.name == built_in for entry in entries)
    return f"{built_in} (built-in)" if taken else built_in


def version_labels(name: str, versions: Sequence[str]) -> list[str]:
    """Label the rows of selectors that share a name, so that they are never pooled.

    `versions` has the number of each that is ours, and "" for each that is a user's. Ours go by
    their number, if there are several. Any that are still alike are numbered in order.
    """
    ours = set(versions) - {""}
    labels = []
    for version in versions:
        if version and len(ours) > 1:
            labels.append(f"{name} (version {version})")
        else:
            labels.append(f"{name} (built-in)" if version and "" in versions else name)
    return [
        f"{label} ({before + 1})" if (before := labels[:place].count(label)) else label
        for place, label in enumerate(labels)
    ]
