"""The one typed table that selectors, problems and commands work on, made and checked once."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype

from featforge._errors import InputError, list_names
from featforge.data import leaks
from featforge.data.catalogue import DATASETS, SPLITS, say_repeats
from featforge.data.encoding import (
    as_frame,
    filled,
    kinds_of,
    scaled,
    to_values,
    typed_frame,
    unordered,
)
from featforge.data.roles import Codes, Columns, as_list, find_columns, is_row_label
from featforge.data.sheet import BLANK, NO_NUMBER, as_text, listing
from featforge.data.targets import (
    check_scorable,
    encode_target,
    infer_task,
    one_column,
    one_spelling,
)
from featforge.data.values import find_numbers, without_codes

Groups = str | int | ArrayLike | None  # a column, or a value for each row

# As a class, these may be no data or, say, North America. "None" and a dash are surely classes.
_NA = {mark for mark in NO_NUMBER if mark.upper() != mark} - {"none"}


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table's features and target, in the rows that have a target and in the user's order."""

    X: pd.DataFrame  # numbers, categories and dates, under the user's own names
    values: np.ndarray  # `X` as `to_values` gives it
    kinds: np.ndarray  # "number", "category" or "date", for each column
    unordered: np.ndarray  # flags the categories that have no order
    y: pd.Series  # as the user has it
    target: np.ndarray  # `y` as positions in `classes`, or as floats
    classes: np.ndarray
    task: str
    source: pd.DataFrame  # the user's frame, with every row and column
    source_target: pd.Series
    rows: np.ndarray  # the position of each row in `source`
    notes: list[str]  # a sentence for all that was hidden, dropped or assumed
    groups: np.ndarray | None = None  # rows with one number stay together; None if no two must
    time: np.ndarray | None = None
    as_features: list[Any] = field(default_factory=list)

    @property
    def names(self) -> list[Any]:
        """The features' names, which may be of any type."""
        return list(self.X.columns)

    @property
    def raw(self) -> pd.DataFrame:
        """The features as the user gave them."""
        return self.source.iloc[self.rows, self.source.columns.get_indexer(self.X.columns)]

    def take(self, rows: ArrayLike | None = None, columns: ArrayLike | None = None) -> "Table":
        """Return some rows and columns, by position. Classes and categories keep their numbers."""
        r, c = (slice(None) if each is None else np.asarray(each, int) for each in (rows, columns))
        return replace(
            self,
            X=self.X.iloc[r, c].reset_index(drop=True),
            values=self.values[r][:, c],
            kinds=self.kinds[c],
            unordered=self.unordered[c],
            y=self.y.iloc[r].reset_index(drop=True),
            target=self.target[r],
            rows=self.rows[r],
            groups=None if self.groups is None else self.groups[r],
            time=None if self.time is None else self.time[r],
        )

    def filled(self, train: np.ndarray | None = None) -> np.ndarray:
        """Return a finite column for each feature, by what the rows `train`, or all rows, hold."""
        return filled(self.values, self.kinds, np.arange(len(self.y)) if train is None else train)

    def positions(self, columns: Columns, role: str = "column") -> list[int]:
        """Return where the features are that a user names, or gives by position in `source`."""
        names = find_columns(self.source, columns, role)
        if absent := [name for name in names if name not in self.X]:
            raise InputError(f"the {role} {absent[0]!r} is hidden, or gives the groups or the time")
        return sorted({self.X.columns.get_loc(name) for name in names})


