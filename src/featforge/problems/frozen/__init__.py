"""The frozen suites, each declared once. Nothing heavy is imported here.

A suite's problems and scores never change. Its folder holds its checksums and stored results.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from featforge._errors import InputError
from featforge.problems.frozen.challenges import FAMILY_CHALLENGES, Challenge, challenges_of
from featforge.problems.measures import REAL_TRACK_MEASURES, Measure, measures_of

DEFAULT_SUITE = "v2"
# Raise it when a measure gives another value outside the suites, which each have their own.
SCORER_VERSION = 1
_DESIGNS = "featforge.problems.designs"


class Track(NamedTuple):
    """A part of a suite with a leaderboard of its own."""

    task: str
    #: How many problems it has, and how many twins beside them.
    size: int
    twins: int
    #: The rows and columns of a typical problem, to estimate costs from.
    shape: tuple[int, int]
    #: The built-in selectors and rivals that would take too long on it.
    too_costly: tuple[str, ...] = ()
    #: Its problems' kind: "planted", or "real_track" if they have real labels.
    kind: str = "planted"
    #: If it has these, they stand in for the suite's design and for all the planted measures.
    design: str = ""
    measures: tuple[Measure, ...] = ()
    #: What a reader of its scores should know.
    note: str = ""
    challenges: Mapping[str, Challenge] = {}
    #: Whether a selector is told k.
    tells_k: bool = True


class Suite(NamedTuple):
    """Problems that are the same for everyone."""

    name: str
    #: It holds `checksums.json`, and each selector's stored rows under `results/`.
    folder: Path
    tracks: dict[str, Track]
    #: "module:function", of a `Place`, to that track's problems and twins.
    design: str
    #: Its own measures. One with the name of a planted problem's usual measure replaces that.
    measures: tuple[Measure, ...] = ()
    #: Raise it when a measure gives another value, so that stored selections are scored again.
    scorer: int = 1

    def design_of(self, track: str) -> str:
        """Return the function that makes a track's problems."""
        return self.tracks[track].design or self.design


class Place(NamedTuple):
    """Which suite and track a problem belongs to. Draw 0 is the suite itself."""

    suite: str = ""
    track: str = ""
    draw: int = 0

    def problem_name(self, index: int) -> str:
        """Return the name of one of its problems."""
        draw = f"-draw{self.draw}" if self.draw else ""
        return f"{self.suite}{draw}-{self.track}-{index:03}"


_V1 = {
    "classification": Track("classification", 216, 108, (400, 110), ("combined",)),
    "regression": Track("regression", 216, 108, (400, 110)),
    "wide": Track(
        "classification", 72, 36, (200, 1000), ("sbs", "sfbs", "permutation", "combined")
    ),
}
_VARIED = Track(
    "classification",
    240,
    0,
    (470, 450),
    ("sbs", "sfbs", "combined"),
    design=f"{_DESIGNS}:varied_problems",
    challenges=FAMILY_CHALLENGES,
)
_V2 = {
    "classification": Track(
        "classification",
        288,
        120,
        (300, 160),
        ("combined",),
        challenges=challenges_of("classification"),
    ),
    "regression": Track("regression", 288, 120, (300, 160), challenges=challenges_of("regression")),
    "real": Track(
        "classification",
        126,
        0,
        (300, 35),
        ("combined",),
        kind="real_track",
        design="featforge.problems.real_track:problems",
        measures=REAL_TRACK_MEASURES,
        note="These tables have their own labels. Intervals and verdicts count each table once. "
        "Repeated rows and classes of under 10 rows are left out, nominal columns are coded as "
        "numbers, and gaps are filled from the training rows.",
    ),
    "varied": _VARIED,
    "own_size": _VARIED._replace(
        tells_k=False,
        note="No selector is told k, the number of parents. One that needs a size gets the one "
        "with the best cross-validated score of nearest neighbours.",
    ),
}
SUITES = {
    name: Suite(name, Path(__file__).with_name(name), tracks, f"{_DESIGNS}:{name}_problems")
    for name, tracks in (("v1", _V1), ("v2", _V2))
}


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


def track_measures(suite: str = "", track: str = "") -> list[Measure]:
    """Return the measures of a suite's track, or of planted problems that are in no suite."""
    declared = SUITES[suite].tracks.get(track) if suite in SUITES else None
    if declared and declared.measures:
        return list(declared.measures)
    own = SUITES[suite].measures if suite in SUITES else ()
    return list({measure.name: measure for measure in (*measures_of("planted"), *own)}.values())


def track_scorer(suite: str = "", track: str = "") -> list[int | str]:
    """Return what must stay the same for a selection's stored measures to hold."""
    version = SUITES[suite].scorer if suite in SUITES else SCORER_VERSION
    return [version, *(measure.name for measure in track_measures(suite, track))]


def place_of(problem: str) -> Place:
    """Undo `Place.problem_name`, for files that have nothing but the problems' names."""
    found = re.fullmatch(r"(\w+)(?:-draw([1-9]\d*))?-(\w+)-\d+", problem)
    if found and found[1] in SUITES and found[3] in SUITES[found[1]].tracks:
        return Place(found[1], found[3], int(found[2] or 0))
    return Place()
