"""Checking a table and its target, so that scores on them mean what they seem to."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.data.roles import Columns, features, find_columns, is_row_label
from featforge.problems.splits import SPLITS
from featforge.problems.splits.cleaning import cleaned_features, one_spelling
from featforge.problems.splits.identifiers import names_groups, numbers_rows
from featforge.problems.splits.protocol import prepare, split_rows
from featforge.problems.splits.repeats import joined, repeat_by_chance, row_numbers
from featforge.problems.splits.targets import default_task, one_column
from featforge.problems.tasks import find_task
from featforge.selection.encoding import as_dates

_MOST_NAMES = 12


class Labelled(NamedTuple):
    """A table that is fit to be scored on. Its rows are the user's, in the user's order."""

    X: pd.DataFrame  # what selectors may see, with text for names
    y: pd.Series
    task: str
    groups: np.ndarray | None  # rows with one number stay together; None if no two must
    notes: list[str]  # a sentence for all that was hidden, dropped or assumed


def check_table(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    task: str | None = None,
    *,
    hide: Columns = None,
    groups: str | int | ArrayLike | None = None,
    as_features: Columns = None,
    split: str = "grouped",
) -> Labelled:
    """Pair a table with its target and mend what is plain, or refuse it with the cause.

    The keywords are those of `problems.real`.
    """
    if split not in SPLITS:
        raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    if split == "random" and groups is not None:
        raise InputError("`split: random` would part the rows of a group: leave out one of the two")
    table = as_table(X)
    task = task or _known_task(table, y) or default_task(y)
    target, paired = _aligned(y, table, "the target")
    target, respelled = one_spelling(target) if find_task(task).stratified else (target, [])
    encoded = resolve_name(find_task(task).encode)(target)

    members, group_column = _members(groups, table)
    hidden = [
        name for name in find_columns(table, hide, "hidden column") if name not in group_column
    ]
    shown, mended = cleaned_features(features(table, [*map(str, hidden + group_column)]))
    shown = shown.rename(columns=str)
    declared = {str(name) for name in find_columns(table, as_features, "feature")}
    for name in sorted(declared - set(shown)):
        raise InputError(f"column {name!r} is hidden, so it can't be in `as_features` too")
    rows = row_numbers(shown)
    together, kept = _together(shown, rows, members, split)
    independent = rows if together is None and split == "random" else together
    _refuse_identifiers(shown.drop(columns=list(declared)), encoded, task, independent)
    # Refuse an unusable table now, and not when some problem is first asked for.
    prepare(shown, target, split_rows(target, 0, task, together), task)

    labels = [name for name in table.columns if is_row_label(name) and name not in group_column]
    labels += [name for name in table.index.names if name and name not in group_column]
    notes = [
        *table.attrs.get("notes", ()),
        *paired,
        *respelled,
        *listing("Hidden from the selectors", hidden),
        *listing("Hidden from the selectors, as row labels", labels),
        *listing("Hidden from the selectors, as it names the groups", group_column),
        *listing("Declared to be features", sorted(declared)),
        *mended,
        *kept,
        *(_known_leak(table) if groups is None else ()),
        *_encodings(shown),
    ]
    return Labelled(shown, target, task, together, notes)


def as_table(X: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Return a DataFrame as it is, and name the columns of an array x0, x1 and so on."""
    if isinstance(X, pd.DataFrame):
        return X
    if np.ndim(X) != 2 or issparse(X):
        raise InputError("X must be a DataFrame, or a dense array of rows and columns")
    return pd.DataFrame(X).infer_objects().add_prefix("x")


def listing(what: str, names: Iterable[Any]) -> list[str]:
    """Return a note that names some columns, or no note if there are none."""
    shown = [repr(name) for name in names]
    if len(shown) > _MOST_NAMES:
        shown[_MOST_NAMES - 1 :] = [f"and {len(shown) - _MOST_NAMES + 1} more"]
    return [f"{what}: {', '.join(shown)}."] if shown else []


def dropped_notes(X: pd.DataFrame, original: pd.DataFrame, leftover: str) -> list[str]:
    """Say what `leftover` took out of a table."""
    rule = "`leftover: drop` leaves out of a variant the columns that fill none of its groups."
    constant = listing("Dropped, as they are constant", X.columns.difference(original.columns))
    return [*constant, rule] if leftover == "drop" else []


def _known_leak(table: pd.DataFrame) -> list[str]:
    """Say why a bundled table's rows aren't independent, where no check could find it."""
    named = table.attrs.get("title"), table.attrs.get("credit")
    known = [each for each in DATASETS.values() if (each.title, each.credit) == named]
    return [each.leak_note for each in known if each.leak and not each.repeats_rows]