def make_table(
    X: Any,
    y: Any,
    task: str | None = None,
    *,
    withheld: Collection[Any] = (),
    categories: Columns = None,
    missing: Codes = None,
) -> Table:
    """Type a table and its target, whose rows are paired by position. No row or column is judged.

    Every column is a feature, but for those `withheld`.
    """
    source, given, codes = as_frame(X), one_column(y), as_list(missing)
    if len(given) != len(source):
        raise InputError(f"the table has {len(source)} rows but the target has {len(given)}")
    declared, declares_target = _declared(source, given, categories, "category")
    shown = source.loc[:, ~source.columns.isin(withheld)] if withheld else source
    if shown.shape[1] == 0:
        raise InputError("the table has no column besides row labels and hidden ones")
    features, notes = typed_frame(shown, set(declared), codes)
    values = to_values(features)

    labels, task, assumed = _typed_target(given, source, task, declares_target, codes)
    rows = np.flatnonzero(labels.notna())
    if len(rows) < len(labels):
        features, values = features.iloc[rows].reset_index(drop=True), values[rows]
        assumed.append(f"Left out {len(labels) - len(rows):,} row(s) without a target.")
    labels = labels.iloc[rows].reset_index(drop=True)
    target, classes = encode_target(labels, task)
    columns = features, values, kinds_of(features), unordered(features)
    return Table(*columns, labels, target, classes, task, source, given, rows, assumed + notes)


def check_table(
    X: Any,
    y: Any,
    task: str | None = None,
    *,
    hide: Columns = None,
    groups: Groups = None,
    as_features: Columns = None,
    categories: Columns = None,
    missing: Codes = None,
    time: str | int | None = None,
    split: str = "grouped",
) -> Table:
    """Make a table on which scores mean what they seem to, or refuse it with the cause.

    The keywords are those of `select` and `problems.real`.
    """
    if split not in SPLITS:
        raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    if split == "random" and groups is not None:
        raise InputError("`split: random` would part the rows of a group: leave out one of the two")
    source = as_frame(X)
    given, paired = _aligned(y, source, "the target")
    members, group_column = _given_groups(groups, source)
    moments, time_column = (None, []) if time is None else _named_column(source, time, "time")
    taken = group_column + time_column
    hidden = [name for name in find_columns(source, hide, "hidden column") if name not in taken]
    labels = [name for name in source.columns if is_row_label(name) and name not in taken]
    withheld = [*hidden, *labels, *taken]
    table = make_table(
        source, given, task, withheld=withheld, categories=categories, missing=missing
    )
    check_scorable(table.target, table.task)

    real, real_target = _declared(source, given, as_features, "feature")
    if clashing := [name for name in real if name not in table.X]:
        raise InputError(f"column {clashing[0]!r} is hidden, so it can't be in `as_features` too")
    table = replace(table, as_features=real, time=_seconds(moments, table.rows, as_list(missing)))
    _refuse_codes(table, real_target)
    dated = (table.kinds == "number") & list(map(leaks.counts_time, table.names, table.values.T))
    table = replace(table, kinds=np.where(dated, "date", table.kinds))
    if split == "random":
        table = replace(table, notes=[*table.notes, _random_split_note(table)])
    # In a split by time alone it is no leak that later rows resemble earlier ones.
    elif time is None or groups is not None:
        unseen = [source[name] for name in hidden + labels]
        levels = range(source.index.nlevels)
        unseen += [pd.Series(source.index.get_level_values(level)) for level in levels]
        table = join_replicates(with_groups(table, members), unseen)
    _refuse_identifiers(table, _declared(source, given, categories, "category")[0])

    labels += [name for name in source.index.names if name and name not in taken]
    notes = [
        *source.attrs.get("notes", ()),
        *paired,
        *listing("Hidden from the selectors", hidden),
        *listing("Hidden from the selectors, as row labels", labels),
        *listing("Hidden from the selectors, as it names the groups", group_column),
        *listing("Declared to be features", real),
        *table.notes,
        *(_known_dependence(source) if groups is None else ()),
        *listing("Read as dates", table.X.columns[table.kinds == "date"]),
    ]
    return replace(table, notes=notes)


