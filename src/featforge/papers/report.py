"""The report of a workflow run: both papers' claims, figures and tables, after the usual parts."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import pandas as pd

from featforge.papers.bratu_potolea import section as second
from featforge.papers.bratu_potolea.claims import combined_claims
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.claims import PAPERS, Claim
from featforge.papers.lensen import section as first
from featforge.papers.lensen.claims import lensen_claims
from featforge.reporting import labels
from featforge.reporting.blocks import Chapter, Links, Part, Section, Statements
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.report import Report
from featforge.reporting.results import Results


def run_report(results: Results) -> Report:
    """Return the report. `reporting.outputs` names its files, for the workflow's rules."""
    title = ": ".join(filter(None, ["featforge report", results.run.get("run")]))
    claims = cache(partial(all_claims, results))
    judged = Part(lambda: _chapter(claims()), lambda: {_STEM: claims_table(claims())})
    combined = Part(partial(second.chapter, results.folder))
    return Report(results, title, more=[judged, *first.parts(results), combined])


_STEM = "tables/claims"
_ABOUT = (
    "Each claim has a fixed rule, and no interval is adjusted for their number. The files have the "
    "rules, and also the claims that this run can't test."
)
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


def all_claims(results: Results) -> list[Claim]:
    """Return every claim and test, whether or not the run can decide it."""
    return lensen_claims(results) + combined_claims(CombinedResults.load(results.folder))


def claim_lists(claims: Sequence[Claim]) -> Iterator[Section]:
    """List the tested claims by paper and outcome, with our own tests and the costs apart."""
    for key, (title, about) in _LISTS.items():
        members = _members(claims, key)
        tested = [claim for claim in members if claim.tested]
        lists = [
            Section(outcome.capitalize(), [Statements(found)])
            for outcome in _OUTCOMES
            if (found := [(c.claim, c.details) for c in tested if c.outcome == outcome])
        ]
        if lacking := len(members) - len(tested):
            about += f" The run lacks the data for {lacking} more."
        if tested:
            yield Section(title, [about, *lists])


def claims_table(claims: Sequence[Claim]) -> Output:
    """Lay out each list's findings, and then all the rules."""
    findings = [
        ShownTable(
            f"{title}. {about}", pd.DataFrame(rows, columns=["Claim", "Outcome", "Evidence"])
        )
        for key, (title, about) in _LISTS.items()
        if (rows := [(c.claim, c.outcome, c.details) for c in _members(claims, key)])
    ]
    rules = pd.DataFrame([(c.claim, c.rule) for c in claims], columns=["Claim", "Rule"])
    frame = pd.DataFrame(claims, columns=list(Claim._fields)).astype({"agreeing": "Int64"})
    return Output(frame, [*findings, ShownTable("How each is decided.", rules)])


def _chapter(claims: Sequence[Claim]) -> Chapter:
    lists = list(claim_lists(claims))
    outcomes = [claim.outcome for claim in claims if claim.tested and claim.kind == "paper"]
    counts = [f"{outcomes.count(each)} {each}" for each in _OUTCOMES if each in outcomes]
    tally = (
        f"The run also tests {labels.count(len(outcomes), 'claim')} of the papers that featforge "
        f"reproduces: {labels.listed(counts)}."
    )
    for claim in claims:
        if claim.kind == "paper" and claim.outcome == "contradicted":
            tally += f' It contradicts the claim "{claim.claim}"'
    sections = [Section("The papers' claims", [Links(_ABOUT, _STEM), *lists])] if lists else []
    return Chapter(sections=sections, findings=[tally] if outcomes else [])


def _members(claims: Sequence[Claim], key: object) -> list[Claim]:
    return [c for c in claims if key == (c.paper if c.kind == "paper" else c.kind)]
