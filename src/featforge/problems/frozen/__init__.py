"""The frozen suites. Each is a folder here and an entry in `SUITES`. Nothing heavy is imported."""

import re

from featforge._errors import InputError
from featforge.problems.frozen import v1, v2
from featforge.problems.frozen.declaration import Place, Track
from featforge.problems.measures import Measure, measures_of

SUITES = {suite.name: suite for suite in (v1.SUITE, v2.SUITE)}
DEFAULT_SUITE = "v2"
# Raise it when a measure gives another value outside the suites, which each have their own.
SCORER_VERSION = 1


def find_track(suite: str, track: str) -> Track:
    """Return a suite's track, or refuse the names."""
    if suite not in SUITES:
        raise InputError(f"no suite is called {suite!r}; choose from {', '.join(SUITES)}")
    tracks = SUITES[suite].tracks
    if track not in tracks:
        others = [name for name, other in SUITES.items() if track in other.tracks]
        hint = f". Ask for the suite that has it: --suite {others[-1]}" if others else ""
        raise InputError(
            f"suite {suite} has no track {track!r}; choose from {', '.join(tracks)}{hint}"
        )
    return tracks[track]


def planted_measures(suite: str = "", track: str = "") -> list[Measure]:
    """Return the measures of a suite's track, or of planted problems that are in no suite."""
    declared = SUITES[suite].tracks.get(track) if suite in SUITES else None
    if declared and declared.measures:
        return list(declared.measures)
    own = SUITES[suite].measures if suite in SUITES else ()
    return list({measure.name: measure for measure in (*measures_of("planted"), *own)}.values())


def planted_scorer(suite: str = "", track: str = "") -> list[int | str]:
    """Return what must stay the same for a selection's stored measures to hold."""
    version = SUITES[suite].scorer if suite in SUITES else SCORER_VERSION
    return [version, *(measure.name for measure in planted_measures(suite, track))]


def place_of(problem: str) -> Place:
    """Undo `Place.problem_name`, for files that have nothing but the problems' names."""
    found = re.fullmatch(r"(\w+)(?:-draw([1-9]\d*))?-(\w+)-\d+", problem)
    if found and found[1] in SUITES and found[3] in SUITES[found[1]].tracks:
        return Place(found[1], found[3], int(found[2] or 0))
    return Place()
