"""What a suite declares. Nothing heavy is imported here."""

from pathlib import Path
from typing import NamedTuple

from featforge.problems.measures import Measure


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
    #: Its problems' kind: "planted", or "judged" if they have real labels.
    kind: str = "planted"
    #: If it has these, they stand in for the suite's design and for all the planted measures.
    design: str = ""
    measures: tuple[Measure, ...] = ()
    #: What a reader of its scores should know.
    note: str = ""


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
    #: A quick run takes one problem in so many.
    quick_step: int = 10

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
