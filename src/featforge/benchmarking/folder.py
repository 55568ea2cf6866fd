"""A saved benchmark's folder. Saving into one never loses the result that it holds."""

import json
import shutil
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from featforge import __version__
from featforge._errors import InputError
from featforge._files import write_text
from featforge.benchmarking.stored import TEXT
from featforge.data.csv_text import compose_csv, parse_csv
from featforge.evaluation.upgrades import upgraded

# Format 1 has no version or place in its rows, and gives real labels' columns as positions.
FORMAT = 2
_FILES = ("benchmark.json", "scores.csv")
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
    return scores, head["notes"], head.get("record", {})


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
