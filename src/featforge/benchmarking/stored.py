"""The results that ship with a suite: a file for each selector on each track."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from featforge.data.csv_text import parse_csv
from featforge.evaluation.entries import Entry
from featforge.problems.frozen import SUITES, track_measures
from featforge.problems.problem import Problem
from featforge.rivals import RIVALS
from featforge.selection.catalogue import BUILT_IN

# Columns that stay text, whatever they hold.
TEXT = (
    *("selector", "version", "suite", "track", "problem", "table", "dataset"),
    *("message", "columns", "param_of", "param", "param_value"),
)


def stored_path(suite: str, track: str, selector: str) -> Path:
    """Return the file of a selector's rows on a track."""
    return SUITES[suite].folder / "results" / track / f"{selector}.csv.gz"


def stored_rows(problems: Sequence[Problem]) -> pd.DataFrame:
    """Return the rows of each selector that is stored for every track of these problems."""
    keys, found = pd.DataFrame([problem.key() for problem in problems]), []
    if "suite" in keys and keys["suite"].all() and not keys["draw"].any():
        keys["id"] = [problem.id for problem in problems]
        tracks = keys[["suite", "track"]].drop_duplicates().to_numpy()
        for name in (*BUILT_IN, *RIVALS):
            paths = [stored_path(suite, track, name) for suite, track in tracks]
            if all(path.is_file() for path in paths):
                head = keys.assign(selector=name, role=Entry.from_config(name).role)
                rows = pd.concat(parse_csv(path, TEXT) for path in paths)
                # A measure that is 0 in every row would be read as whole numbers.
                rows = rows.astype(dict.fromkeys(rows.select_dtypes("integer"), float))
                found.append(head[["selector", "role", *keys]].merge(rows, on="id"))
    if not found:
        return pd.DataFrame({"selector": []}, dtype=str)
    rows = pd.concat(found, ignore_index=True)
    _score_again(rows, problems)
    return rows.drop(columns=["id", "scorer"])


def _score_again(rows: pd.DataFrame, problems: Sequence[Problem]) -> None:
    """Work out each measure that is new, or is from another scorer, from the stored selections."""
    due = defaultdict(list)
    for (suite, track), own in rows[rows["status"] == "ok"].groupby(["suite", "track"]):
        outdated = own["scorer"] != SUITES[suite].scorer
        for measure in track_measures(suite, track):
            stale = own[outdated | own[measure.name].isna()] if measure.name in own else own
            for place, id in stale["id"].items():
                due[id].append((place, measure))
    for problem in problems if due else ():
        for place, measure in due[problem.id]:
            chosen = list(map(int, rows.at[place, "columns"].split()))
            rows.loc[place, measure.name] = measure.of(problem, chosen)
