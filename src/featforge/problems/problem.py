"""What the kinds of problem have in common."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from featforge._errors import InputError
from featforge.plugins.answers import positions
from featforge.problems.frozen import Place, track_measures, track_scorer
from featforge.selection.contract import Choice, Given

SEARCH_DEPTH = 20  # no built-in needs to rank, or search forward, further than this or k
OPEN_DEPTH = 60  # the same without a k: half as many again as the most parents
FOLDS = 5


class Problem(Protocol):
    """What a selector is given, and how its choice is scored."""

    @property
    def kind(self) -> str:
        """Either "real", "planted", or "real_track" for a suite's problems with real labels."""

    @property
    def id(self) -> str:
        """A name that is safe in a path, and that no problem with another `given` has."""

    @property
    def scorer(self) -> Any:
        """All that decides the measures of a given choice besides `id`, as JSON can hold it."""

    @property
    def names(self) -> list[str]:
        """The name of each column that a selector is given."""

    @property
    def notes(self) -> Sequence[str]:
        """A sentence for all that was hidden, dropped or assumed of its table."""

    @property
    def seed(self) -> int:
        """The seed that the selector's own seeds are derived from."""

    def given(self) -> Given:
        """Return what a built-in selector may read. A user's is shown only `X`, `y` and `k`."""

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice, by its stored column's name."""


@dataclass(frozen=True, eq=False, repr=False)
class NumberedProblem:
    """The base of planted problems and of the real track's, whose columns are x1, x2 and so on.

    Their columns are shuffled, their rows can be frozen, and a score is scaled down past k.
    """

    kind: ClassVar[str]

    name: str
    _: KW_ONLY
    task: str
    stream: int  # the seed of every draw
    twin: bool = False
    checksum: str | None = None  # what a frozen problem must come out as
    place: Place = field(default_factory=Place)

    @property
    def id(self) -> str:
        return f"{self.name}-twin" if self.twin else self.name

    @property
    def origins(self) -> np.ndarray:
        """Where each column of `X` stood before the shuffle."""
        raise NotImplementedError

    @property
    def names(self) -> list[str]:
        return [f"x{position + 1}" for position in range(len(self.origins))]

    @property
    def scorer(self) -> list[Any]:
        return track_scorer(self.place.suite, self.place.track)

    @property
    def X(self) -> np.ndarray:
        return self.arrays[0].copy()

    @property
    def y(self) -> np.ndarray:
        return self.arrays[1].copy()

    @property
    def seed(self) -> int:
        """A selector's seed. It comes from `X` and `y`, so it gives nothing else away."""
        return int(digest(*self.arrays[:2]), 16) % 2**32

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice."""
        measures = track_measures(self.place.suite, self.place.track)
        return {measure.name: measure.of(self, list(choice.columns)) for measure in measures}

    @cached_property
    def arrays(self) -> Sequence[np.ndarray]:
        """`X`, `y` and any test rows. They are refused if they don't have the checksum."""
        arrays = self._make_arrays()
        if self.checksum not in (None, found := digest(*arrays)):
            raise InputError(
                f"{self!r} came out differently on this machine: its checksum is {found} "
                f"and should be {self.checksum}. Its scores could not be compared with anyone "
                "else's. Reinstall featforge, and if that doesn't help, please report it."
            )
        return arrays

    def _make_arrays(self) -> Sequence[np.ndarray]:
        raise NotImplementedError

    def _positions(self, columns: Iterable[int] | np.ndarray) -> list[int]:
        return positions(columns, len(self.origins), "the selection")

    def _given(self, k: int | None) -> Given:
        # The rows are in no order, so they are dealt into folds by their target.
        fold = np.argsort(np.argsort(self.y, kind="stable")) % FOLDS
        folds = [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in range(FOLDS)]
        return Given(self.X, self.y, folds, self.task, k, SEARCH_DEPTH if k else OPEN_DEPTH)


class ProblemList(Sequence[Any]):
    """Numbered problems, and then their twins. Add two of these to join them."""

    def __init__(self, problems: Iterable[NumberedProblem]) -> None:
        # A selector that remembered a twin would know which of its problem's columns are sources.
        self._problems = sorted(problems, key=lambda problem: problem.twin)

    def __len__(self) -> int:
        return len(self._problems)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return ProblemList(self._problems[index])
        # A copy, so that its rows go when the caller is done with it.
        return replace(self._problems[index])

    def __add__(self, other: Iterable[NumberedProblem]) -> "ProblemList":
        return ProblemList([*self, *other])

    def __repr__(self) -> str:
        twins = sum(problem.twin for problem in self._problems)
        planted = all(problem.kind == "planted" for problem in self._problems)
        count = f"{len(self) - twins} {'planted problems' if planted else 'problems'}"
        return f"<{count} and {twins} twins>" if twins else f"<{count}>"


def digest(*arrays: np.ndarray) -> str:
    """Return a checksum of some arrays' values."""
    return hashlib.sha256(b"".join(a.astype("<f8").tobytes() for a in arrays)).hexdigest()[:12]
