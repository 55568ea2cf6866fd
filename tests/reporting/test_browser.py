"""The page in Chromium, on runs with failed, skipped and users' selectors."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from twins.page import MARKUP

pytestmark = pytest.mark.browser

# The report allows only its own script, so a page that frames it takes the measurements.
PROBE = """<iframe src="%s#%s" style="width: 390px; height: 844px; border: 0"></iframe><pre></pre>
<script>
onload = async () => {
  const frame = document.querySelector("iframe"), page = frames[0].document;
  const all = query => [...page.querySelectorAll(query)], box = e => e.getBoundingClientRect();
  const overflow = () => page.documentElement.scrollWidth - page.documentElement.clientWidth;
  const settled = () => new Promise(done => setTimeout(done, 300));
  const sign = e => frames[0].getComputedStyle(e.parentNode, "::before").content;
  const cut = e => e.scrollWidth > e.offsetWidth + 1;
  const wrong = e => e.scrollHeight > e.offsetHeight || cut(e) != sign(e).includes("Scroll");
  const hidden = () => all(".scroll").filter(wrong);
  // Where each tall table's headings are when its last row is in the middle of the screen.
  const tall = table => table.tHead.checkVisibility() && box(table).height > 600;
  const headings = () => all("table").filter(tall).map(table => {
    table.tBodies[0].lastElementChild.scrollIntoView({ block: "center" });
    frames[0].dispatchEvent(new Event("scroll"));
    return [table.closest(".cut") != null, Math.round(box(table.tHead).top)];
  });
  const seen = { title: page.title, text: page.body.innerText.replace(/\\s+/g, " ") };
  const first = page.querySelector(".finding");
  const warnings = all(".warning p").map(note => note.textContent);
  seen.above = [warnings, box(first).bottom + frames[0].scrollY];
  const target = page.getElementById(frames[0].location.hash.slice(1));
  seen.linked = target.querySelector("table").checkVisibility();

  all("details:not(.whole)").forEach(fold => (fold.open = true));
  seen.whole = all(".whole").map(fold => {
    const before = fold.innerText;
    fold.querySelector("summary").click();
    return [before, fold.innerText];
  });
  await settled();
  seen.images = all("img").map(image => [image.naturalWidth, box(image).right]);
  seen.colours = all("img").map(image => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const { data } = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
    return [...new Set(new Uint32Array(data.buffer))];
  });
  seen.outOfSight = all(".plain td").filter(cell => box(cell).right > 390).length;
  seen.unsigned = [hidden().length];
  seen.headings = headings();
  page.querySelector("img").click();
  seen.enlarged = box(page.querySelector("img")).width;
  seen.overflow = [overflow()];
  const scroller = page.querySelector("table.upright").parentNode;
  const name = scroller.querySelector("tbody th"), before = box(name).left;
  scroller.scrollLeft = 80;
  seen.scrolled = [scroller.scrollLeft, box(name).left - before];

  const table = page.querySelector("#the-cost-of-redundancy table");
  const column = i => [...table.tBodies[0].rows].map(row => row.cells[i].textContent);
  seen.sorted = [3, 3, 0].map(i => {
    table.tHead.rows[0].cells[i].querySelector("button").click();
    return column(i);
  });

  Object.assign(frame.style, { width: "1366px", height: "768px" });
  frames[0].scrollTo(0, 0);
  await settled();
  seen.overflow.push(overflow());
  seen.unsigned.push(hidden().length);
  const mine = page.querySelector("#answer .row.user"), track = box(mine.querySelector(".track"));
  const dot = box(mine.querySelector(".dot"));
  seen.mine = [mine.textContent, (dot.left + dot.width / 2 - track.left) / track.width, dot.bottom];
  seen.finding = box(page.querySelector(".finding")).bottom;
  seen.headings.push(...headings());
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""

