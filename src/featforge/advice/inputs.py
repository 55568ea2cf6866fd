"""What `select` works on: the rows, their folds, and what a choice of columns must respect."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, rankdata
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit, check_cv

from featforge._errors import InputError, list_names, whole_number
from featforge._seeds import derive_seed
from featforge.data.layout import is_word
from featforge.data.reading import read_sheet
from featforge.data.roles import find_columns
from featforge.data.sheet import Sheet, find_column, listing, naming_file
from featforge.data.table import Table
from featforge.data.values import to_frame
from featforge.problems.splits.protocol import Split, inner_folds, row_order

FOLDS = 5
_LAYOUT = "a file of costs has the header `column,cost`, and then a row for each column"
Subset = tuple[int, ...]  # sorted positions of columns


class Constraints(NamedTuple):
    """What the user asks of the choice."""

    k: int | None
    keep: Subset
    costs: np.ndarray | None
    tolerance: float


def check_constraints(
    table: Table, k: Any, keep: Any, costs: Any, tolerance: Any
) -> tuple[Constraints, list[str]]:
    """Return these arguments of `select` by the positions of columns, and any notes on them."""
    kept = () if keep is None else tuple(sorted(set(table.positions(keep, "column to keep"))))
    if k is not None:
        k = whole_number("k", k, max(1, len(kept)), len(table.names))
    if not (isinstance(tolerance, Real) and 0 <= float(tolerance) < 1):
        raise InputError(f"tolerance must be a share, from 0 to under 1, not {tolerance!r}")
    if costs is None:
        return Constraints(k, kept, None, float(tolerance)), []
    given = _costs_by_name(costs, table.source)
    prices = np.array([given.get(name, 0.0) for name in table.names])
    free = [name for name in table.names if name not in given]
    notes = listing("Taken to be free, as they have no cost", free)
    return Constraints(k, kept, prices, float(tolerance)), notes


def _costs_by_name(costs: Any, frame: pd.DataFrame) -> dict[Any, float]:
    if not isinstance(costs, Mapping | pd.Series):
        raise InputError("`costs` must give costs by column name, as in {'mri': 40}")
    given: dict[Any, float] = {}
    for name, cost in costs.items():
        if not (isinstance(cost, Real) and 0 <= float(cost) < np.inf):
            raise InputError(f"the cost of {name!r} must be a number of 0 or more, not {cost!r}")
        # An exact name spares a search of a wide table.
        exact = name in frame.columns
        for found in [name] if exact else find_columns(frame, str(name), "column with a cost"):
            if given.setdefault(found, float(cost)) != cost:
                raise InputError(f"column {found!r} is given two costs")
    return given


def read_costs(path: Path, names: Sequence[str]) -> tuple[dict[str, float], list[str]]:
    """Return the cost of each of `names` that the file gives, and the reader's notes."""
    with naming_file(path):
        sheet = read_sheet(path)
        heading, price = _headings(sheet)
        if not _is_header(heading, price, names):
            raise InputError(f"the header is missing: {_LAYOUT}")
        wanted = [cell.strip() for cell in sheet.columns[sheet.names.index(heading)]]
        sheet.declared.setdefault(heading, "text")
        values = to_frame(sheet, numeric=[price])[price]
        costs: dict[str, float] = {}
        for row, (cell, cost) in enumerate(zip(wanted, values, strict=True)):
            try:
                name = find_column(names, cell)
            except InputError as error:
                raise InputError(f"{sheet.unit} {sheet.places[row]}: {error}") from None
            if pd.isna(cost) or cost < 0:
                raise InputError(f"{sheet.place(row, price)}: {name!r} needs a cost of 0 or more")
            if costs.setdefault(name, float(cost)) != cost:
                raise InputError(f"{sheet.place(row, price)}: {name!r} already has another cost")
    return costs, [f"{path.name}: {note}" for note in sheet.notes]


def _is_header(heading: str, price: str, names: Sequence[str]) -> bool:
    """A first row such as `mri,40` would be lost as a header."""
    named = heading.casefold() in {name.casefold() for name in names}
    return not heading or (is_word(price) and not (named and any(map(str.isdigit, price))))


def _headings(sheet: Sheet) -> tuple[str, str]:
    """Return the headings over the names and over the costs. Other columns may hold remarks."""
    headings = [name for name in sheet.names if name]
    if len(headings) < len(sheet.names) == 2:  # as pandas saves a Series
        headings = sheet.names
    prices = [name for name in headings if name.lower().startswith(("cost", "price"))]
    if len(headings) == 2 and len(prices) != 1:
        prices = headings[1:]
    if len(headings) < 2 or len(prices) != 1:
        raise InputError(_LAYOUT)
    return next(name for name in headings if name != prices[0]), prices[0]


