"""The settings that apply to one dataset, or to the frozen suite, and whether they fit together."""

from collections.abc import Mapping
from typing import Any

from featforge._errors import InputError
from featforge.augment.catalogue import VARIANTS
from featforge.augment.parameters import METHODS, check_parameters
from featforge.evaluation.entries import Entry
from featforge.problems.tasks import TASKS
from featforge.selection.catalogue import BUILT_IN

Settings = dict[str, Any]


def layered(base: Settings, own: Settings) -> Settings:
    """Lay a dataset's settings over the rest. One method's value leaves the other's as it was."""
    merged = base | own
    for key, value in own.items():
        if key in ("gp", "audit"):
            merged[key] = layered(base[key], value)
        elif key != "selectors" and isinstance(value, dict) and set(value) <= set(METHODS):
            merged[key] = by_method(base[key]) | value
    return merged


def by_method(value: Any) -> dict[str, Any]:
    """Return a setting as one value for each method."""
    return value if isinstance(value, dict) else dict.fromkeys(METHODS, value)


def entries_of(settings: Mapping[str, Any], kind: str) -> list[Entry]:
    """Return the selectors that can run on a kind of problem."""
    entries = []
    for name, block in settings["selectors"].items():
        built_in = None if "function" in block else BUILT_IN.get(str(block.get("class") or name))
        limit = {} if built_in else {"time_limit": settings["time_limit"]}
        entry = Entry.from_config(name, limit | block, repeats=settings["repeats"])
        if built_in is None or kind in built_in.problems:
            entries.append(entry)
    return entries


def check_search(settings: Settings) -> None:
    """Refuse a setting that the transformers would refuse in every job."""
    used = {*made_variants(settings), *settings.get("planted", {}).get("variants", ())}
    for name, variant in VARIANTS.items():
        if name in used:
            check_parameters(variant.arguments(settings), variant.method)


def check_task(settings: Settings, task: str, entries: list[Entry]) -> None:
    """Refuse a metric, a model, a variant or a selector that makes no sense for the task."""
    for key, known in (("metric", TASKS[task].metrics), ("classifier", TASKS[task].models)):
        if isinstance(settings[key], str) and settings[key] not in known:
            raise InputError(
                f"`{key}: {settings[key]}` is not for {task}. "
                f"In this dataset's block, choose from {', '.join(known)}"
            )
    for name in made_variants(settings):
        if task not in VARIANTS[name].tasks:
            raise InputError(
                f"the variant {name} is not for {task}. Give this dataset its own `variants`"
            )
    for entry in entries:
        if entry.target in BUILT_IN and task not in BUILT_IN[entry.target].tasks:
            raise InputError(
                f"the selector {entry.target} is not for {task}. "
                f"Give this dataset `skip: [{entry.name}]`"
            )


def made_variants(settings: Settings) -> list[str]:
    """Return the variants that are made, for the selectors or for the audit."""
    audited = settings["audit"]["seeds"] and settings["audit"]["variants"]
    return [name for name in (*settings["variants"], *(audited or ())) if name != "original"]
