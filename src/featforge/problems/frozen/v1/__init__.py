"""Suite v1. Its problems and its scores never change."""

from pathlib import Path

from featforge.problems.frozen.declaration import Suite, Track

_NARROW, _WIDE = (400, 110), (200, 1000)

SUITE = Suite(
    "v1",
    Path(__file__).parent,
    {
        "classification": Track("classification", 216, 108, _NARROW, ("combined",)),
        "regression": Track("regression", 216, 108, _NARROW),
        "wide": Track("classification", 72, 36, _WIDE, ("sbs", "sfbs", "permutation", "combined")),
    },
    design=f"{__name__}.design:problems",
    quick_step=10,  # shares no factor with 3, so a tenth has every shape and variant
)
