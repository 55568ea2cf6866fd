"""Everything that a workflow run draws. `reporting.outputs` names each function's files."""

from pathlib import Path

from featforge.papers.bratu_potolea import section as second
from featforge.papers.claims import ClaimList, all_claims, claim_lists, claim_table, show_claims
from featforge.papers.lensen import section as first
from featforge.papers.lensen.figures import main_figure, mappings_figure, supplement_figure
from featforge.papers.lensen.tables import table2
from featforge.reporting import labels, outputs, run
from featforge.reporting.blocks import Block, Links, Section, Statements
from featforge.reporting.export import write_table
from featforge.reporting.formats import Output
from featforge.reporting.results import Results
from featforge.reporting.run import Folder, draw_overview
from featforge.reporting.style import Style, save

__all__ = ["draw_dataset", "draw_mappings", "draw_overview", "write_report", "write_tables"]


def draw_dataset(results: Results, dataset: str, folder: Folder, style: Style) -> None:
    """Save a dataset's figures."""
    builders = (main_figure, supplement_figure)
    for build, stem in zip(builders, outputs.panel_stems(dataset), strict=True):
        save(build(results, dataset, style), Path(folder, stem), style)
    run.draw_curves(results, dataset, folder, style)
    run.draw_columns(results, dataset, folder, style)


def draw_mappings(folder: Folder, style: Style) -> None:
    """Save the first paper's Figure 1."""
    save(mappings_figure(style), Path(folder, outputs.MAPPINGS), style)


def write_tables(results: Results, folder: Folder) -> None:
    """Save every table but the second paper's own."""
    run.write_tables(results, folder)
    claims = claim_table(results)
    write_table(Output(claims, show_claims(claims)), Path(folder, "tables", "claims"))
    if results.datasets:
        write_table(table2(results), Path(folder, "tables", "table2"))


def write_report(results: Results, folder: Folder, style: Style, *, drawn: bool = False) -> None:
    """Save report.html, with the papers' sections.

    If every figure has just been `drawn` in this style, the same page takes far less time.
    """
    claims = all_claims(results)
    lists = claim_lists(claims)
    sections = [
        _claims(lists) if lists else None,
        first.section(results) if results.datasets else None,
        second.section(results.folder) if results.folder else None,
    ]
    outcomes = [claim.outcome for claim in claims if claim.tested and claim.kind == "paper"]
    counts = [
        f"{outcomes.count(outcome)} {outcome}"
        for outcome in ("supported", "contradicted", "undecided")
        if outcome in outcomes
    ]
    tally = (
        f"The run also tests {labels.count(len(outcomes), 'claim')} of the papers that featforge "
        f"reproduces: {labels.listed(counts)}."
    )
    present = [section for section in sections if section]
    run.write_report(results, folder, style, present, [tally] if outcomes else [], drawn=drawn)


def _claims(lists: list[ClaimList]) -> Section:
    blocks: list[Block] = [
        Links(
            "Each claim has a fixed rule, and no interval is adjusted for their number. The files "
            "have the rules, and also the claims that this run can't test.",
            "tables/claims",
        )
    ]
    for title, about, by_outcome, untested in lists:
        outcomes = [
            Section(outcome, [Statements([(claim.claim, claim.details) for claim in claims])])
            for outcome, claims in by_outcome.items()
        ]
        blocks.append(Section(title, [labels.sentences([about, untested]), *outcomes]))
    return Section("The papers' claims", blocks)
