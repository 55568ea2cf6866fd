import re

import pandas as pd
import pytest
from twins.page import MARKUP, Page
from twins.tex import needs_tex, typeset
from twins.tidy import fail, make_planted, make_run, store

from featforge.papers.report import run_report
from featforge.reporting import outputs
from featforge.reporting.report import Report
from featforge.reporting.results import Results
from featforge.reporting.style import Style


@pytest.fixture(scope="module")
def page(run_folder):
    return Page(run_folder)


@pytest.fixture(params=["run_folder", "benchmark_folder"])
def folder(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    "expected",
    [
        "worse (6)",
        f"died of {MARKUP}",
        "sin(x0 + x1)",
        "population_size 64",
        "featforge 0.1.0",
        "Below the paper's budget: population 64 of 1,024.",
        "Skipped: SBS.",
        "tiny has no planted problems: it has 3 columns",
        "Most fits of l1SVC didn't converge on GPMVRFC.",
        "x0_rf1 of GPMVRFC has no value in 84% of rows",
        "The majority class baseline 0.391",
        "with 9 columns",
        "They can be cheated",
    ],
)
def test_the_page_says(page, expected):
    assert expected in page.text


def test_planted_problems_open_the_page_and_surplus_is_far_down(page):
    order = [
        *("better has the best score", "The cost of redundancy", "Who beats whom"),
        *("With real labels", "Accuracy against size", "Across datasets", "Surplus and recovery"),
    ]
    body = re.sub(r"(?s)<nav.*</nav>", "", page.html)
    places = [body.index(text) for text in order]
    assert places == sorted(places)


def test_a_users_selector_with_a_built_ins_name_is_not_taken_for_it(page):
    assert "jmi (yours)" in page.parts
    assert "JMI" not in page.text


def test_every_link_works_and_every_table_and_figure_has_one(folder):
    page = Page(folder)
    assert page.dead_links() == []
    figures = re.findall(r"(?s)<figure.*?</figure>", page.html)
    assert len(figures) > 5
    for figure in figures:
        assert (
            ('.csv"' in figure and '.tex"' in figure) if "<table" in figure else '.pdf"' in figure
        )
    ids = [a["id"] for _, a in page.tags if "id" in a]
    assert len(ids) == len(set(ids))


def test_exactly_the_promised_files_are_written(run_folder, style):
    formats, kinds = style.formats, {"real": True, "planted": True}
    promised = outputs.table_files(**kinds) + outputs.overview_files(formats, **kinds)
    promised += outputs.mappings_files(formats)
    for dataset in Results.load(run_folder).datasets:
        promised += outputs.dataset_files(dataset, formats)
    written = [path for path in run_folder.glob("*/**/*") if path.is_file()]
    assert sorted(path.relative_to(run_folder).as_posix() for path in written) == sorted(promised)


def test_the_page_is_the_same_whether_or_not_the_figures_were_drawn(run_folder, style, tmp_path):
    run = Results.load(run_folder).run
    results = Results(run | {"datasets": {"wdbc": run["datasets"]["wdbc"]}}, run_folder)
    twin = tmp_path / "twin"
    twin.mkdir()
    (twin / "figures").symlink_to(run_folder / "figures")
    Report(results, "").write_page(twin, style, drawn=True)
    Report(results, "").write_page(tmp_path, style)
    assert Page(tmp_path).html == Page(twin).html


def test_users_names_stay_text(folder):
    page = Page(folder)
    tags = [tag for tag, _ in page.tags]
    assert ("i" in tags, tags.count("script")) == (False, 1)
    assert MARKUP in page.parts
    assert 'good">better<' not in page.html, "'better' is only a name"


@needs_tex
def test_every_latex_table_fits_an_article(folder, tmp_path):
    text, overflows = typeset(sorted(folder.glob("tables/**/*.tex")), tmp_path)
    assert overflows == []
    assert "Information gain" in text


def test_a_run_with_nothing_but_failures_still_gets_a_page(tmp_path):
    record, frames = make_run(variants=("original",), selectors=("mine",), seeds=1)
    fail(frames, "seed == 0", "timeout", "passed 60 s")
    results, style = Results(record, scores=frames["scores"]), Style(formats=["svg"])
    run_report(results).draw(tmp_path, style, run_report(results).overview())
    run_report(results).write_page(tmp_path, style)
    page = Page(tmp_path)
    assert "passed 60 s" in page.text
    assert "nothing is decided" in page.text
    assert "figures/wine.svg" in page.links()


@pytest.mark.parametrize("rows", [0, 6])
def test_a_run_with_no_datasets_writes_what_it_promised(tmp_path, rows):
    planted = make_planted({"mine": 0.5}, twins=False)[:rows]
    results = Results({"datasets": {}, "planted": {}}, tmp_path, planted=planted)
    style = Style(formats=["pdf"])
    run_report(results).write_tables(tmp_path)
    run_report(results).draw(tmp_path, style, run_report(results).overview())
    run_report(results).write_page(tmp_path, style)
    kinds = {"real": False, "planted": True}
    promised = outputs.table_files(**kinds) + outputs.overview_files(["pdf"], **kinds)
    assert all((tmp_path / name).is_file() for name in promised)
    assert set(pd.read_csv(tmp_path / "tables/claims.csv")["paper"]) == {1, 2}
    assert Page(tmp_path).dead_links() == []


def test_the_claims_are_one_open_list_by_paper_and_outcome(tmp_path, style):
    results = store(tmp_path, *make_run(("wine",), selectors=("ranking", "l1svc")))
    run_report(results).write_tables(tmp_path)
    run_report(results).write_page(tmp_path, style)
    page, claims = Page(tmp_path), pd.read_csv(tmp_path / "tables/claims.csv").query("seeds > 0")
    start = page.html.index('<section id="the-papers-claims">')
    section = page.html[start : page.html.index("<h2>", page.html.index("</h2>", start))]
    assert "<details" not in section
    assert section.count("<li>") == len(claims) > 0
    assert set(claims["claim"]) <= set(page.parts)
