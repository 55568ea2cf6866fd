"""The report: one HTML file that needs no network and runs no script."""

import os
from pathlib import Path

import jinja2

from featforge._files import write_text
from featforge.reporting import labels
from featforge.reporting.blocks import Picture
from featforge.reporting.formats import Table
from featforge.reporting.outputs import REPORT
from featforge.reporting.results import Results
from featforge.reporting.sections import SECTIONS

_TONES = {
    **dict.fromkeys(("better", "supported"), "good"),
    **dict.fromkeys(("worse", "contradicted", "failed", "error", "crashed", "timeout"), "bad"),
    **dict.fromkeys(("undecided", "skipped", "too"), "quiet"),
    "reference": "reference",
}


def write_report(results: Results, folder: str | os.PathLike[str]) -> None:
    """Save `folder`/report.html."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("featforge.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.tests["picture"] = lambda block: isinstance(block, Picture)
    page = environment.get_template("report.html").render(
        run=results.run.get("run", ""),
        overview=_overview(results),
        warnings=_warnings(results),
        sections=[section for build in SECTIONS if (section := build(results))],
        tone=_tone,
    )
    write_text(Path(folder, REPORT), page)


def _overview(results: Results) -> str:
    scores = results["scores"]
    datasets = ", ".join(
        f"{results.title(name)} ({labels.seed_count(results.rows('scores', name))})"
        for name in results.datasets
    )
    selectors = labels.count(scores["selector"].nunique(), "selector")
    variants = labels.count(scores["variant"].nunique(), "variant")
    return f"{selectors} on {variants} of {datasets}." if datasets else ""


def _warnings(results: Results) -> list[str]:
    """Return what a reader should know first, with datasets that share a warning named together."""
    found: dict[str, list[str]] = {}
    for name in results.datasets:
        for warning in filter(None, [labels.shortfall(results, name), labels.gaps(results, name)]):
            found.setdefault(warning, []).append(results.title(name))
    return [
        warning if len(names) == len(results.datasets) else f"{', '.join(names)}. {warning}"
        for warning, names in found.items()
    ]


def _tone(heading: str, text: str) -> str:
    """Return the CSS class that colours a verdict. A user's selector may be called "better"."""
    judged = heading.lower().endswith(("verdict", "outcome", "status"))
    return _TONES.get(text.partition(" ")[0], "") if judged else ""
