"""All that `select` found, by the positions of columns."""

from typing import NamedTuple

from featforge.advice.estimates import Estimate
from featforge.advice.question import Question, Subset
from featforge.advice.stand_ins import StandIn

# Columns are recommended if the one-sided p against guessing is below this.
LEVEL = 0.05


class Findings(NamedTuple):
    """The choice on all rows, and what the same procedure did in the folds."""

    question: Question
    learner: str
    seed: int
    chosen: list[int]  # the most needed first; only those that must be kept if none is recommended
    picks: list[Subset]  # each training fold's choice
    stand_ins: dict[int, list[StandIn]]
    estimate: Estimate
    everything: Estimate
    guessing: float
    p: float
    p_of_everything: float
    curve: dict[int, tuple[Subset, Estimate]]
    budgets: dict[float, tuple[Subset, Estimate]]

    @property
    def beats_guessing(self) -> bool:
        """Whether there is anything to recommend."""
        return self.p < LEVEL

    @property
    def metric(self) -> str:
        """What the scores are."""
        return "balanced accuracy" if self.question.classes else "R²"

    def names(self, columns: Subset | list[int]) -> list[str]:
        """Return the names of some columns, as text."""
        return list(self.question.X.columns[list(columns)])

    def family(self, column: int) -> list[int]:
        """Return a chosen column and its stand-ins."""
        return [column, *(other.column for other in self.stand_ins[column])]

    def frequency(self, *columns: int) -> float:
        """Return the share of training folds that chose any of these columns."""
        return sum(not set(columns).isdisjoint(pick) for pick in self.picks) / len(self.picks)