def with_groups(table: Table, groups: ArrayLike | None) -> Table:
    """Return the table with each row's group, given for every row of its source."""
    if groups is None:
        return table
    given = one_column(groups, "`groups`")
    if len(given) != len(table.source):
        raise InputError(f"the table has {len(table.source)} rows but `groups` has {len(given)}")
    numbers = pd.factorize(given.iloc[table.rows])[0]
    if numbers.min() < 0:
        row = table.rows[numbers.argmin()] + 1
        raise InputError(f"`groups` is missing in data row {row}: give every row its group")
    if numbers.max() == 0:
        raise InputError("all rows are in one group, so none can be left out")
    note = f"Each of the {numbers.max() + 1} groups stays on one side of every split."
    return replace(table, groups=numbers, notes=[*table.notes, note])


def join_replicates(table: Table, unseen: Sequence[pd.Series] = ()) -> Table:
    """Join in groups the rows that are identical, nearly so, or share a hidden identifier.

    `unseen` are the columns of the table's source that may hold one.
    """
    found, notes = [] if table.groups is None else [table.groups], list(table.notes)
    numbers = leaks.row_numbers(table.values)
    repeats = len(numbers) - numbers.max() - 1
    if repeats and leaks.repeat_by_chance(table.values, numbers):
        independent = "as so few values make likely, and rows count as independent"
        notes.append(f"{say_repeats(repeats)}, {independent}.")
    elif repeats:
        found.append(numbers)
        notes.append(f"{say_repeats(repeats)}. Identical rows stay on one side of every split.")

    points = scaled(table.filled(), np.arange(len(numbers)))
    distinct = np.unique(numbers, return_index=True)[1] if repeats else slice(None)
    near = leaks.near_copies(points[distinct], table.target[distinct])
    # Tight clusters that are little more than the classes are the signal itself.
    if near is not None and near.max() >= 3 * len(table.classes):
        found.append(near[numbers])
        notes.append(
            f"{len(near) - near.max() - 1} rows are far closer to another than the table's spacing "
            "explains. Such replicates stay on one side of every split."
        )
    for column in unseen:
        own = column.iloc[table.rows].reset_index(drop=True)
        own = own.astype(object).map(str, na_action="ignore") if own.dtype.kind == "O" else own
        codes = pd.factorize(own)[0]
        if own.is_unique:
            continue
        # Numbers and dates that are held as text have an order too.
        with suppress(InputError):
            own = typed_frame(own.to_frame("hidden"))[0]["hidden"]
        if leaks.says_whose(column.name, own, points, table.target):
            found.append(pd.factorize(np.where(codes < 0, -1 - np.arange(len(own)), codes))[0])
            shared = "a row label" if column.name is None else f"a value of {column.name!r}"
            notes.append(f"Rows that share {shared} stay on one side of every split.")
    return replace(table, groups=reduce(leaks.joined, found) if found else None, notes=notes)


def _declared(
    source: pd.DataFrame, y: pd.Series, columns: Columns, role: str
) -> tuple[list[Any], bool]:
    """Return the columns that an option names, and whether it names the target too."""
    own = "target" if y.name is None else str(y.name).casefold()
    wanted = as_list(columns, source)
    others = [name for name in wanted if name in source or str(name).casefold() != own]
    return find_columns(source, others, role) if others else [], len(others) < len(wanted)


