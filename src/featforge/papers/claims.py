"""Both papers' claims on a run, as a table and as lists to read."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from featforge.papers.bratu_potolea.claims import combined_claims
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.claim import PAPERS, Claim
from featforge.papers.lensen.judging import lensen_claims
from featforge.reporting.formats import Table
from featforge.reporting.results import Results

_OUTCOMES = ("supported", "contradicted", "undecided", "measured")
# The title and the introduction of each list, in reading order.
_LISTS = {
    1: (
        f"The claims of {PAPERS[1]}",
        "GPMVRFC evolves redundant columns from groups of a table's columns, its sources, and the "
        "older GPRFC from one source at a time. GPMVRFC's tables drop the leftover columns that "
        "fill no group. Points are percentage points of test accuracy. A claim is supported when "
        "its whole 95% interval is on its side. To contradict one about selectors takes the 99% "
        "interval. Both allow for the rows that splits share. The paper doesn't give its split or "
        "its nearest-neighbour classifier (KNN): we chose 70% training rows, min-max scaling and "
        "3 neighbours.",
    ),
    2: (
        f"The claims of {PAPERS[2]}",
        "Four searches select columns for the decision tree C4.5, and the combination lets three "
        "of them vote. The paper selects on all rows and then tests on the same rows. We also "
        "judge its claims under nested validation, which keeps the test rows out of the "
        "selection. Support takes a 95% interval, and contradiction a 99% one. The paper gives no "
        "seeds and no number of repeats, so those are our choice.",
    ),
    "ours": ("Our own tests", "Neither paper claims these, so they are no verdict on either."),
    "cost": (
        "The cost of our two implementations",
        "The first paper says that GPMVRFC is cheaper than GPRFC. We sped the two up unequally, "
        "so these times are no verdict on the authors' programs.",
    ),
}


class ClaimList(NamedTuple):
    """Claims that are read together. `untested` counts those that the run has no data for."""

    title: str
    about: str
    by_outcome: dict[str, list[Claim]]
    untested: str


def all_claims(results: Results) -> list[Claim]:
    """Return every claim and test, whether or not the run can decide it."""
    combined = CombinedResults.load(results.folder) if results.folder else None
    return lensen_claims(results) + combined_claims(combined)


def claim_lists(claims: Sequence[Claim]) -> list[ClaimList]:
    """Sort the tested claims by paper and outcome, with our own tests and the costs apart."""
    lists = []
    for key, (title, about) in _LISTS.items():
        members = _members(claims, key)
        tested = [claim for claim in members if claim.tested]
        by_outcome = {
            outcome.capitalize(): found
            for outcome in _OUTCOMES
            if (found := [claim for claim in tested if claim.outcome == outcome])
        }
        lacking = len(members) - len(tested)
        untested = f"The run lacks the data for {lacking} more." if lacking else ""
        if tested:
            lists.append(ClaimList(title, about, by_outcome, untested))
    return lists


def claim_table(results: Results) -> pd.DataFrame:
    """Return `all_claims` with a row for each."""
    table = pd.DataFrame(all_claims(results), columns=list(Claim._fields))
    return table.astype({"agreeing": "Int64"})


def show_claims(table: pd.DataFrame) -> list[Table]:
    """Lay out `claim_table` for reading: each list's findings, and then all the rules."""
    claims = [Claim(*row) for row in table.itertuples(index=False)]
    findings = [
        Table(f"{title}. {about}", pd.DataFrame(rows, columns=["Claim", "Outcome", "Evidence"]))
        for key, (title, about) in _LISTS.items()
        if (rows := [(c.claim, c.outcome, c.details) for c in _members(claims, key)])
    ]
    rules = pd.DataFrame({"Claim": table["claim"], "Rule": table["rule"]})
    return [*findings, Table("How each is decided.", rules)]


def _members(claims: Sequence[Claim], key: object) -> list[Claim]:
    return [c for c in claims if key == (c.paper if c.kind == "paper" else c.kind)]
