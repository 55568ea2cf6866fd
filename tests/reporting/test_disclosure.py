"""Wherever our own selector is compared with others, a reader is told whose it is."""

import pytest
from twins.page import Page
from twins.tidy import make_challenges, make_planted, make_run

from featforge import BenchmarkResult
from featforge.benchmarking.result import verdict_text
from featforge.evaluation.upgrades import upgraded
from featforge.reporting.notes import PANEL
from featforge.reporting.report import Report
from featforge.reporting.results import Results

SAID = "own selector. Its makers knew the suite"


def result_of(role):
    skills = {"panel": 0.8, "jmi": 0.5, "mine": 0.6}
    return BenchmarkResult(upgraded(make_planted(skills, 6, roles={"panel": role}, twins=False)))


def test_on_the_console_in_a_notebook_and_in_latex():
    result = result_of("built-in")
    for text in (repr(result), result._repr_html_().replace("&#x27;", "'"), result.to_latex()):
        assert SAID in text
    assert SAID not in result.to_latex(only=["mine", "jmi"])
    assert SAID in result.to_latex(only=["mine", "jmi"], against="panel")
    assert SAID not in repr(result_of("user"))


def test_on_a_workflows_page_and_in_its_tables(tmp_path, style):
    run, _ = make_run(datasets=())
    report = Report(Results(run, planted=result_of("built-in").scores), "A run")
    report.write_tables(tmp_path)
    report.write_page(tmp_path, style)
    assert Page(tmp_path).text.count(PANEL) == 1
    for name in ("leaderboard.tex", "pairs.tex", "grid.md"):
        assert SAID in (tmp_path / "tables/planted" / name).read_text()


def test_the_console_says_once_where_a_selector_is_strong_and_where_it_breaks():
    result = BenchmarkResult(make_challenges({"mine": 0.75, "boruta": 0.3}, noise=0))
    assert "it breaks, scoring under 0.5, on few rows (from “step 3” on)" in repr(result)
    assert "breaks" not in verdict_text(result, "mine")
    assert "boruta (own size) scores 0.10 on every challenge" in verdict_text(result, "boruta")
    assert list(result.profile.loc["mine"]) == pytest.approx([0.55, 0.55])
