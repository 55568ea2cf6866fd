"""A result as a paper's table and figure, its citation, and its summary in a notebook."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats
from twins.page import MARKUP
from twins.tex import needs_tex, typeset
from twins.tidy import make_challenges, make_planted, make_run

import featforge
from featforge import BenchmarkResult, InputError
from featforge.evaluation.upgrades import upgraded
from featforge.reporting.blocks import Note
from featforge.reporting.citation import cite
from featforge.reporting.standings import Standings
from featforge.rivals import RIVALS
from featforge.selection.catalogue import BUILT_IN

SKILLS = {"ranking": 0.3, "my_own": 0.55, "parents": 2, "jmi": 0.8, "abess": 0.55}
ROWS = make_planted(SKILLS, roles={"abess": "rival"})
QUICK = [
    Note("Not citable: these are 24 of 240 problems.", "caveat", "Not citable"),
    Note("Another."),
]


def body(text):
    """Return a LaTeX table's cells, by the first of each row."""
    lines = text[text.index("midrule") : text.index("bottomrule")].splitlines()[1:-1]
    rows = [line.removesuffix(r" \\").split(" & ") for line in lines]
    return {row[0]: row[1:] for row in rows}


def result(rows=ROWS, notes=()):
    found = BenchmarkResult(upgraded(rows))
    found._notes = list(notes)
    return found


def axes():
    return Figure().subplots()


def test_the_table_has_what_was_picked_with_the_best_in_bold_and_the_verdicts():
    only = ["parents", "ranking", "my_own", "jmi"]
    text = result(notes=QUICK).to_latex(only, ["seconds", "score"], label="tab:mine")
    rows, means = body(text), ROWS.query("not twin").groupby("selector")["score"].mean()
    assert list(rows) == ["JMI", r"my\_own", "Information gain", "The parents (baseline)"]
    assert rows["JMI"][1].startswith(rf"\textbf{{{means['jmi']:.2f}}} ")
    assert ["textbf" in row[0] for row in rows.values()] == [False, False, True, False]
    assert [row[2].strip() for row in rows.values()] == ["+", "", "$-$", ""]
    assert r"\label{tab:mine}" in text
    assert QUICK[0].text in text
    assert QUICK[1].text not in text


def test_with_rmse_the_lowest_is_bold_and_a_dataset_is_a_column():
    scores = make_run(("a", "b"), ("original",), ("sfs", "jmi"))[1]["scores"]
    scores = scores.assign(role="built-in", metric="rmse", task="regression", accuracy_constant=9)
    scores["accuracy"] = 1.0 + scores.eval("(selector == 'sfs') == (dataset == 'a')")
    rows = body(result(scores).to_latex(columns=["a", "b"]))
    assert rows["JMI"][:2] == [r"\textbf{1.000}", "2.000"]


@needs_tex
def test_every_built_in_fits_one_float_of_an_article_with_booktabs_alone(tmp_path):
    names = [*BUILT_IN, *RIVALS, "panel", "50% & $x_1$"]
    rows = make_planted(dict.fromkeys(names, 0.5), n=6, roles={"panel": "built-in"})
    (tmp_path / "all.tex").write_text(latex := result(rows, QUICK).to_latex())
    text, overflows = typeset([tmp_path / "all.tex"], tmp_path, "booktabs")
    assert (latex.count(r"\begin{table}"), overflows) == (1, [])
    assert "Seconds" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"only": ["JMI"]}, "'JMI' is no selector here; choose from jmi"),
        ({"only": []}, "at least one selector"),
        ({"columns": "speed"}, "'speed' is no column"),
        ({"against": "parents"}, "no ranked selector"),
        ({"label": "a}b"}, "a label has only"),
    ],
)
def test_a_wrong_name_is_refused_with_the_right_ones(options, cause):
    with pytest.raises(InputError, match=cause):
        result().to_latex(**options)


def test_the_plot_has_intervals_and_no_caption_on_the_axes_given():
    ax = axes()
    assert result().plot(ax, ["abess", "jmi"]) is ax
    jmi = ROWS.query("selector == 'jmi' and not twin")["score"]
    assert list(ax.lines[0].get_xdata()) == pytest.approx(
        stats.ttest_1samp(jmi, 0).confidence_interval()
    )
    assert [label.get_text() for label in ax.get_yticklabels()] == ["JMI", "abess"]
    assert max(len(text.get_text()) for text in ax.figure.findobj(Text)) < 50
    assert result(notes=QUICK).plot(axes()).get_title("right") == "Not citable"


def test_the_plot_follows_a_sweep_of_a_dial_or_of_a_setting():
    rows = pd.concat(
        make_planted({"jmi": n / 2000, "_mine": 0.1}, 6, noise=0, twins=False)
        .assign(rows=n, sweep="rows", base=lambda own: own["problem"])
        .assign(problem=lambda own, n=n: own["problem"] + str(n))
        for n in (1600, 100, 400)
    )
    ax = result(rows).plot(axes())
    (line,) = (line for line in ax.lines if line.get_label() == "jmi")
    assert line.get_xydata().ravel() == pytest.approx([100, 0.05, 400, 0.2, 1600, 0.8])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_mine", "JMI"]

    rows = make_planted({"m (lam=10)": 0.2, "m (lam=2)": 0.6}, noise=0)
    values = rows["selector"].str.extract(r"(\d+)")[0]
    ax = result(rows.assign(param_of="m", param="lam", param_value=values)).plot(axes())
    assert ax.lines[0].get_xydata().ravel() == pytest.approx([2, 0.6, 10, 0.2])
    with pytest.raises(InputError, match="choose from selector, few_rows, interactions"):
        result(make_challenges(SKILLS)).plot(axes(), along="rows")


def test_the_citation_names_the_suite_track_and_versions():
    rows = make_challenges(SKILLS).assign(
        version=lambda r: r["selector"].map({"jmi": "2"}).fillna("1")
    )
    text = cite(Standings(rows), QUICK[0].text, {"versions": {"featforge": "0.1.7"}})
    sentence = text.partition("\n")[0]
    for part in (
        QUICK[0].text,
        "featforge 0.1.7",
        "classification track of its suite toy (36 problems)",
    ):
        assert part in sentence
    assert "version 2 of JMI" in sentence
    assert "version 1 of Information gain" in sentence
    cited = {key for keys in re.findall(r"cite\{(.*?)\}", sentence) for key in keys.split(",")}
    assert cited == set(re.findall(r"@\w+\{(\w+),", text))


def test_the_citation_agrees_with_the_citation_file():
    stated = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_bytes())
    text = result().cite()
    assert stated["version"] == featforge.__version__
    assert f"version {stated['version']}" in text
    for paper in stated["references"][:2]:
        assert all(str(paper.get(key, "")) in text for key in ("title", "collection-title", "doi"))


def test_a_notebook_gets_the_findings_and_names_stay_text():
    rows = upgraded(make_planted({MARKUP: 0.9, "jmi": 0.2}))
    html = featforge.BenchmarkResult(rows, [f"Not citable: {MARKUP}"])._repr_html_()
    assert "better than JMI" in html
    assert "Not citable" in html
    assert "<i" not in html
    assert html.count("<tr") == 3
