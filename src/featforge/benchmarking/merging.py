"""Joining several results, so that each selector appears once and on the same problems."""

import re
from collections.abc import Sequence

import pandas as pd

from featforge._errors import InputError

_LABEL = re.compile(r" \((built-in|version \d+)\)$")


def incomplete(scores: pd.DataFrame) -> list[str]:
    """Name the selectors that lack some of the problems, and so can't be ranked with the rest."""
    if "problem" not in scores:
        return []
    rows = scores[~scores["twin"]]
    counts = rows.groupby("selector", sort=False)["problem"].nunique()
    counts = counts.reindex(scores["selector"].unique(), fill_value=0)
    return list(counts.index[counts < rows["problem"].nunique()])


def merged_rows(results: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return the selectors of all. One that several have, with the same choices, appears once."""
    distinct: list[tuple[str, pd.DataFrame]] = []
    for place, scores in enumerate(results, start=1):
        _check(results[0], scores, place)
        for label, rows in scores.groupby("selector", sort=False):
            name = str(label) if _is_users(rows) else _LABEL.sub("", str(label))
            same = [n for n, (its, own) in enumerate(distinct) if its == name and _agree(own, rows)]
            if not same:
                distinct.append((name, rows))
            elif len(rows) > len(distinct[same[0]][1]):  # one may have the twins too
                distinct[same[0]] = name, rows
    labelled: dict[str, pd.DataFrame] = {}
    users = {name for name, rows in distinct if _is_users(rows)}
    for name, rows in distinct:
        versions = {_version(own) for its, own in distinct if its == name and not _is_users(own)}
        if not _is_users(rows) and len(versions) > 1:
            name = f"{name} (version {_version(rows)})"
        elif not _is_users(rows) and name in users:
            name = f"{name} (built-in)"
        label, number = name, 1
        while label in labelled:
            label = f"{name} ({(number := number + 1)})"
        labelled[label] = rows.assign(selector=label)
    return pd.concat(labelled.values(), ignore_index=True)


def _check(first: pd.DataFrame, scores: pd.DataFrame, place: int) -> None:
    if "problem" not in scores:
        raise InputError("only results on planted problems or on a suite can be merged")
    ours, theirs = set(first["problem"]), set(scores["problem"])
    if ours != theirs:
        raise InputError(
            f"results 1 and {place} are not on the same problems: they have {len(ours)} "
            f"and {len(theirs)}, and share {len(ours & theirs)}"
        )
    for name in set(incomplete(scores)) & set(scores.loc[scores["role"] == "user", "selector"]):
        raise InputError(
            f"in result {place}, {name} lacks some of the problems, so its mean can't be ranked"
        )


def _is_users(rows: pd.DataFrame) -> bool:
    return bool(rows["role"].iloc[0] == "user")


def _version(rows: pd.DataFrame) -> str:
    return str(rows["version"].iloc[0])


def _agree(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    both = one.merge(other, on=["problem", "twin"])
    same = [both[f"{cell}_x"] == both[f"{cell}_y"] for cell in ("role", "version", "columns")]
    return all(column.all() for column in same)
