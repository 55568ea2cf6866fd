"""Which selectors run beside those that were asked for. Nothing heavy is imported here."""

from collections.abc import Collection, Sequence

from featforge.evaluation.runner.entries import Entry
from featforge.selection.catalogue import BUILT_IN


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