def _typed_target(
    y: pd.Series, source: pd.DataFrame, task: str | None, declared: bool, missing: list[Any]
) -> tuple[pd.Series, str, list[str]]:
    """Return the target with a gap wherever there is none, its task, and notes."""
    y = without_codes(y.infer_objects().to_frame(), missing).iloc[:, 0].rename(y.name)
    notes: list[str] = []
    if declared or (y.dtype == "category" and task != "regression"):
        task = task or "classification"
    elif y.dtype.kind != "O" or task == "regression" or _holds_amounts(y):
        text = y.astype(object) if y.dtype == "category" else y
        frame, notes = typed_frame(text.to_frame(y.name or "y"))
        y = frame.iloc[:, 0].rename(y.name)
    if y.dtype.kind == "O":
        y = _without_blanks(y, declared or y.dtype == "category")
    if y.isna().all() or (y.dtype.kind == "f" and np.isinf(y).any()):
        raise InputError("the target is missing (NaN) in every row, or has an infinity")
    values = y.nunique()
    if task is None:
        # A bundled table knows its task, unless its target has since been made into classes.
        amounts = source.attrs.get("task") == "regression" and y.dtype.kind in "iuf" and values > 2
        task = "regression" if amounts else infer_task(y)
        if y.dtype.kind in "iuf" and values > 2 and source.attrs.get("task") != task:
            read = "amounts" if task == "regression" else "classes"
            notes.append(f"The target's numbers are taken as {read}. `task` (--task) changes that.")
    if task == "classification" and not declared:
        y, respelled = one_spelling(y)
        notes += respelled
    return y, task, notes


def _holds_amounts(y: pd.Series) -> bool:
    """Say whether text or objects are numbers, and no names of classes such as 1, 2 and 3."""
    cells = as_text(str(cell).strip() for cell in y.dropna())
    return infer_dtype(y) == "decimal" or find_numbers(cells, target=True) is not None


def _without_blanks(y: pd.Series, declared: bool) -> pd.Series:
    """Put gaps for empty classes, and for NA among numbers. Refuse NA among words."""
    words = {name: str(name).strip().lower() for name in y.dropna().unique()}
    blanks = [name for name, word in words.items() if word in BLANK]
    marks = [] if declared else [name for name, word in words.items() if word in _NA]
    others = [word for name, word in words.items() if name not in blanks + marks]
    if marks and pd.isna(pd.to_numeric(others, errors="coerce")).any():
        raise InputError(
            f"the target has {marks[0]!r}, which may be a class or may mean that there is none. "
            "To leave those rows out, name it in `missing` (--missing) or empty the cells. If it "
            "is a class, name the target in `categories` (--category) or make it categorical"
        )
    return y.mask(y.isin(blanks + marks))


def _aligned(given: Any, source: pd.DataFrame, what: str) -> tuple[pd.Series, list[str]]:
    """Return a value for each row: by the index if both have labels, and else by position."""
    values = one_column(given, what)
    own = given.index if isinstance(given, pd.Series | pd.DataFrame) else None
    if own is not None and not own.equals(source.index):
        counting = [each.equals(pd.RangeIndex(len(each))) for each in (own, source.index)]
        matched = own.is_unique and source.index.isin(own).all()
        if matched and not any(counting):
            note = f"The rows of X and of {what} are paired by their index."
            return values.iloc[own.get_indexer(source.index)].reset_index(drop=True), [note]
        # An index of 0, 1, 2 may hold labels or none, and the other's order would then matter.
        if len(own) == len(source) and (matched or not any(counting)):
            raise InputError(
                f"X and {what} have different indexes. Put both in one order, as with "
                "y.loc[X.index], or pass y.to_numpy() to pair their rows by position"
            )
    return values, []


def _named_column(source: pd.DataFrame, name: Any, role: str) -> tuple[pd.Series, list[Any]]:
    """Return a column or a level of the index, and its name if it is a column."""
    if found := find_columns(source, [name], f"column of {role}"):
        return source[found[0]], found
    levels = [str(level).casefold() for level in source.index.names]
    level = levels.index(str(name).casefold()) if len(levels) > 1 else 0
    return pd.Series(source.index.get_level_values(level)), []


def _given_groups(groups: Any, source: pd.DataFrame) -> tuple[pd.Series | None, list[Any]]:
    """Return each row's group, and the name of their column if the table has it."""
    if groups is None:
        return None, []
    if np.isscalar(groups) or (isinstance(groups, tuple) and groups in source):
        return _named_column(source, groups, "groups")
    values = _aligned(groups, source, "`groups`")[0]
    name = values.name
    return values, [name] if name in source and source[name].tolist() == values.tolist() else []


