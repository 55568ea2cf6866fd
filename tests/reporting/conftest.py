"""Two reports that are drawn once, each with failed and users' selectors."""

import pytest
from twins.page import MARKUP
from twins.tidy import fail, fail_planted, make_planted, make_run, store

from featforge.papers.report import run_report
from featforge.reporting.blocks import Note
from featforge.reporting.report import write_benchmark
from featforge.reporting.style import Style
from featforge.selection.catalogue import BUILT_IN


@pytest.fixture(scope="session")
def style():
    return Style(dpi=150)


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory, style):
    """A workflow run with real labels and planted problems, and a skipped selector."""
    folder = tmp_path_factory.mktemp("run")
    selectors = ("ranking", MARKUP, "better", "jmi", "broken", "l1svc", "true_sources")
    datasets, variants = ("wdbc", "my #1 50%"), ("original", "gpmvrfc")
    run, frames = make_run(datasets, variants, selectors, population_size=64, skipped=["sbs"])
    run |= {"run": MARKUP, "planted": {"skipped": {"tiny": "it has 3 columns"}}}
    for dataset in datasets:
        run["datasets"][dataset]["entries"] = {"jmi": {"class": "mine.py:Mine"}}
    scores, columns = frames["scores"], frames["columns"]
    scores.loc[scores["selector"] == MARKUP, "accuracy"] -= 0.6
    scores.loc[scores["selector"] == "true_sources", "accuracy"] = 1.0
    scores.loc[scores.eval("selector == 'l1svc' and variant == 'gpmvrfc'"), "converged"] = 0.1
    scores["accuracy_constant"] = 0.391
    fail(frames, "selector == 'broken'", "crashed", f"died of {MARKUP}")
    columns["missing"] = 0.84 * columns.eval("column == 'x0_rf1' and dataset == 'wdbc'")
    columns.loc[columns["column"] == "x0_rf2", "formula"] = "sin(x0) + " * 150 + "the_end"
    run["datasets"]["wdbc"]["notes"] = ["The column id was hidden."]
    for name in ("columns", "examples"):
        frames[name] = frames[name].replace({"x0_rf0": f"{MARKUP}_rf0"})
    frames["planted"] = make_planted({"ranking": 0.5, "better": 0.8, "parents": 2})
    results = store(folder, run, frames)
    report = run_report(results)
    report.draw(folder, style)
    report.write_tables(folder)
    report.write_page(folder, style, drawn=True)
    return folder


@pytest.fixture(scope="session")
def benchmark_folder(tmp_path_factory):
    """A benchmark of every built-in and two more, on 15 tables."""
    folder = tmp_path_factory.mktemp("benchmark")
    names = [name for name, selector in BUILT_IN.items() if not selector.baseline]
    skills = {name: 0.4 + 0.015 * place for place, name in enumerate(names)}
    skills |= {MARKUP: 0.95, "flaky": 0.6, "parents": 2, "random": 0.2}
    rows = make_planted(skills, 45, [f"Table {letter}" for letter in "ABCDEFGHIJKLMNO"])
    fail_planted(rows, "selector == 'flaky' and table == 'Table B'", "timeout", "passed 60 s")
    rows.to_csv(folder / "scores.csv", index=False)
    record = {
        "command": f"featforge benchmark {MARKUP}",
        "date": "2026-01-02",
        "versions": {"featforge": "9.9"},
        "limits": {"flaky": 60},
        "stored": names,
    }
    title, notes = (
        f"featforge report: {MARKUP}",
        [Note("Not citable.", "caveat"), Note("Only for the page.")],
    )
    write_benchmark(rows, folder, title=title, notes=notes, record=record)
    return folder
