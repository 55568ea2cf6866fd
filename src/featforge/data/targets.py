"""A table's target: its task, by one rule, and its classes or amounts as numbers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api import types

from featforge._errors import InputError

MIN_ROWS = 10
# Numbers are amounts past any of these.
_MOST_FRACTIONAL_CLASSES = 10
_MOST_LONE_CLASSES = 9  # values that one row alone has
_MOST_WHOLE_CLASSES, _MOST_NUMBERED_CLASSES = 20, 100
# Accents, and characters that can't be seen.
_SLIGHT = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")


def one_column(y: Any, what: str = "the target") -> pd.Series:
    """Return a list, an array, a Series or a table of one column as a Series, by position."""
    y = y.to_pandas() if hasattr(y, "to_pandas") else y
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, pd.Series | pd.Categorical):
        return pd.Series(y).reset_index(drop=True)
    # NumPy would turn a gap among words into the word "nan".
    values = np.array(y, object) if isinstance(y, list | tuple) else np.asarray(y)
    if values.ndim == 0 or values.size != len(values):
        raise InputError(f"{what} must be one column, and has the shape {values.shape}")
    return pd.Series(values.ravel()).infer_objects()


def infer_task(y: ArrayLike) -> str:
    """Return "regression" if the target's values are amounts, and otherwise "classification".

    Up to 20 whole numbers, or 10 with fractions, are classes. So are up to 100 that count from 0
    or 1 without a gap, if most have as many rows as a class would.
    """
    values = one_column(y).dropna().infer_objects()
    if not types.is_any_real_numeric_dtype(values) or values.empty:
        return "classification"
    numbers, counts = np.unique(values.to_numpy(float), return_counts=True)
    if (numbers != np.trunc(numbers)).any():
        classes = len(numbers) <= min(_MOST_FRACTIONAL_CLASSES, len(values) / 2)
    elif len(numbers) <= _MOST_WHOLE_CLASSES:
        classes = bool(np.count_nonzero(counts == 1) <= _MOST_LONE_CLASSES)
    else:
        counted = numbers[0] in (0, 1) and np.ptp(numbers) < len(numbers) <= _MOST_NUMBERED_CLASSES
        filled = np.mean(counts >= max(MIN_ROWS, counts.mean() / 2))
        classes = bool(counted and filled >= 0.75)
    return "classification" if classes else "regression"


def encode_target(y: ArrayLike, task: str) -> tuple[np.ndarray, np.ndarray]:
    """Return amounts as floats, or classes numbered in sorted order; and the classes, if any."""
    given = one_column(y).to_numpy()
    if (missing := pd.isna(given)).any():
        raise InputError(
            f"the target is missing in {missing.sum()} rows, first in data row "
            f"{missing.argmax() + 1}: fill or remove them"
        )
    if task == "classification":
        target, classes = pd.factorize(given, sort=True)
    elif task == "regression":
        target, classes = pd.to_numeric(given, errors="coerce").astype(float), given[:0]
        # Errors are squared and summed, which must not overflow.
        if (unusable := ~(np.abs(target) < 1e150)).any():
            raise InputError(
                "regression needs a target of numbers between -1e150 and 1e150, "
                f"and data row {unusable.argmax() + 1} has {str(given[unusable.argmax()])!r}"
            )
    else:
        raise InputError(f"`task` must be classification or regression, not {task!r}")
    if np.ptp(target) == 0:
        raise InputError(f"the target has one class or value only ({given[0]})")
    return target, classes


def check_scorable(target: np.ndarray, task: str) -> None:
    """Refuse an encoded target whose rows are too few to split for training and testing."""
    if len(target) < MIN_ROWS:
        raise InputError(f"evaluation needs {MIN_ROWS} rows or more, and there are {len(target)}")
    if task == "classification" and 2 * (classes := target.max() + 1) > len(target):
        raise InputError(
            f"the target has {classes} different values in {len(target)} rows: classification "
            "needs classes, not an identifier. For amounts, set `task` (--task) to regression"
        )


def one_spelling(y: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give each class its commonest spelling, or refuse undeclared ones that may differ."""
    # Case can be all that parts short names, such as the genotypes AA and aa.
    wordy = any(len(str(name).strip()) > 2 for name in y.dropna().unique())
    respelled = {}
    for usual, other in lookalikes(y):
        # 250 and 250.0 are one number saved in two ways, but 250.0 and 250.00 may be two codes.
        codes = all(re.fullmatch(r"-?\d+\.\d+", str(name)) for name in (usual, other))
        if _tidied(usual, wordy) == _tidied(other, wordy) and not codes:
            respelled[other] = usual
        elif y.dtype != "category":
            raise InputError(
                f"the target has both {usual!r} and {other!r}: if they are one class, spell them "
                "alike, and if they are two, name the target in `categories` (--category)"
            )
    notes = [f"The class {other!r} is taken to be {usual!r}." for other, usual in respelled.items()]
    return y.astype(object).map(lambda name: respelled.get(name, name)) if notes else y, notes


def lookalikes(y: pd.Series) -> Iterator[tuple[Any, Any]]:
    """Yield each pair of a class and a rarer one that differs only in case, accents or spacing."""
    spellings = defaultdict(list)
    for name in () if y.dtype.kind in "biuf" else y.astype(object).value_counts().index:
        letters = _SLIGHT.sub("", unicodedata.normalize("NFKD", _tidied(name, wordy=False)))
        words = " ".join(letters.casefold().replace("_", " ").split())
        spellings[words.rstrip(" .,;\N{IDEOGRAPHIC FULL STOP}")].append(name)
    for usual, *others in spellings.values():
        yield from ((usual, other) for other in others)


def _tidied(name: object, wordy: bool) -> str:
    """Return a class's name without what can't be meant: spacing, form, and the case of a word."""
    seen = "".join(c for c in str(name) if unicodedata.category(c) != "Cf")
    text = " ".join(unicodedata.normalize("NFC", seen).split())
    if re.fullmatch(r"-?\d+\.\d+", text):
        return text.rstrip("0").rstrip(".")
    ordinary = text in (text.upper(), text.title(), text.capitalize())
    return text.lower() if wordy and ordinary else text
