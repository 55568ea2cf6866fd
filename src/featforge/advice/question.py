"""What a user asks of a table, checked before any long work."""

from collections.abc import Mapping
from numbers import Integral, Real
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.data.roles import Columns, find_columns, is_row_label
from featforge.problems.splits.checks import as_table, check_table, listing
from featforge.problems.splits.protocol import Split, inner_folds, row_order
from featforge.problems.splits.targets import default_task, one_column
from featforge.problems.tasks import find_task

FOLDS = 5
_MOST_NUMBERED_CLASSES = 20
# What `check_table` says of a benchmark's selectors. Here categories have no order.
_CODED = "Nominal, and coded as numbers in the order of their values"
Subset = tuple[int, ...]  # sorted positions of columns


class Question(NamedTuple):
    """The rows to work on, in a seeded order, and what a choice of columns must respect."""

    X: pd.DataFrame
    y: np.ndarray  # class numbers, or measurements
    task: str
    groups: np.ndarray | None  # rows with one number stay together
    k: int | None
    keep: Subset
    costs: np.ndarray | None

    @property
    def classes(self) -> int:
        """How many classes there are: 0 in regression."""
        return int(self.y.max()) + 1 if self.task == "classification" else 0

    @property
    def members(self) -> np.ndarray:
        """Each row's group, numbered from 0. An independent row is a group of its own."""
        return np.arange(len(self.y)) if self.groups is None else pd.factorize(self.groups)[0]

    @property
    def nominal(self) -> np.ndarray:
        """Whether each column holds values that have no order."""
        return np.array([dtype.kind not in "biufM" for dtype in self.X.dtypes])

    def on(self, rows: np.ndarray) -> "Question":
        """Return the same question about some of the rows."""
        groups = None if self.groups is None else self.groups[rows]
        return self._replace(X=self.X.iloc[rows], y=self.y[rows], groups=groups)

    def folds(self, seed: int, repeat: int) -> list[Split]:
        """Return one cross-validation's training and test rows."""
        seed = derive_seed(seed, "repeat", repeat)
        folds = inner_folds(self.y, seed, FOLDS, self.task, self.groups)
        if len(folds) < 3 or any(np.ptp(self.y[train]) == 0 for train, _ in folds):
            raise InputError(
                "there is too little to test a choice on: it takes three or more rows or groups, "
                "and the target must still vary when any fifth of them is left out"
            )
        return folds


class Source(NamedTuple):
    """The user's own table, for the names in the answer and for the reduced table."""

    table: pd.DataFrame
    target: pd.Series  # by position
    names: list[Any]  # the table's label for each column of the question
    carried: list[Any]  # row labels and the column of groups
    notes: list[str]


def ask(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    task: str | None,
    k: int | None,
    keep: Columns,
    costs: Mapping[Any, float] | pd.Series | None,
    max_rows: int | None,
    seed: int,
    **roles: Any,
) -> tuple[Question, Source]:
    """Check the arguments of `select`. `roles` are the keywords of `check_table`."""
    table, assumed = as_table(X), []
    if task is None and _is_continuous(y):
        task, assumed = "regression", ["The target looks continuous, and is predicted as a number."]
    checked = check_table(table, y, task, **roles)
    target = resolve_name(find_task(checked.task).encode)(checked.y)
    if task is None and checked.task == "classification":
        assumed = _numbers_as_classes(checked.y)

    labels = {str(name): name for name in table.columns}
    kept = [str(name) for name in find_columns(table, keep, "column to keep")]
    for name in sorted(set(kept) - set(checked.X)):
        raise InputError(f"column {name!r} is hidden or names the groups, so it can't be kept")
    places = tuple(sorted({list(checked.X).index(name) for name in kept}))
    if k is not None:
        check_whole("k", k, max(1, len(places)), checked.X.shape[1])
    prices, unpriced = _prices(costs, table, list(checked.X))
    question = Question(checked.X, target, checked.task, checked.groups, k, places, prices)
    question, sampled = _sampled(question, max_rows, seed)

    hidden = find_columns(table, roles["hide"])
    others = [name for text, name in labels.items() if text not in checked.X]
    carried = [name for name in others if is_row_label(name) or name not in hidden]
    notes = [note.replace(_CODED, "Taken as categories") for note in checked.notes]
    notes += [*assumed, *unpriced, *sampled, *_lone_classes(checked.y, checked.task)]
    named = checked.y.rename(getattr(y, "name", None))
    return question, Source(table, named, [labels[name] for name in checked.X], carried, notes)


