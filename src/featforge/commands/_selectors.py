"""Selectors as a command line names them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from featforge._errors import InputError
from featforge.commands._benchmarking import listed_setting
from featforge.evaluation.entries import Entry
from featforge.plugins.loading import split_target


def entries_of(
    selectors: Sequence[str], params: Sequence[str], repeats: int | None, time_limit: float
) -> list[Entry]:
    """Return an entry for each selector, and for each value of a parameter that is swept.

    The parameters are those of the user's own selectors, or of all if none is the user's.
    """
    named = [_entry(text, repeats=repeats, time_limit=time_limit) for text in selectors]
    settings = dict(map(listed_setting, params))
    if settings and not named:
        raise InputError("--param needs a selector to set it on")
    owners = [entry for entry in named if entry.role == "user"] or named
    entries = [each for e in named for each in (_swept(e, settings) if e in owners else [e])]
    names = [entry.name for entry in entries]
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"two selectors are called {name!r}: name one with NAME=SELECTOR")
    return entries


def _entry(text: str, **block: Any) -> Entry:
    named = re.fullmatch(r"([^=/\\:]+)=(.+)", text)
    name, target = named.groups() if named else ("", text)
    return Entry.from_config(name or split_target(target)[1] or target, {"class": target, **block})


def _swept(entry: Entry, settings: dict[str, Any]) -> Iterator[Entry]:
    swept = {name: values for name, values in settings.items() if isinstance(values, list)}
    if settings and entry.role != "user" and not swept:  # It isn't the one whose rows are stored.
        swept = {name: [value] for name, value in settings.items()}
    for values in product(*swept.values()):
        point = dict(zip(swept, values, strict=True))
        label = ", ".join(f"{name}={value}" for name, value in point.items())
        cells = {
            "param_of": entry.name,
            "param": ", ".join(point),
            "param_value": ", ".join(map(str, values)),
        }
        own = replace(entry, params=settings | point)
        yield replace(own, name=f"{entry.name} ({label})", cells=cells) if point else own
