"""The audit's measures, and what is concluded from them."""

import pandas as pd

MEASURES = ("visibility", "single_source_r2", "group_r2", "sibling_correlation", "recovery")
MAX_VISIBILITY = 0.3
MAX_SINGLE_SOURCE_R2 = 0.5
MIN_GROUP_R2 = 0.7
MAX_SIBLING_CORRELATION = 0.8
MIN_RECOVERY = 0.5
# The cut-offs of the correlation filters whose catch is counted.
FILTERS = (0.3, 0.5, 0.7, 0.9)


def is_stealthy(audited: pd.DataFrame) -> pd.Series:
    """Return whether each column is redundant, hidden and unlike the rest of a varied group."""
    return (
        (audited["visibility"] <= MAX_VISIBILITY)
        & (audited["single_source_r2"] <= MAX_SINGLE_SOURCE_R2)
        & (audited["group_r2"] >= MIN_GROUP_R2)
        & (audited["sibling_correlation"] <= MAX_SIBLING_CORRELATION)
        & (audited["recovery"] >= MIN_RECOVERY)
    )


def caught(audited: pd.DataFrame) -> dict[float, int]:
    """Count the columns that a correlation filter would drop, at each of its cut-offs."""
    return {cut_off: int((audited["visibility"] > cut_off).sum()) for cut_off in FILTERS}
