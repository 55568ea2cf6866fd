"""One claim and what a run says of it, for either paper."""

import math
from typing import NamedTuple

from featforge.reporting.formats import number

PAPERS = {1: "Lensen, Xue and Zhang (2018)", 2: "Bratu and Potolea"}
# The p that contradicts a claim. Scores are few and skewed, so p < 0.05 would contradict a true one
# up to 7% of the time. tests/papers/test_error_rates.py holds every rule to 5%.
STRICT = 0.01
# Where a paper calls two accuracies similar, they may differ by this many points. It is one of
# Wine's 54 test rows.
ALLOWANCE = 2.0
SHARE = "percent of the columns"


class Claim(NamedTuple):
    """A statement, and what a run says of it. The fields are the columns of tables/claims.csv.

    Attributes
    ----------
    paper : int
        A key of `PAPERS`: the paper whose experiment tests it.
    topic : str
        The dataset, or the way of validating.
    claim, rule : str
        The statement as a full sentence, and how it is decided.
    outcome : {"supported", "contradicted", "undecided", "measured"}
        A cost is only measured, never judged.
    estimate, low, high : float
        The estimate and its 95% interval, in `unit`; NaN where the run has none.
    seeds : int
        How many seeds the estimate rests on.
    agreeing : int or None
        How many of those seeds fall on the claim's side.
    note : str
        Why it is undecided, or how the run departs from the paper.
    leftover, leftover_low, leftover_high : float
        The part of the estimate that dropping the leftover columns causes by itself.
    same_rows_outcome, same_rows_low, same_rows_high
        The same rule by Student's t, where `outcome` uses the corrected one. This speaks of more
        seeds on this very table, and not of other rows like it.
    kind : {"paper", "ours", "cost"}
        The paper's own claim, a test that we added, or a timing of our implementations.
    evidence : str
        The figures above, in sentences.
    choices : str
        The settings that the outcome rests on, which we chose where the paper is silent.
    """

    paper: int
    topic: str
    claim: str
    rule: str
    outcome: str = "undecided"
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    unit: str = ""
    seeds: int = 0
    agreeing: int | None = None
    note: str = ""
    leftover: float = math.nan
    leftover_low: float = math.nan
    leftover_high: float = math.nan
    same_rows_outcome: str = ""
    same_rows_low: float = math.nan
    same_rows_high: float = math.nan
    kind: str = "paper"
    evidence: str = ""
    choices: str = ""

    @property
    def tested(self) -> bool:
        """Whether the run has anything to say of it."""
        return self.seeds > 0

    @property
    def details(self) -> str:
        """All that a reader needs beside the claim and its outcome."""
        return " ".join(part for part in (self.evidence, self.note, self.choices) if part)


def outcome_of(*, supported: bool, contradicted: bool) -> str:
    """Name an outcome."""
    return "supported" if supported else "contradicted" if contradicted else "undecided"


def in_words(estimate: float, low: float, high: float, unit: str) -> str:
    """Write a difference as "+1.0 points (95% interval +0.5 to +1.5)", or alone if it has none."""
    counted = unit in ("points", "columns", SHARE)
    middle, start, end = (
        number(x, 1 if counted else 2, signed=True) for x in (estimate, low, high)
    )
    amount = f"{middle} {unit}" if counted else middle
    return f"{amount} (95% interval {start} to {end})" if start else amount
