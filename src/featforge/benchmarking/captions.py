"""What a result is called, and what a reader must know before citing it."""

import pandas as pd

from featforge.problems.frozen import SUITES
from featforge.problems.frozen.declaration import Place

# A note that starts with one of these goes with every table and figure.
NOT_CITABLE, OTHER_DRAW = "Not citable", "Draw "
PANEL = (
    "The built-in panel is featforge's own selector. Its makers knew the suite's design, and its "
    "first sketch was tried once on most of the real track's tables, so its scores may flatter it."
)


def describe(scores: pd.DataFrame) -> tuple[str, list[str]]:
    """Return a title for some rows, and the notes that follow from them."""
    title, notes = _placed(scores)
    return title, [*notes, *disclosures(scores)]


def disclosures(scores: pd.DataFrame) -> list[str]:
    """Return what must be said wherever the selectors of these rows are compared."""
    names = scores.loc[scores["role"] == "built-in", "selector"].unique()
    # A merge or a sweep adds to a name, as in "panel (version 2)".
    return [PANEL] * any(name.partition(" (")[0] == "panel" for name in names)


def _placed(scores: pd.DataFrame) -> tuple[str, list[str]]:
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
        notes.append(f"{NOT_CITABLE}: these are {count} of the track's {declared.size} problems.")
    notes += filter(None, [declared.note])
    if draw:
        notes.append(
            f"{OTHER_DRAW}{draw} has fresh problems of {suite}'s design. "
            f"These are not {suite}'s scores."
        )
        return f"{title}, draw {draw}", notes
    if absent := [name for name in declared.too_costly if name not in set(scores["selector"])]:
        notes.append(f"Left out for their cost: {', '.join(absent)}.")
    return title, notes
