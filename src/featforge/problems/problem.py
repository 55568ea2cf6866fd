"""What the kinds of problem have in common."""

from collections.abc import Sequence
from typing import Any, Protocol

from featforge.selection.contract import Choice, Given


class Problem(Protocol):
    """What a selector is given, and how its choice is scored."""

    @property
    def kind(self) -> str:
        """Either "real", "planted", or "judged" for a suite's problems with real labels."""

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
        """Return what a built-in selector may read. The runner shows a user's one less."""

    def key(self) -> dict[str, Any]:
        """Return the cells that say which problem a tidy row is about."""

    def measure(self, choice: Choice) -> dict[str, float]:
        """Return each measure of a choice, by its stored column's name."""
