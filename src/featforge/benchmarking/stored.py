"""The built-in selectors' results on the frozen suite, which ship with the package."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from featforge.data.csv_text import parse_csv
from featforge.evaluation.runner.entries import Entry
from featforge.problems.frozen.design import FOLDER, TRACKS
from featforge.problems.frozen.suite import place_of
from featforge.selection.catalogue import BUILT_IN

# Columns that stay text, whatever they hold.
TEXT = ("selector", "problem", "table", "dataset", "message", "columns")


def stored_path(track: str) -> Path:
    """Return the file of a track's tidy rows."""
    return FOLDER / f"{track}.csv.gz"


def stored_rows(keys: pd.DataFrame, entries: Sequence[Entry] = ()) -> pd.DataFrame:
    """Return the stored rows of these problems, or none unless they are all the suite's own."""
    places = {place_of(name) for name in keys.get("problem", [""])}
    tracks = [track for track in TRACKS if (track, 0) in places]
    if len(tracks) < len(places):
        return pd.DataFrame()
    rows = pd.concat(parse_csv(stored_path(track), TEXT) for track in tracks)
    rows = rows.drop(columns="version").merge(keys[["problem", "twin"]])
    rows = rows[~rows["selector"].isin([e.name for e in entries if e.name == e.target])]
    names = {name: beside(name, entries) for name in rows["selector"].unique()}
    return rows.assign(selector=rows["selector"].map(names))


def beside(built_in: str, entries: Sequence[Entry]) -> str:
    """Return what to call a built-in, leaving its name to a user's selector that has it."""
    taken = any(entry.name == built_in for entry in entries)
    return f"{built_in} (built-in)" if taken else built_in


def describe(scores: pd.DataFrame) -> tuple[str, list[str]]:
    """Return a title for some rows, and what a reader must know before citing them."""
    if "problem" not in scores:
        return "Selectors on real labels", []
    places = {place_of(name) for name in scores["problem"].unique()}
    if len(places) > 1 or (place := places.pop()) is None:
        return "Selectors on planted problems", []
    track, draw = place
    count, size = scores.loc[~scores["twin"], "problem"].nunique(), TRACKS[track].size
    title, notes = f"featforge suite v1, {track} track", []
    if count < size:
        notes.append(f"Not citable: these are {count} of the track's {size} problems.")
    if draw:
        notes.append(f"Draw {draw} has fresh problems of v1's design. These are not v1's scores.")
        return f"{title}, draw {draw}", notes
    absent = [name for name in TRACKS[track].too_costly if name not in set(scores["selector"])]
    if absent:
        notes.append(f"Left out for their cost: {', '.join(BUILT_IN[n].title for n in absent)}.")
    return title, notes
