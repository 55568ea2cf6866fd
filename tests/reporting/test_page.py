import html
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pandas as pd
import pytest
from twins.tidy import fail, make_run, store

from featforge.reporting.page import write_report
from featforge.reporting.results import Results
from featforge.reporting.tables import write_tables

MARKUP = '<i id="x">a & "b"</i> {{ 1 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append(data.strip())


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    selectors = ("sfs", MARKUP, "better", "broken")
    run, frames = make_run(("mine",), ("original", "gpmvrfc"), selectors, population_size=64)
    run["datasets"]["mine"]["title"] = run["run"] = MARKUP
    scores = frames["scores"]
    scores.loc[scores["selector"] == MARKUP, "accuracy"] -= 0.6
    fail(frames, "selector == 'broken'", "crashed", f"died of {MARKUP}")
    for name in ("columns", "examples"):
        frames[name] = frames[name].replace({"x0_rf0": f"{MARKUP}_rf0"})
    write_report(store(folder, run, frames), folder)
    return folder / "report.html"


def test_the_page_has_verdicts_failures_formulas_settings_and_versions(report):
    text = Page(report).text
    for expected in (
        *("worse (6)", "reference", "crashed", f"died of {MARKUP}", "sin(x0 + x1)"),
        *("population_size", "0.1.0", "Below the paper's budget: population 64 of 1,024."),
    ):
        assert any(expected in part for part in text), expected


def test_the_page_needs_no_other_file(report):
    tags = Page(report).tags
    links = [a[key] for _, a in tags for key in ("src", "href") if key in a]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert {link[1:] for link in links if link[0] == "#"} <= {a.get("id") for _, a in tags}
    # The figure, its supplement, the mappings and one group's plot.
    assert [tag for tag, _ in tags].count("img") == 4


def test_users_names_stay_text(report):
    page = Page(report)
    assert not {"i", "script"} & {tag for tag, _ in page.tags}
    assert {MARKUP, f"{MARKUP}_rf0"} <= set(page.text)
    assert not any("good" in a.get("class", "") for _, a in page.tags), "'better' is only a name"


def test_a_run_with_nothing_but_failures_still_gets_a_page(tmp_path):
    run, frames = make_run(selectors=("mine",), seeds=1)
    fail(frames, "seed == 0", "timeout", "passed 60 s")
    write_report(Results(run, scores=frames["scores"]), tmp_path)
    assert "passed 60 s" in Page(tmp_path / "report.html").text


def test_a_run_with_no_datasets_lists_both_papers_claims_as_undecided(tmp_path):
    results = Results({"versions": {}, "datasets": {}}, tmp_path)
    write_tables(results, tmp_path)
    write_report(results, tmp_path)
    claims = pd.read_csv(tmp_path / "tables/claims.csv")
    assert (set(claims["paper"]), set(claims["outcome"])) == ({1, 2}, {"undecided"})
    assert set(claims["claim"]) <= set(Page(tmp_path / "report.html").text)


# The report allows no script, so a page that frames it takes the measurements.
PROBE = """<iframe src="report.html" style="width: %dpx; height: 800px"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
  const visible = () => all("table").filter(table => table.checkVisibility()).length;
  const atFirst = visible();
  all("details:not([open]) > summary").forEach(summary => summary.click());
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    tables: [atFirst, visible(), all("table").length],
    images: all("img").map(image => image.naturalWidth),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    worse: all(".bad").map(badge => frames[0].getComputedStyle(badge).backgroundColor)[0],
  });
};
</script>"""


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 400])
def test_the_page_in_chromium(report, tmp_path, width):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not on the PATH"
    shutil.copy(report, tmp_path)
    (tmp_path / "probe.html").write_text(PROBE % width)
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    command = [chromium, *flags, "--dump-dom", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=180).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    assert seen["title"] == f"featforge report: {MARKUP}"
    at_first, unfolded, in_all = seen["tables"]
    assert 0 < at_first < unfolded == in_all
    assert len(seen["images"]) == 4
    assert min(seen["images"]) > 1000
    assert seen["overflow"] == 0
    assert seen["worse"] == "rgb(252, 225, 224)"
