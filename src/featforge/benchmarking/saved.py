"""Saved benchmarks: writing one without losing what its folder held, reading, and merging them."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from featforge import __version__
from featforge._errors import InputError
from featforge._files import write_text
from featforge.benchmarking.stored import TEXT
from featforge.data.csv_text import compose_csv, parse_csv
from featforge.evaluation.entries import version_labels
from featforge.evaluation.upgrades import upgraded, upgraded_notes

FORMAT = 2
_FILES = ("benchmark.json", "scores.csv")
_LABEL = re.compile(r" \((built-in|version \d+)\)$")
_DAMAGE = (ValueError, KeyError, TypeError)
_WHAT_HAPPENED = ("selector", "problem", "twin", "dataset", "variant", "seed", "columns", "score")


def check_folder(folder: Path) -> None:
    """Refuse a folder that a benchmark can't be saved in."""
    if any((folder / name).exists() for name in ("run.json", "store", "jobs")):
        raise InputError(f"{folder} holds a workflow's results: choose another folder")


def write_result(
    folder: Path, scores: pd.DataFrame, notes: list[str], record: dict[str, Any]
) -> Path | None:
    """Write a result's two files. Return where the earlier result went, if one had to move."""
    check_folder(folder)
    aside = None
    if (folder / "scores.csv").exists() and not _holds_all(scores, folder):
        places = (folder / "earlier" / str(number) for number in count(1))
        (aside := next(place for place in places if not place.exists())).mkdir(parents=True)
        for name in (name for name in _FILES if (folder / name).exists()):
            shutil.copy2(folder / name, aside)
    head = {"format": FORMAT, "featforge": __version__, "notes": notes, "record": record}
    write_text(folder / "scores.csv", compose_csv(scores, None))
    write_text(folder / "benchmark.json", json.dumps(head, indent=1) + "\n")
    return aside


def read_result(folder: Path) -> tuple[pd.DataFrame, list[str], dict[str, Any]]:
    """Return the scores, the notes and the record of the run."""
    for name in _FILES:
        if not (folder / name).is_file():
            raise InputError(f"{folder} holds no saved benchmark: {name} is missing")
    head = json.loads((folder / "benchmark.json").read_bytes())
    if head["format"] not in (1, FORMAT):
        raise InputError(f"{folder} has format {head['format']}, which needs a later featforge")
    scores = upgraded(parse_csv(folder / "scores.csv", TEXT))
    return scores, upgraded_notes(head["notes"]), head.get("record", {})


def _holds_all(scores: pd.DataFrame, folder: Path) -> bool:
    """Say whether every row that the folder has is among these too."""
    try:
        old = parse_csv(folder / "scores.csv", TEXT)
        cells = [name for name in _WHAT_HAPPENED if name in old]
        before, now = (
            set(rows[cells].round(9).map(str).agg(tuple, axis=1)) for rows in (old, scores)
        )
    except _DAMAGE:
        return False
    return "selector" in cells and before <= now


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
    distinct: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for place, scores in enumerate(results, start=1):
        _check(results[0], scores, place)
        for label, rows in scores.groupby("selector", sort=False):
            namesakes = distinct[_LABEL.sub("", str(label)) if _version(rows) else str(label)]
            same = next((n for n, other in enumerate(namesakes) if _agree(other, rows)), None)
            if same is None:
                namesakes.append(rows)
            elif len(rows) > len(namesakes[same]):  # one may have the twins too
                namesakes[same] = rows
    labelled: dict[str, pd.DataFrame] = {}
    for name, namesakes in distinct.items():
        labels = version_labels(name, list(map(_version, namesakes)))
        for label, rows in zip(labels, namesakes, strict=True):
            # An earlier merge may have given that label already.
            free = (f"{label} ({number})" if number > 1 else label for number in count(1))
            label = next(each for each in free if each not in labelled)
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
    if short := set(incomplete(scores)) & set(scores.loc[scores["role"] == "user", "selector"]):
        raise InputError(
            f"in result {place}, {min(short)} lacks some of the problems, so it can't be ranked"
        )


def _version(rows: pd.DataFrame) -> str:
    return "" if rows["role"].iloc[0] == "user" else str(rows["version"].iloc[0])


def _agree(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    both = one.merge(other, on=["problem", "twin"])
    same = [both[f"{cell}_x"] == both[f"{cell}_y"] for cell in ("role", "version", "columns")]
    return all(column.all() for column in same)