def _seconds(moments: pd.Series | None, rows: np.ndarray, missing: list[Any]) -> np.ndarray | None:
    """Return when each row was, from a column of dates or numbers."""
    if moments is None:
        return None
    plain = moments.astype(object) if moments.dtype == "category" else moments
    typed = typed_frame(plain.to_frame(), missing=missing)[0].iloc[rows]
    if kinds_of(typed)[0] == "category" or typed.isna().any(axis=None):
        raise InputError(f"`time` needs a date or a number in every row of {moments.name!r}")
    return to_values(typed)[:, 0]


def _random_split_note(table: Table) -> str:
    note = "The split is the first paper's plain random one, which takes all rows as independent."
    repeats = len(table.y) - leaks.row_numbers(table.values).max() - 1
    leak = "so a test row's copy can be trained on, which flatters the scores"
    return f"{note} Here {say_repeats(repeats)}, {leak}." if repeats else note


def _known_dependence(source: pd.DataFrame) -> list[str]:
    """Say why a bundled table's rows aren't independent, where no check could find it."""
    named = source.attrs.get("title"), source.attrs.get("credit")
    known = [each for each in DATASETS.values() if (each.title, each.credit) == named]
    return [each.leak_note for each in known if each.dependence]


def _refuse_codes(table: Table, real_target: bool) -> None:
    """Refuse a code for no data, which a model would take for an extreme measurement."""
    judged = (table.kinds == "number") & ~table.X.columns.isin(table.as_features)
    names, values = list(table.X.columns[judged]), table.values[:, judged]
    if table.y.dtype.kind in "iuf" and not real_target:
        names.append("target" if table.y.name is None else table.y.name)
        values = np.column_stack([values, table.y.to_numpy(float)])
    if found := list(leaks.no_data_codes(values)):
        codes = dict.fromkeys(f"{code:.{7 if code % 1 else 10}g}" for _, code in found)
        columns = list_names(dict.fromkeys(names[place] for place, _ in found))
        lie = "lies" if len(codes) == 1 else "lie"
        raise InputError(
            f"in {columns}, {list_names(codes, quote=False)} {lie} far from the other "
            "values. If it means no data, name it in `missing` (--missing). If it is a real "
            "value, name the column in `as_features` (--as-feature)"
        )


def _refuse_identifiers(table: Table, categories: list[Any]) -> None:
    """Refuse a column that says which row, or whose row, this is."""
    # Copies of a row count once. What a group's rows share can't leak, so one row stands for them.
    copies = leaks.row_numbers(table.values)
    distinct = np.unique(copies, return_index=True)[1]
    first = distinct if table.groups is None else np.unique(table.groups, return_index=True)[1]
    classes = table.target[distinct] if len(table.classes) else None
    counters, shared = [], []
    for place, (name, kind) in enumerate(zip(table.names, table.kinds, strict=True)):
        if name in table.as_features or kind == "date":
            continue
        values = numbers = table.values[:, place]
        if kind == "category":
            numbers = leaks.digits_of(table.X.iloc[:, place])
        if leaks.numbers_rows(name, numbers[distinct], classes):
            counters.append(name)
        if name in categories:
            continue
        ordered = not table.unordered[place]
        if leaks.names_groups(name, values[first], table.target[first], ordered, len(table.kinds)):
            shared.append(name)
    if counters:
        raise InputError(
            f"Numbers the rows: {list_names(counters)}. Such a column gives the target away if "
            "the rows were sorted by it. What is it? If it is an identifier, name it in `hide` "
            "(--hide), and if it is a real feature, in `as_features` (--as-feature)"
        )
    if shared:
        raise InputError(
            f"Many values, each with a few rows of one target: {list_names(shared)}. A model "
            "would look the target up. What is it? If rows belong to one person or specimen, name "
            "the column that says whose in `groups` (--group). Name a real feature in "
            "`as_features` (--as-feature)"
        )
