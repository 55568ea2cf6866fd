"""One row of the table of claims, for either paper."""

import math
from typing import NamedTuple


class Claim(NamedTuple):
    """A statement of a paper, and what a run says of it.

    Attributes
    ----------
    paper : int
        1 or 2.
    topic : str
        Claims with the same paper and topic are shown as one table.
    claim, rule : str
        The statement, and how it is decided.
    outcome : {"supported", "contradicted", "undecided"}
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