def _known_task(table: pd.DataFrame, y: ArrayLike) -> str | None:
    """Return a bundled table's task, unless its target has since been made into classes."""
    values = np.asarray(y)
    measured = values.dtype.kind in "iuf" and len(np.unique(values)) > 2
    return "regression" if measured and table.attrs.get("task") == "regression" else None


def _aligned(given: Any, table: pd.DataFrame, what: str) -> tuple[pd.Series, list[str]]:
    """Return a value for each row: by the index if both have labels, and else by position."""
    values = pd.Series(one_column(given, what))
    own = given.index if isinstance(given, pd.Series | pd.DataFrame) else None
    if own is not None and not own.equals(table.index):
        counting = [each.equals(pd.RangeIndex(len(each))) for each in (own, table.index)]
        matched = own.is_unique and table.index.isin(own).all()
        if matched and not any(counting):
            note = f"The rows of X and of {what} are paired by their index."
            return values.iloc[own.get_indexer(table.index)].reset_index(drop=True), [note]
        # An index of 0, 1, 2 may hold labels or none, and the other's order would then matter.
        if len(own) == len(table) and (matched or not any(counting)):
            raise InputError(
                f"X and {what} have different indexes. Put both in one order, as with "
                "y.loc[X.index], or pass y.to_numpy() to pair their rows by position"
            )
    if len(values) != len(table):
        raise InputError(f"the table has {len(table)} rows but {what} has {len(values)}")
    return values, []


def _members(groups: Any, table: pd.DataFrame) -> tuple[np.ndarray | None, list[Any]]:
    """Number each row's group, and return the column that named them, if one did."""
    if groups is None:
        return None, []
    if np.ndim(groups):
        values = _aligned(groups, table, "`groups`")[0]
        name = getattr(groups, "name", None)
        named = [name] if name in table and table[name].tolist() == values.tolist() else []
    elif named := find_columns(table, groups, "column of groups"):
        values = table[named[0]]
    else:
        levels = [str(name).casefold() for name in table.index.names]
        level = levels.index(str(groups).casefold()) if len(levels) > 1 else 0
        values = pd.Series(table.index.get_level_values(level))
    if values.hasnans:
        row = values.isna().argmax() + 1
        raise InputError(f"`groups` is missing in data row {row}: give every row its group")
    return pd.factorize(values)[0], named


def _together(
    X: pd.DataFrame, rows: np.ndarray, members: np.ndarray | None, split: str
) -> tuple[np.ndarray | None, list[str]]:
    """Number the rows that a split must not part, and say what was done."""
    repeats, notes = len(rows) - rows.max() - 1, []
    said = "1 row repeats another" if repeats == 1 else f"{repeats} rows repeat another"
    if split == "random":
        note = (
            "The split is the first paper's plain random one, which takes all rows as independent."
        )
        leak = f" Here {said}, so a test row's copy can be trained on, which flatters the scores."
        return None, [note + (leak if repeats else "")]
    if members is not None:
        notes.append(f"Each of the {members.max() + 1} groups stays on one side of every split.")
    if repeats and repeat_by_chance(X, rows):
        notes.append(f"{said}, as so few values make likely, and rows count as independent.")
    elif repeats:
        notes.append(f"{said}. Identical rows stay on one side of every split.")
        members = rows if members is None else joined(members, rows)
    return members, notes


def _refuse_identifiers(
    X: pd.DataFrame, target: np.ndarray, task: str, groups: np.ndarray | None
) -> None:
    # What a group's rows share can't leak, so one row stands for them.
    first = slice(None) if groups is None else np.unique(groups, return_index=True)[1]
    distinct = X if groups is None else X.drop_duplicates()
    counters = [name for name, column in distinct.items() if numbers_rows(column)]
    if counters:
        raise InputError(
            f"{listing('Numbers the rows', counters)[0]} Such a column gives the target away "
            "if the rows were sorted by it. What is it? If it is an identifier, name it in `hide` "
            "(--hide), and if it is a real feature, in `as_features` (--as-feature)"
        )
    classes = find_task(task).stratified
    shared = [
        name
        for name, column in X.iloc[first].items()
        if names_groups(column, target[first], classes, X.shape[1])
    ]
    if shared:
        raise InputError(
            f"{listing('Many values, each with a few rows of one target', shared)[0]} A model "
            "would look the target up. What is it? If rows belong to one person or specimen, name "
            "the column that says whose in `groups` (--group). Name a real feature in "
            "`as_features` (--as-feature)"
        )


def _encodings(X: pd.DataFrame) -> Iterator[str]:
    text = [name for name, dtype in X.dtypes.items() if dtype.kind not in "biufM"]
    nominal = [name for name in text if as_dates(X[name]) is None]
    yield from listing("Read as dates", [name for name in text if name not in nominal])
    yield from listing("Nominal, and coded as numbers in the order of their values", nominal)
    yield from listing("Gaps are filled from the training rows", X.columns[X.isna().any()])
