"""The audit in a run's tables and page."""

import pandas as pd
import pytest
from twins.tidy import make_run

from featforge.evaluation.audit.criteria import MEASURES
from featforge.reporting.audit import audit_summary, section
from featforge.reporting.page import write_report
from featforge.reporting.results import Results

ROWS = [
    ("stealth", 0, "<b>one</b>", 0.3, 0.5, 0.7, 0.8, 0.5),
    ("stealth", 0, "two", 0.6, 0.1, 0.9, 0.2, 0.5),
    ("stealth", 1, "one", 0.1, 0.1, 0.9, 0.2, 0.4),
    ("stealth", 1, "two", 0.2, 0.1, 0.9, 0.9, 0.6),
    ("linear", 0, "one", 1.0, 1.0, 1.0, 1.0, 1.0),
]


def results(audited):
    run, frames = make_run(datasets=("iris",), selectors=("ranking",), seeds=2)
    if audited:
        rows = pd.DataFrame(ROWS, columns=["variant", "seed", "column", *MEASURES])
        frames["audit"] = rows.assign(dataset="iris", group="x0")
    return Results(run, **frames)


def test_the_summary_counts_columns_at_the_thresholds_as_passing():
    stealth, linear = audit_summary(results(True)).to_dict("records")
    assert (stealth["seeds"], stealth["columns"], stealth["stealthy"]) == (2, 4, 0.25)
    assert stealth["visibility"] == pytest.approx(0.3)
    assert (stealth["caught_at_0.3"], stealth["caught_at_0.7"]) == (0.25, 0)
    assert (linear["caught_at_0.9"], linear["stealthy"]) == (1, 0)


def test_the_page_has_the_section_only_with_an_audit(tmp_path):
    assert section(results(False)) is None
    write_report(results(True), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "How hard the columns are" in page
    assert "&lt;b&gt;one&lt;/b&gt;" in page
