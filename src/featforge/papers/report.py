"""The report of a workflow run, which has the papers' parts too."""

from featforge.papers.bratu_potolea import section as second
from featforge.papers.claims import claims_part
from featforge.papers.lensen import section as first
from featforge.reporting.blocks import Part
from featforge.reporting.report import Report
from featforge.reporting.results import Results


def run_report(results: Results) -> Report:
    """Return the report. `reporting.outputs` names its files, for the workflow's rules."""
    title = ": ".join(filter(None, ["featforge report", results.run.get("run")]))
    parts = [
        claims_part(results),
        *first.parts(results),
        Part(lambda: second.chapter(results.folder)),
    ]
    return Report(results, title, more=parts)