# What is in sight before anything is unfolded.
SAID = {
    "run_folder": [
        *(
            "Selectors by datasets",
            "broken crashed in",
            "is worse than Information gain on",
        ),
    ],
    "benchmark_folder": [
        *("featforge benchmark <i", "2026-01-02", "featforge 9.9", "60 s a problem for flaky"),
        *("Stored with featforge, and not run here", "scores.csv", "flaky timed out in"),
    ],
}
WARNINGS = {
    "run_folder": ["Wdbc and my #1 50%", "Failed"],
    "benchmark_folder": ["Not citable.", "Failed"],
}


def chromium(tmp_path, *arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on the PATH"
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    command = [program, *flags, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=180).stdout


@pytest.mark.parametrize(
    ("fixture", "anchor"),
    [("run_folder", "surplus-and-recovery-wdbc"), ("benchmark_folder", "failed-problems")],
)
def test_on_a_phone_and_a_desktop(request, tmp_path, fixture, anchor):
    report = request.getfixturevalue(fixture) / "report.html"
    (tmp_path / "probe.html").write_text(PROBE % (report.as_uri(), anchor))
    dom = chromium(
        tmp_path, "--virtual-time-budget=8000", "--dump-dom", (tmp_path / "probe.html").as_uri()
    )
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    assert seen["title"] == f"featforge report: {MARKUP}"
    assert seen["linked"], "a link unfolds its section"
    assert seen["overflow"] == [0, 0]
    warnings, first_finding = seen["above"]
    assert [text.split(":")[0] for text in warnings] == WARNINGS[fixture]
    assert first_finding < 844 / 2, "a phone's first screen has the answer"
    assert {top for _, top in seen["headings"]} <= {0}, "headings stay in sight"
    if fixture == "benchmark_folder":
        assert {cut for cut, _ in seen["headings"]} == {False, True}
    assert len(seen["images"]) >= 2
    assert all(pixels > 1000 and right <= 390 for pixels, right in seen["images"])
    # A palette has at most 256 colours. A pixel's bytes are read as alpha, blue, green and red.
    assert max(map(len, seen["colours"])) > 256
    assert any(0xFFB6630B in colours for colours in seen["colours"]), "the blue that was drawn"
    assert [text for text in SAID[fixture] if text not in seen["text"]] == []
    assert "decide far more" not in seen["text"], "no advice to run what was run"
    assert seen["enlarged"] > 700, "a tap enlarges a figure"
    assert seen["outOfSight"] == 0
    assert seen["unsigned"] == [0, 0], "no row is hidden, and no column without a sign"
    assert bool(seen["whole"]) == (fixture == "run_folder")
    for short, whole in seen["whole"]:
        assert (short[-8:], whole[-7:]) == ("Show all", "the_end")
    assert seen["scrolled"] == [80, 0], "the names stay in view"

    falling, rising, names = seen["sorted"]
    costs = [float(text.split()[0].replace("\N{MINUS SIGN}", "-")) for text in falling]
    assert costs == sorted(costs, reverse=True) != sorted(costs)
    assert [text.split()[0] for text in rising] == [text.split()[0] for text in falling][::-1]
    names = [name.lower() for name in names if name[0].isalpha()]
    assert names == sorted(names)

    text, place, bottom = seen["mine"]
    assert "yours" in text
    assert place == pytest.approx(float(text.split()[-1]), abs=0.01)
    assert max(bottom, seen["finding"]) < 768, "the answer is on the first screen"


@pytest.mark.parametrize(
    ("fixture", "expected"),
    [
        ("run_folder", ["Surplus verdict", "population_size", "Seconds", "Stability"]),
        ("benchmark_folder", ["Table O", "Cost with Stealth", "Seconds", "passed 60 s"]),
    ],
)
def test_print_has_the_folded_sections_and_the_last_columns(request, tmp_path, fixture, expected):
    report = request.getfixturevalue(fixture) / "report.html"
    chromium(tmp_path, f"--print-to-pdf={tmp_path / 'page.pdf'}", report.as_uri())
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "page.pdf", "-"], text=True)
    assert [part for part in expected if part not in " ".join(text.split())] == []
