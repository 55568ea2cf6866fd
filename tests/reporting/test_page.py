import base64
import html
import io
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from PIL import Image, ImageColor
from twins.page import MARKUP, Page
from twins.tex import needs_tex, typeset
from twins.tidy import fail, make_planted, make_run, make_track, store

from featforge import BenchmarkResult
from featforge.evaluation.upgrades import upgraded
from featforge.papers.report import run_report
from featforge.reporting import outputs
from featforge.reporting import page as pages
from featforge.reporting.audit import columns_figure
from featforge.reporting.blocks import Answer, Note, Picture, Section
from featforge.reporting.labels import ROLE_COLOURS, column_names, told_apart
from featforge.reporting.notes import merged
from featforge.reporting.planted import planted_parts, problem_sets
from featforge.reporting.report import Report
from featforge.reporting.results import Results
from featforge.reporting.standings import Standings
from featforge.reporting.style import Style, looks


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
        f"{MARKUP} is worse than Information gain on Wdbc (Original, GPMVRFC) and my #1 50%",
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
        "Wdbc: The column id was hidden.",
    ],
)
def test_the_page_says(page, expected):
    assert expected in page.text


def test_planted_problems_open_the_page_and_surplus_is_far_down(page):
    order = [
        *("better has the best mean score", "The cost of redundancy", "Who beats whom"),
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


def test_each_table_downloads_as_it_is_shown_under_a_name_of_its_own(folder):
    names = []
    for figure in re.findall(r"(?s)<figure class=\"(?:table|chart).*?</figure>", Page(folder).html):
        files = re.findall(r'download="(.*?)" href="[^"]*base64,([^"]*)', figure)
        csv, tex = (base64.b64decode(text).decode() for _, text in files)
        shown = re.findall(r'(?:<th scope="row"|class="name")>(.*?)(?: <span|</)', figure)
        rows = pd.read_csv(io.StringIO(csv), dtype=str, keep_default_na=False)
        assert list(rows.iloc[:, 0]) == list(map(html.unescape, shown))
        assert r"\begin{table}" in tex
        names += [name for name, _ in files]
    assert len(names) == len(set(names)) > 10


def test_the_page_does_not_advise_a_block_that_the_config_has(page):
    assert "decide far more" not in page.text


def test_a_benchmarks_page_has_the_record_of_its_run(benchmark_folder):
    page = Page(benchmark_folder)
    record = page.text[page.text.rindex("This run") :]
    for part in (
        f"featforge benchmark {MARKUP}",
        "2026-01-02",
        "featforge 9.9",
        "60 s a problem for flaky",
    ):
        assert part in record
    assert "flaky timed out in 3 of 45 problems" in record and "Nothing failed" not in page.text
    here, stored = record.split("Stored with featforge")
    assert ("flaky" in here, "JMI" in here, "JMI" in stored, "flaky" in stored) == (1, 0, 1, 0)
    assert "scores.csv" in page.links()


def test_not_citable_goes_with_every_table_and_figure(benchmark_folder):
    for path in benchmark_folder.glob("tables/*"):
        assert "Not citable." in path.read_text(), path.name
        assert "Only for the page" not in path.read_text()
    if shutil.which("pdftotext"):
        for path in benchmark_folder.glob("figures/*.pdf"):
            assert b"Not citable." in subprocess.check_output(["pdftotext", path, "-"]), path.name


def test_a_rare_colour_on_the_page_is_the_one_that_was_drawn(tmp_path):
    def draw(style):
        figure, colours = Figure((4, 4)), np.random.default_rng(0).random((40, 40, 3))
        axes = figure.subplots()
        axes.imshow(colours)
        axes.plot(5, 5, "s", ms=2, color=looks(["linear"])["linear"].colour)
        return figure

    sections = [Section("A figure", [Picture("", draw, "figure")])]
    pages.write_page(pages.Page("", Answer("", []), sections), tmp_path, Style())
    (address,) = (link for link in Page(tmp_path).links() if link.startswith("data:"))
    image = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    found = {colour for _, colour in image.convert("RGB").getcolors(2**24)}
    assert ImageColor.getrgb("#009E73") in found


def test_tracks_and_versions_are_never_ranked_together(tmp_path):
    def rows(skills, n, track, first=0):
        found = make_planted(skills, n, twins=False, noise=0)
        names = [f"{track}-{int(name[1:]) + first}" for name in found["problem"]]
        return found.assign(problem=names, suite="v1", track=track, draw=0, version="")

    planted = pd.concat(
        [
            rows({"jmi": 0.9, "mine": 0.8}, 9, "classification"),
            rows({"jmi": 0.1, "mine": 0.3}, 6, "wide"),
            rows({"jmi": 0.2, "mine (earlier version 1)": 0.4}, 3, "classification", first=9),
        ]
    )
    report = run_report(Results({"datasets": {}, "notes": ["Two versions."]}, planted=planted))
    report.write_tables(tmp_path)
    boards = [
        pd.read_csv(tmp_path / f"tables/planted/{part}leaderboard.csv", index_col=0)["score"]
        for part in ("", "set-2/", "set-3/")
    ]
    assert [board.round(6).to_dict() for board in boards] == [
        {"jmi": 0.9, "mine": 0.8},
        {"mine": 0.3, "jmi": 0.1},
        {"mine (earlier version 1)": 0.4, "jmi": 0.2},
    ]
    first, second, _ = (part.chapter() for part in report.parts[:3])
    assert "opens with suite v1, classification track" in first.notes[-1].text
    assert first.notes[0].text.startswith("Not citable")
    assert second.sections[0].title == "Suite v1, wide track"
    assert [note.text for note in report.notes] == ["Two versions."]


def test_of_two_tracks_as_large_the_one_with_a_k_opens_the_page():
    rows = [make_track({"jmi": 0.5}, track)[:6] for track in ("own_size", "varied")]
    assert problem_sets(pd.concat(rows, ignore_index=True))[0][0] == "suite v2, varied track"


def test_planted_rows_without_a_track_take_it_from_their_names():
    rows = make_planted({"jmi": 0.5}, 4, twins=False)
    rows["problem"] = ["v1-classification-000", "v1-classification-001", "v1-wide-000", "wine-000"]
    sets = problem_sets(Results({"datasets": {}}, planted=rows)["planted"])
    assert [len(own) for _, own in sets] == [2, 1, 1]


def test_exactly_the_promised_files_are_written(run_folder, style):
    formats, kinds = style.formats, {"real": True, "planted": True}
    promised = outputs.table_files(**kinds) + outputs.overview_files(formats, **kinds)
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
    assert '<th scope="row"><span class="badge' not in page.html, "'better' is only a name"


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
    assert "Only 1 seed, and a verdict needs 5." in page.text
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


def test_only_warnings_stand_above_the_answer_and_many_details_fold(tmp_path, style):
    notes = [*(Note(f"Detail {n}.") for n in range(12)), Note("Beware.", "warning")]
    pages.write_page(pages.Page("", Answer("About.", ["Found."]), notes=notes), tmp_path, style)
    above, below = Page(tmp_path).html.partition("<body>")[2].split("Found.")
    assert "Beware." in above and "Detail" not in above
    assert below.partition('<details class="note">')[2].count("Detail") == 12


def test_a_setting_in_a_note_is_code_and_a_users_name_keeps_its_backticks(tmp_path, style):
    text = f"It isn't 'a `b` c' or “`d`”: set `hide` or `k: <2>`. {MARKUP}"
    notes = [Note(text, kind) for kind in ("warning", "disclosure", "detail")]
    pages.write_page(pages.Page("", Answer("", [text] * 3), notes=notes), tmp_path, style)
    page = Page(tmp_path)
    assert re.findall("<code>(.*?)</code>", page.html) == ["hide", "k: &lt;2&gt;"] * 6
    assert page.text.count(f"It isn't 'a `b` c' or “`d`”: set hide or k: <2> . {MARKUP}") == 6


def test_like_notes_are_one_note():
    split = "The split is plain."
    notes = [
        Note(f"{split} Here 3 rows repeat, of 1,500.", table="Iris 2"),
        Note("`drop` drops.", table="Iris 2"),
        Note(split, table="Wine"),
        Note("Hidden: 'id'.", table="Wine"),
        Note(f"{split} Here 234 rows repeat, of 1,500.", table="WDBC"),
        Note("Hidden: 'x 1' and 'b'.", table="WDBC"),
        Note("Only 2 seeds.", "warning"),
    ]
    assert [note.text for note in merged(notes, ["Iris 2", "Wine", "WDBC"])] == [
        f"{split} Iris 2 and WDBC: Here 3 and 234 rows repeat, of 1,500.",
        "Iris 2: `drop` drops.",
        "Wine: Hidden: 'id'. WDBC: Hidden: 'x 1' and 'b'.",
        "Only 2 seeds.",
    ]


@pytest.mark.parametrize("names", [("St. Louis", "St. Paul"), ("week 1 am", "week 2 am")])
def test_merging_notes_cuts_no_name_and_loses_no_number(names):
    notes = [Note(f"Hidden: {name!r}.", table=t) for t, name in zip("AB", names, strict=True)]
    notes += [Note(f"Left out {n} columns.", table="A") for n in (3, 5)]
    hidden, counted = (note.text for note in merged(notes, ["A", "B"]))
    assert hidden == f"A: Hidden: {names[0]!r}. B: Hidden: {names[1]!r}."
    assert "3 and 5 columns" in counted


def test_a_page_says_what_was_run_and_that_nothing_failed(tmp_path, style):
    run, frames = make_run(variants=("original",), selectors=("jmi",), seeds=1)
    run |= {"command": "snakemake wine", "date": "2026-03-04"}
    Report(Results(run, scores=frames["scores"]), "").write_page(tmp_path, style)
    record = Page(tmp_path).text.rpartition("This run")[2]
    for part in ("snakemake wine", "2026-03-04", "Wine", "Nothing failed.", "featforge 0.1.0"):
        assert part in record


def test_names_that_start_alike_are_told_apart_in_figures():
    stem = "concentration of the marker in the second sample, " * 3
    names = [f"{stem}{end}" for end in ("before", "after", "after a week")]
    for length in (12, 32, 48):
        short = told_apart(names, length)
        assert len(set(short)) == 3 and max(map(len, short)) <= length
    standings = Standings(make_planted(dict(zip(names, (0.2, 0.5, 0.8), strict=True))))
    assert len(set(map(standings.selectors.marked, names))) == 3

    run, frames = make_run(("iris",), ("gpmvrfc",), ("jmi",), seeds=1)
    sources = {"x0": "uniformity_of_cell_size", "x1": "uniformity_of_cell_shape"}
    frames["examples"] = frames["examples"].replace(sources)
    (axes,) = columns_figure(Results(run, **frames).datasets["iris"], Style()).axes
    drawn = [label.get_text().replace("\n", "") for label in axes.get_yticklabels()]
    assert drawn == list(sources.values())
    assert column_names(["a, b", "c"]) == "“a, b”, c"


def test_every_exported_figure_with_colours_has_their_key():
    rows = make_planted({"jmi": 0.5, "abess": 0.6, "mine": 0.7}, roles={"abess": "rival"})
    (part,) = planted_parts(Results.of_rows(rows))
    figures = [draw(Style()) for draw in part.figures.values()]
    figures.append(BenchmarkResult(upgraded(rows)).plot(Figure().subplots()).figure)
    for figure in figures:
        (legend,) = figure.findobj(Legend)
        key = {line.get_label(): line.get_color() for line in legend.legend_handles}
        assert key["Rival: from another package"] == ROLE_COLOURS["rival"]
        assert key["Built into featforge"] == ROLE_COLOURS["built-in"]
