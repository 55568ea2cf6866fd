"""The design of suite v1. It never changes: a change is v2. Nothing heavy is imported here."""

from pathlib import Path
from typing import NamedTuple

SUITES = ("v1",)
FOLDER = Path(__file__).with_name("v1")
SEED = 1
SOURCES = 12  # at most, which keeps the backward searches affordable
TABLES = (
    *("wine", "vehicle", "segmentation", "libras", "sonar", "ionosphere", "spambase"),
    *("qsar_biodeg", "parkinsons", "satimage", "wine_quality_white", "tecator"),
)
VARIANTS = ("gprfc", "gpmvrfc", "stealth")
QUICK_STEP = 10  # shares no factor with 3, so a tenth has every shape and variant


class Track(NamedTuple):
    """A part of the suite with a leaderboard of its own."""

    task: str
    wide: bool
    #: Problems for each table and variant. They take the shapes in turn, and half have a twin.
    each: int
    #: The built-in selectors that would take too long on it.
    too_costly: tuple[str, ...]

    @property
    def size(self) -> int:
        """How many problems it has, twins aside."""
        return len(TABLES) * len(VARIANTS) * self.each


TRACKS = {
    "classification": Track("classification", False, 6, ("combined",)),
    "regression": Track("regression", False, 6, ()),
    "wide": Track("classification", True, 2, ("sbs", "sfbs", "permutation", "combined")),
}
