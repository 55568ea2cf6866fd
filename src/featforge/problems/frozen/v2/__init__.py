"""Suite v2. Its problems and its scores never change."""

from pathlib import Path

from featforge.problems.frozen.declaration import Suite, Track
from featforge.problems.frozen.v2 import real

_TYPICAL = (300, 160)

SUITE = Suite(
    "v2",
    Path(__file__).parent,
    {
        "classification": Track("classification", 288, 120, _TYPICAL, ("combined",)),
        "regression": Track("regression", 288, 120, _TYPICAL),
        "real": real.TRACK,
    },
    design=f"{__name__}.design:problems",
    quick_step=10,  # shares no factor with 3, so a tenth has each level of every challenge
)
