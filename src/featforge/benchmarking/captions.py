"""What a result is called, and what a reader must know before citing it."""

import pandas as pd

from featforge.problems.frozen import SUITES
from featforge.problems.frozen.declaration import Place


def describe(scores: pd.DataFrame) -> tuple[str, list[str]]:
    """Return a title for some rows, and the notes that follow from them."""
    if "problem" not in scores:
        return "Selectors on real labels", []
    places = scores[list(Place._fields)].drop_duplicates().to_numpy()
    suite, track, draw = places[0]
    if len(places) > 1 or suite not in SUITES:
        return "Selectors on planted problems", []
    declared = SUITES[suite].tracks[track]
    count = scores.loc[~scores["twin"], "problem"].nunique()
    title, notes = (
        f"featforge suite {suite}, {track} track",
        [declared.note] if declared.note else [],
    )
    if count < declared.size:
        notes.append(f"Not citable: these are {count} of the track's {declared.size} problems.")
    if draw:
        notes.append(
            f"Draw {draw} has fresh problems of {suite}'s design. These are not {suite}'s scores."
        )
        return f"{title}, draw {draw}", notes
    if absent := [name for name in declared.too_costly if name not in set(scores["selector"])]:
        notes.append(f"Left out for their cost: {', '.join(absent)}.")
    return title, notes