def check_whole(name: str, value: Any, least: int, most: float = np.inf) -> None:
    """Refuse anything but a whole number in a range."""
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        limits = f"from {least} to {most}" if most < np.inf else f"of {least} or more"
        raise InputError(f"`{name}` must be a whole number {limits}, not {value!r}")


def _is_continuous(y: ArrayLike) -> bool:
    one_column(y)  # a wrong shape is another fault
    try:
        default_task(y)
    except InputError:
        return True
    return False


def _numbers_as_classes(y: pd.Series) -> list[str]:
    """Note a few numbers that may be amounts, and refuse many, such as ages in years."""
    values = y.nunique() if pd.api.types.is_numeric_dtype(y.infer_objects()) else 0
    if values > _MOST_NUMBERED_CLASSES:
        raise InputError(
            f"the target has {values} different whole numbers. Are they amounts or classes? Set "
            "`task` (--task) to regression or classification"
        )
    note = "The target's numbers are taken as classes. For amounts, set `task` (--task)."
    return [note] if values > 2 else []


def _prices(
    costs: Mapping[Any, float] | pd.Series | None, table: pd.DataFrame, names: list[str]
) -> tuple[np.ndarray | None, list[str]]:
    if costs is None:
        return None, []
    if not isinstance(costs, Mapping | pd.Series):
        raise InputError("`costs` must give costs by column name, as in {'mri': 40}")
    given: dict[str, float] = {}
    pairs = list(costs.items())
    for name, cost in pairs:
        if not (isinstance(cost, Real) and 0 <= float(cost) < np.inf):
            raise InputError(f"the cost of {name!r} must be a number of 0 or more, not {cost!r}")
        # An exact name spares a search of a wide table.
        exact = name in table.columns
        for found in [name] if exact else find_columns(table, str(name), "column with a cost"):
            if given.setdefault(str(found), float(cost)) != cost:
                raise InputError(f"column {found!r} is given two costs")
    free = listing("Taken to be free, as they have no cost", [n for n in names if n not in given])
    return np.array([given.get(name, 0.0) for name in names]), free


def _sampled(question: Question, max_rows: int | None, seed: int) -> tuple[Question, list[str]]:
    """Shuffle the rows, since files are often sorted, and keep about `max_rows` of them."""
    total = len(question.y)
    question = question.on(row_order(total, seed))
    if max_rows is not None:
        check_whole("max_rows", max_rows, 50)
    if max_rows is None or total <= max_rows:
        return question, []
    strata = pd.Series(question.y if question.classes else np.zeros(total, dtype=int))
    sizes = np.bincount(strata)
    # A rare class counts as much as any in the score, so it isn't thinned to nothing.
    quotas = np.maximum(sizes * max_rows // total, max(max_rows // (10 * len(sizes)), FOLDS))
    rows = np.flatnonzero(strata.groupby(strata).cumcount() < quotas[strata])
    note = f"Worked on a seeded sample of {len(rows):,} of the {total:,} rows."
    return question.on(rows), [note]


def _lone_classes(y: pd.Series, task: str) -> list[str]:
    counts = y.astype(str).value_counts()
    rare = counts.index[counts < FOLDS] if task == "classification" else []
    return listing(f"Classes with under {FOLDS} rows, which count as much as any other", rare)
