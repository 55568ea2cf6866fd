"""The audit in a run's tables and page."""

import pandas as pd
import pytest
from twins.tidy import make_run

from featforge.evaluation.audit import MEASURES
from featforge.reporting.audit import sections, tables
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
    stealth, linear = tables(results(True).datasets["iris"])["audit"].frame.to_dict("records")
    assert (stealth["seeds"], stealth["columns"], stealth["stealthy"]) == (2, 4, 0.25)
    assert stealth["visibility"] == pytest.approx(0.3)
    assert (stealth["caught_at_0.3"], stealth["caught_at_0.7"]) == (0.25, 0)
    assert (linear["caught_at_0.9"], linear["stealthy"]) == (1, 0)


def test_the_page_has_each_columns_audit_only_if_there_is_one():
    def parts(audited):
        (section,) = sections(results(audited))
        return {getattr(block, "title", ""): block for block in section.blocks[-1].blocks}

    assert "The audit of each column" not in parts(False)
    stealth, linear = parts(True)["The audit of each column"].blocks
    assert [row[0] for row in stealth.cells() + linear.cells()] == ["<b>one</b>", "two", "one"]


def test_a_name_with_a_comma_reads_as_one_column():
    run, frames = make_run(("iris",), ("gpmvrfc",), ("ranking",), seeds=1)
    frames["columns"] = frames["columns"].assign(reads='["a", "a, b"]', formula="add(a, b, a)")
    (table,) = tables(Results(run, **frames).datasets["iris"])["formulas"].shown
    assert table.cells()[0][1:] == ["a, “a, b”", "add(“a, b”, a)"]