def rows_to_score(table: Table) -> tuple[Table, list[str]]:
    """Leave out the few rows that would rule the score, and say which."""
    if table.task == "classification":
        counts = pd.Series(units(table)).groupby(table.target).agg(["size", "nunique"])
        small = counts.index[(counts["size"] < FOLDS) | (counts["nunique"] < 2)]
        reason = f"too small to test, with under {FOLDS} rows or in one group alone"
        names = list_names(map(str, table.classes[small]))
        if len(counts) - len(small) < 2:
            raise InputError(
                f"it takes two classes to choose columns, and these are {reason}: {names}"
            )
        out = np.isin(table.target, small)
        said = f"These classes are left out, as they are {reason}: {names}."
    else:
        out = _far_out(table.target)
        rows = [f"data row {table.rows[r] + 1} ({table.target[r]:g})" for r in np.flatnonzero(out)]
        said = (
            "Left out, as the target is so far from all others that it may be a mistake: "
            f"{list_names(rows, quote=False)}. The scores don't hold for such rows."
        )
    return (table.take(np.flatnonzero(~out)), [said]) if out.any() else (table, [])


def _far_out(y: np.ndarray) -> np.ndarray:
    """Flag up to three values at each end that a wide gap parts from the rest.

    Gaps are measured on a scale that is logarithmic in the tails, so a skewed target has none.
    """
    low, middle, high = np.quantile(np.unique(y), [0.25, 0.5, 0.75])
    out = np.zeros(len(y), dtype=bool)
    for distance in (np.arcsinh(sign * (y - middle) / (high - low)) for sign in (1, -1)):
        ordered, shoulder = np.sort(distance)[::-1], np.quantile(np.unique(distance), 0.75)
        for count in range(1, min(3, len(y) // 20) + 1):
            last, following = ordered[count - 1 : count + 1]
            if last > np.arcsinh(5) and last - following > 1.2 * (following - shoulder):
                out |= distance >= last
    return out


def refuse_unexplained_dates(table: Table, keep: Subset) -> None:
    """Refuse a date that the target follows, since shuffled folds would look the target up."""
    first = np.unique(units(table), return_index=True)[1]
    target = table.target[first]
    levels = target if table.task == "classification" else _quantile_bins(target, 4)
    dates = np.flatnonzero(table.kinds == "date")
    for column in dates:
        name, values = table.names[column], table.values[first, column]
        known = ~np.isnan(values)
        if column in keep or name in table.as_features or not known.any():
            continue
        tables = (pd.crosstab(_quantile_bins(values[known], n), levels[known]) for n in (3, 10))
        if min(chi2_contingency(counts).pvalue for counts in tables) < 0.001 / len(dates):
            raise InputError(
                f"the target follows the date {name!r}. What is it? If it says when each row was "
                "observed and you will predict later rows, name it in `time` (--time). If it is a "
                "real feature, such as a date of birth, name it in `as_features` (--as-feature). "
                "If it only says when the row was entered, name it in `hide` (--hide)"
            )


def _quantile_bins(values: np.ndarray, count: int) -> np.ndarray:
    """Number about equal bins from 0. Equal values share one."""
    return ((rankdata(values) - 1) * count // len(values)).astype(int)


def units(table: Table) -> np.ndarray:
    """Number each row's group from 0. An independent row is a group of its own."""
    return np.arange(len(table.target)) if table.groups is None else pd.factorize(table.groups)[0]


def periods(time: np.ndarray) -> np.ndarray:
    """Number about 20 stretches of time, which are nearer to independent than their rows are."""
    stretches = pd.factorize(_quantile_bins(time, 20))[0]
    # With very few dates, such as three years, each date's rows have to count as independent.
    return stretches if stretches.max() >= FOLDS - 1 else np.arange(len(time))


def blocks(table: Table) -> np.ndarray:
    """Number from 0 the sets of rows that are taken to be independent: groups, or periods."""
    return units(table) if table.time is None or _groups_recur(table) else periods(table.time)


def _groups_recur(table: Table) -> bool:
    """Say whether most earlier rows have a group that comes back, as shops do week after week."""
    earlier, later = np.array_split(units(table), 2)
    return table.time is not None and np.isin(earlier, later).mean() > 0.5


def working_rows(
    table: Table, max_rows: int | None, seed: int, spare_rare: bool = True
) -> tuple[Table, list[str]]:
    """Keep about `max_rows` rows, in the order of time or else shuffled, as files may be sorted.

    `spare_rare` thins rare classes less. That would flatter a score that depends on their shares.
    """
    total, notes = len(table.target), []
    rows = row_order(total, seed)
    if max_rows is not None and total > whole_number("max_rows", max_rows, 50):
        strata = table.target[rows] if table.task == "classification" else np.zeros(total, int)
        sizes = np.bincount(strata)
        least = max(max_rows // (10 * len(sizes)), FOLDS) if spare_rare else FOLDS
        quotas = np.maximum(np.ceil(sizes * max_rows / total), least)
        rows = rows[pd.Series(strata).groupby(strata).cumcount() < quotas[strata]]
        notes = [f"Worked on a seeded sample of {len(rows):,} of the {total:,} rows."]
    if table.time is not None:
        rows = rows[np.argsort(table.time[rows], kind="stable")]
    return table.take(rows), notes


def make_splits(whole: Table, table: Table, cv: Any, repeats: int | None, seed: int) -> list[Split]:
    """Return training and test rows of `table`, which has some of the rows of `whole`."""
    splits: Iterable[Split]
    if repeats is not None:
        whole_number("repeats", repeats)
    if cv is not None and not isinstance(cv, int | np.integer):
        splits = _users_splits(whole, table, cv)
    else:
        # Two thirds of a long table train about as well as four fifths, in half the time.
        count = FOLDS if len(table.target) <= 10_000 or table.time is not None else 3
        count = count if cv is None else whole_number("cv", cv, 2, len(table.target) - 1)
        if table.time is not None:
            splits = TimeSeriesSplit(min(count, len(table.time) - 1)).split(table.time)
        else:
            repeats = repeats or (2 if len(table.target) <= 500 else 1)
            seeds = [derive_seed(seed, "repeat", repeat) for repeat in range(repeats)]
            splits = [
                split
                for own in seeds
                for split in inner_folds(table.target, own, count, table.task, table.groups)
            ]
    if _groups_recur(table):
        # Testing all groups at once would leave none to train on.
        side = units(table) % 2
        splits = [(train, test[side[test] == own]) for train, test in splits for own in (0, 1)]
    sound = [(_without_leaks(table, train, test), test) for train, test in splits if len(test)]
    sound = [(train, test) for train, test in sound if _can_train(table, train)]
    tested = np.concatenate([test for _, test in sound] or [np.arange(0)])
    if len(set(units(table)[tested])) < 3 or np.ptp(table.target[tested]) == 0:
        earlier = "" if table.time is None else " that are earlier than its test rows and"
        raise InputError(
            "there is too little to test a choice on. It takes three or more rows or groups to "
            f"test, and each fold needs training rows{earlier} whose groups it doesn't test. The "
            "target must vary among both"
        )
    return sound


def _users_splits(whole: Table, table: Table, cv: Any) -> list[Split]:
    """A splitter sees every row, in the user's order or that of time. A list counts as they do."""
    try:
        splitter = check_cv(cv)
        if hasattr(cv, "split") and not isinstance(cv, PredefinedSplit):
            if whole.time is not None:
                whole = whole.take(np.argsort(whole.time, kind="stable"))
            groups = units(whole) if whole.groups is not None and takes_groups(cv) else None
            given = [
                (whole.rows[train], whole.rows[test])
                for train, test in splitter.split(whole.raw, whole.target, groups)
            ]
        else:
            every = np.arange(len(whole.source))
            given = [(every[train], every[test]) for train, test in splitter.split()]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"`cv` can't split these rows: {error}") from error
    return [
        (np.flatnonzero(np.isin(table.rows, train)), np.flatnonzero(np.isin(table.rows, test)))
        for train, test in given
    ]


def takes_groups(splitter: Any) -> bool:
    """Whether to give groups to a splitter. Those of scikit-learn that ignore them would warn."""
    if type(splitter).__module__.startswith("sklearn."):
        return bool(splitter.get_metadata_routing().consumes("split", ["groups"]))
    return hasattr(splitter, "split")


def _without_leaks(table: Table, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return the training rows that share no group with a test row, and come before them all."""
    groups = units(table)
    train = train[~np.isin(groups[train], groups[test])]
    return train if table.time is None else train[table.time[train] < table.time[test].min()]


def _can_train(table: Table, train: np.ndarray) -> bool:
    return len(set(units(table)[train])) > 1 and np.ptp(table.target[train]) > 0
