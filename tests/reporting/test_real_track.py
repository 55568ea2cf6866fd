"""A suite's real track: each table counts once, and each learner is shown apart."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from twins.page import Page
from twins.tidy import make_challenges, make_run

from featforge import BenchmarkResult, benchmark, problems
from featforge.evaluation.verdicts.statistics import stability
from featforge.reporting.planted import tables_of
from featforge.reporting.report import Report
from featforge.reporting.results import Results
from featforge.reporting.standings import Standings

TABLES = {"wine": 0.0, "sonar": 0.1, "crx": 0.3}
KAPPAS = {"anova": (0.6, 0.2), "jmi": (0.4, 0.5)}
ROWS = pd.DataFrame(
    {"selector": name, "role": "built-in", "suite": "v2", "track": "real", "draw": 0}
    | {"problem": f"{table}-{k}", "table": table, "task": "classification", "twin": False, "k": k}
    | {"sweep": "k", "base": table, "status": "ok", "message": "", "own_size": False}
    | {"svm": svm + ease, "extra_trees": trees + ease, "score": (svm + trees) / 2 + ease}
    | {"n_selected": k, "seconds": 0.1, "version": "1"}
    for name, (svm, trees) in KAPPAS.items()
    for table, ease in TABLES.items()
    for k in (2, 4)
)


def test_each_learner_has_its_own_order_and_an_interval_over_tables():
    frame = tables_of(Standings(ROWS))["learners"].frame.set_index(["learner", "selector"])
    assert (frame.at[("SVM", "anova"), "rank"], frame.at[("Extra trees", "anova"), "rank"]) == (
        1,
        2,
    )
    interval = stats.ttest_1samp([0.4, 0.5, 0.7], 0).confidence_interval()
    assert list(frame.loc[("SVM", "jmi"), ["low", "high"]]) == pytest.approx(interval)


def test_a_workflow_ranks_it_apart_and_says_nothing_of_planting():
    planted = make_challenges({"anova": 0.9, "jmi": 0.2})
    results = Results(make_run(datasets=())[0], planted=pd.concat([planted, ROWS]))
    first, second = (part.chapter() for part in Report(results, "").parts[:2])
    assert first.answer.findings[0].startswith("ANOVA F has the best")
    (section,) = second.sections
    text = repr(section)
    for said in ("count each table once", "JMI has the best mean score, 0.583", "Each learner"):
        assert said in text
    assert not re.findall("planted problem|parents|More problems would", text)


def test_a_paper_gets_both_learners_and_credits_the_tables():
    result = BenchmarkResult(ROWS)
    assert "means over 3 tables" in result.to_latex()
    assert "& SVM &" in result.to_latex()
    assert r"JMI & \textbf{0.750}" in result.to_latex(columns="crx")
    assert r"Sonar~\cite{sonar}" in result.cite()
    assert "author = {{Gorman and Sejnowski}}" in result.cite()


@pytest.fixture(scope="module")
def stored():
    rows = benchmark({}, problems.suite("v2", "real"), verbose=False).scores
    return BenchmarkResult(rows[rows["selector"].isin(["anova", "jmi", "sfs", "all_columns"])])


def test_no_p_is_under_the_least_that_14_tables_can_give(stored):
    rows = stored.scores.copy()
    rows.loc[rows["selector"] == "jmi", "score"] += 1
    assert list(BenchmarkResult(rows).compare("jmi")["p"]) == pytest.approx([2 * 2 / 2**14] * 2)


def test_curves_and_the_tests_across_tables(stored):
    means = stored.scores.pivot_table("score", "table", "selector").drop(columns="all_columns")
    assert stored.across.p == pytest.approx(stats.friedmanchisquare(*means.T.to_numpy()).pvalue)
    point = stored.curves.set_index(["dataset", "selector", "k"]).loc["wine", "anova", 4]
    own = stored.scores.query("table == 'wine' and selector == 'anova' and k == 4")
    assert point["score"] == pytest.approx(own["score"].mean())
    # Each split has the columns in another order, so their positions would seem random.
    named = {problem.name: problem for problem in problems.suite("v2", "real")}
    flags = [
        np.isin(range(13), named[row.problem].origins[list(map(int, row.columns.split()))])
        for row in own.itertuples()
    ]
    assert point["stability"] == pytest.approx(stability(flags))
    assert point["stability"] > 0.7


def test_every_export_says_that_the_score_is_scaled_down(stored, tmp_path):
    stored.save(tmp_path)
    empty = ("failures", "redundancy", "own_verdicts")
    texts = [path.read_text() for path in tmp_path.glob("tables/*") if path.stem not in empty]
    texts += [repr(stored), stored.to_latex(), stored._repr_html_(), stored.cite()]
    texts += [stored.plot(Figure().subplots()).get_title("right"), Page(tmp_path).text]
    if shutil.which("pdftotext"):
        figures = tmp_path.glob("figures/*.pdf")
        texts += [subprocess.check_output(["pdftotext", path, "-"], text=True) for path in figures]
    assert len(texts) > 20
    assert [text[:80] for text in texts if "caled down" not in text] == []
