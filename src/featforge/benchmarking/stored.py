"""The results that ship with a suite: a file for each selector on each track."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from featforge.data.csv_text import parse_csv
from featforge.evaluation.runner.entries import Entry
from featforge.problems.frozen import SUITES
from featforge.problems.frozen.declaration import Place
from featforge.problems.problem import Problem
from featforge.selection.catalogue import BUILT_IN

# Columns that stay text, whatever they hold.
TEXT = (
    *("selector", "version", "suite", "track", "problem", "table", "dataset"),
    *("message", "columns"),
)


def stored_path(suite: str, track: str, selector: str) -> Path:
    """Return the file of a selector's rows on a track."""
    return SUITES[suite].folder / "results" / track / f"{selector}.csv.gz"


def stored_rows(problems: Sequence[Problem]) -> pd.DataFrame:
    """Return the rows of each selector that is stored for all of these problems, twins aside."""
    keys = pd.DataFrame([problem.key() for problem in problems])
    if "suite" not in keys or not keys["suite"].all() or keys["draw"].any():
        return pd.DataFrame()
    keys["id"] = [problem.id for problem in problems]
    tracks = keys[["suite", "track"]].drop_duplicates().to_numpy()
    found = []
    for name in BUILT_IN:
        paths = [stored_path(suite, track, name) for suite, track in tracks]
        if all(path.is_file() for path in paths):
            rows = pd.concat(parse_csv(path, TEXT) for path in paths)
            head = keys.assign(selector=name, role=Entry(name, name).role)
            found.append(head[["selector", "role", *keys]].merge(rows, on="id"))
    return pd.concat(found).drop(columns=["id", "scorer"]) if found else pd.DataFrame()


def beside(built_in: str, entries: Sequence[Entry]) -> str:
    """Return what to call a built-in, leaving its name to a user's selector that has it."""
    taken = any(entry.name == built_in for entry in entries)
    return f"{built_in} (built-in)" if taken else built_in


def describe(scores: pd.DataFrame) -> tuple[str, list[str]]:
    """Return a title for some rows, and what a reader must know before citing them."""
    if "problem" not in scores:
        return "Selectors on real labels", []
    places = scores[list(Place._fields)].drop_duplicates().to_numpy()
    suite, track, draw = places[0]
    if len(places) > 1 or suite not in SUITES:
        return "Selectors on planted problems", []
    declared = SUITES[suite].tracks[track]
    count = scores.loc[~scores["twin"], "problem"].nunique()
    title, notes = f"featforge suite {suite}, {track} track", []
    if count < declared.size:
        notes.append(f"Not citable: these are {count} of the track's {declared.size} problems.")
    if draw:
        notes.append(
            f"Draw {draw} has fresh problems of {suite}'s design. These are not {suite}'s scores."
        )
        return f"{title}, draw {draw}", notes
    absent = [name for name in declared.too_costly if name not in set(scores["selector"])]
    if absent:
        notes.append(f"Left out for their cost: {', '.join(BUILT_IN[n].title for n in absent)}.")
    return title, notes
