"""What a selector is given and what it answers, whoever wrote it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Given(NamedTuple):
    """One table, with its columns shuffled. A user's selector sees `X`, `y` and `k` at most."""

    X: np.ndarray  # floats in [0, 1]
    y: np.ndarray  # classes numbered from 0, or floats
    folds: list[tuple[np.ndarray, np.ndarray]]  # for inner scores
    task: str = "classification"
    k: int | None = None  # how many columns to choose; None leaves it to the selector
    max_features: int | None = None  # where rankings and forward searches stop
    X_test: np.ndarray | None = None  # for a selector that is scored by its own predictions
    answer: Sequence[int] | None = None  # the sources or the parents, for baselines alone
    gaps: np.ndarray | None = None  # flags the cells of `X` that were filled, if any were
    unordered: np.ndarray | None = None  # flags the columns of categories that have no order

    def with_gaps(self) -> np.ndarray:
        """Return `X` with NaN where it was filled, for a selector that takes gaps."""
        return self.X if self.gaps is None else np.where(self.gaps, np.nan, self.X)

    def take(self, columns: Sequence[int] | np.ndarray) -> "Given":
        """Return the same rows with only some of the columns. `answer` is left as it is."""
        arrays = {name: getattr(self, name) for name in ("X", "X_test", "gaps", "unordered")}
        return self._replace(**{n: a[..., columns] for n, a in arrays.items() if a is not None})


class Choice(NamedTuple):
    """What one run of a selector gave, as positions in `Given.X`."""

    columns: Sequence[int]
    ranking: Sequence[int] | None = None  # best first; it may stop short of the last column
    converged: bool | None = None
    predictions: list[float] | None = None
    read_from: str = ""  # the attribute of a user's selector that the answer came from
    told_k: bool = False  # set by the runner
    certain: bool = False  # every seed gives this choice, so one run serves all repeats
