"""Bringing stored tidy rows up to date."""

import pandas as pd

from featforge.problems.frozen import place_of
from featforge.problems.frozen.declaration import Place


def upgraded(rows: pd.DataFrame) -> pd.DataFrame:
    """Give the rows that featforge 0.1 wrote their version, and their place if they are planted."""
    if "version" not in rows:
        versions = rows["selector"].map(lambda name: "2" if name.startswith("l1svc") else "1")
        rows = rows.assign(version=versions.where(rows["role"] != "user", ""))
    if "problem" in rows:
        named = pd.DataFrame(map(place_of, rows["problem"]), rows.index, Place._fields)
        old = rows["draw"].isna() if "draw" in rows else pd.Series(True, rows.index)
        rows = rows.assign(**{c: own.where(old, rows.get(c, own)) for c, own in named.items()})
        rows = rows.astype({"draw": int})
    return rows
