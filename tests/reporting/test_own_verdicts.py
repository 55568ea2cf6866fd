"""What a user is told of their own selector: verdicts, strengths, seconds and size."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.stats.multitest import multipletests
from twins.page import Page
from twins.tidy import make_challenges, make_planted, make_track

from featforge import BenchmarkResult, InputError
from featforge.benchmarking.result import verdict_text
from featforge.evaluation.upgrades import upgraded
from featforge.evaluation.verdicts.comparisons import pairs
from featforge.reporting.answers import answer
from featforge.reporting.planted import planted_parts, tables_of, time_figure
from featforge.reporting.results import Results
from featforge.reporting.style import Style

RIVALS = ["jmi", "mrmr", "cmim", "anova", "lasso", "forest"]


def exact_p(differences):
    options = {"permutation_type": "samples", "n_resamples": np.inf}
    return stats.permutation_test((differences,), np.mean, **options).pvalue


def leading():
    """`mine` beats each of six on all 9 problems: p is 2/512, too much for 21 pairs to allow."""
    skills = dict.fromkeys(RIVALS, 0.5) | {"mine": 0.8, "parents": 2}
    return BenchmarkResult(upgraded(make_planted(skills, 9, twins=False, noise=0.02)))


def test_a_users_verdicts_allow_for_its_own_comparisons_and_the_table_for_all_pairs():
    result = leading()
    own = result.compare("mine")
    assert list(own["p"]) == pytest.approx([6 * 2 / 512] * 6)
    assert set(zip(own["verdict"], own["comparisons"], strict=True)) == {("better", 6)}
    every = pairs(result.scores).query("selector == 'mine'")
    assert list(every["p"]) == pytest.approx([21 * 2 / 512] * 6)
    assert set(zip(every["verdict"], every["comparisons"], strict=True)) == {("undecided", 21)}

    said = " ".join(answer(result._standings).findings)
    assert "It is better than" in said and "its own 6 comparisons" in said
    assert "all 21 pairs of selectors, none is decided" in said
    assert "its own 6 comparisons" in verdict_text(result, "mine")
    assert result.to_latex().count("& $-$ ") == 6
    assert "adjustment for its 6 comparisons" in result.to_latex()
    tables = tables_of(result._standings)
    assert "its own 6 comparisons" in tables["own_verdicts"].shown[0].caption
    assert "all 21 pairs" in tables["pairs"].shown[0].caption


def test_the_best_of_many_gets_no_such_allowance():
    rows = leading().scores.replace({"role": {"user": "built-in"}})
    assert "all pairs of the 7 selectors" in (latex := BenchmarkResult(rows).to_latex())
    assert "& $-$ " not in latex


def test_against_names_the_whole_family():
    result = leading()
    found = result.compare("mine", against=["lasso", "jmi"])
    assert found["p"].to_dict() == pytest.approx({"lasso": 4 / 512, "jmi": 4 / 512})
    assert list(result.compare("mine", against="jmi")["p"]) == pytest.approx([2 / 512])
    for wrong in (["mine"], ["parents"], ["nobody"], []):
        with pytest.raises(InputError, match="rival of mine"):
            result.compare("mine", against=wrong)
    with pytest.raises(InputError, match="no challenges"):
        result.compare("mine", by_challenge=True)


def test_verdicts_by_challenge_are_one_family():
    rows = make_challenges({"mine": 0.6, "jmi": 0.6, "anova": 0.58}, twins=False)[: 3 * 20]
    rows.loc[rows.eval("selector == 'mine' and challenge == 'few_rows'"), "score"] += 0.4
    found = BenchmarkResult(rows).compare("mine", ["jmi", "anova"], by_challenge=True)
    wide = rows.pivot(index=["challenge", "problem"], columns="selector", values="score")
    p = [exact_p((wide["mine"] - wide[rival])[challenge]) for challenge, rival in found.index]
    assert list(found["p"]) == pytest.approx(multipletests(p, method="holm")[1])
    assert list(found.loc["few_rows", "verdict"]) == ["better"] * 2
    assert list(found.loc["interactions", "verdict"]) == ["undecided"] * 2
    _, signs = tables_of(BenchmarkResult(rows)._standings)["own_verdicts"].shown
    assert signs.headings() == ["Selector", "Few rows", "Interactions"]
    assert [row[1:] for row in signs.cells()] == [["+", "\N{MIDDLE DOT}"]] * 2


def test_only_a_whole_track_gets_a_diagnosis():
    rows = make_track({"mine": 0.7, "jmi": 0.9}, "classification")
    rows.loc[rows.eval("selector == 'mine' and challenge == 'few_rows'"), "score"] -= 0.15
    rows.loc[rows.eval("selector == 'mine' and challenge == 'noise'"), "score"] += 0.1
    # Here it is furthest behind the other, and yet at its best.
    rows.loc[rows.eval("selector == 'jmi' and challenge != 'noise'"), "score"] = 0.1
    whole, quick = BenchmarkResult(rows), BenchmarkResult(rows[rows["problem"].str[-1] == "0"])
    assert "mine is strongest on noise (0.60" in repr(whole)
    assert "weakest on few rows (0.35" in repr(whole)
    assert "few rows (throughout)" in repr(whole) and "level" not in repr(whole)
    (part,) = planted_parts(Results.of_rows(quick.scores))
    for text in (
        repr(quick),
        quick._repr_html_(),
        verdict_text(quick, "jmi"),
        repr(part.chapter()),
    ):
        assert not any(word in text for word in ("strongest", "breaks", "on each challenge"))


def stored_beside_mine():
    rows = upgraded(make_planted({"mine": 0.5, "jmi": 0.8, "anova": 0.3}, 6, twins=False))
    rows["seconds"] = rows["selector"].map({"mine": 0.01, "jmi": 2.0, "anova": 0.5})
    return BenchmarkResult(rows, record={"stored": ["jmi", "anova"]})


def test_seconds_from_another_machine_are_marked_and_never_ranked_against_the_users():
    result = stored_beside_mine()
    latex = result.to_latex(columns="seconds")
    assert "textbf" not in latex
    assert r"2.000$^\dagger$" in latex and "0.010 " in latex and "another machine" in latex
    assert r"\textbf{0.500" in result.to_latex(["jmi", "anova"], "seconds")
    assert r"\textbf{0.010}" in BenchmarkResult(result.scores).to_latex(columns="seconds")
    assert "\N{DAGGER}2.00" in repr(result) and "another machine" in result._repr_html_()

    board = tables_of(result._standings)["leaderboard"].shown[0].frame.set_index("Selector")
    assert board["Seconds"].dropna().to_dict() == {"mine": "0.010"}
    assert board["Seconds elsewhere"].dropna().to_dict() == {"JMI": "2.000", "ANOVA F": "0.500"}
    front, *lines = time_figure(result._standings, Style()).axes[0].lines
    assert list(front.get_xdata()) == [0.5, 2]
    assert 0.01 not in [x for line in lines for x in line.get_xdata()]


def test_merged_results_keep_their_machines_apart(tmp_path, monkeypatch):
    monkeypatch.setattr("featforge.reporting.report.write_benchmark", lambda *_, **__: None)
    one = stored_beside_mine()
    one.scores["columns"] = ""
    other = BenchmarkResult(one.scores.replace({"mine": "yours", 0.01: 0.2}), record=one._record)
    one.merge(other).save(tmp_path)
    merged = BenchmarkResult.load(tmp_path)
    assert "machine" not in merged.scores
    assert "textbf" not in merged.to_latex(["mine", "yours"], "seconds")
    assert "textbf" in merged.to_latex(["jmi", "anova"], "seconds")


def test_the_own_size_track_shows_what_the_score_is_made_of(tmp_path):
    rows = make_track({"mine": 0.6, "boruta": 0.5, "parents": 2}, "own_size")
    rows["n_selected"] = rows["k"] * rows["selector"].map({"mine": 0.5, "boruta": 3, "parents": 1})
    result = BenchmarkResult(rows.assign(own_size=True))
    result.save(tmp_path)
    page = Page(tmp_path)
    assert page.dead_links() == [] and "figures/sufficiency.pdf" in page.links()
    assert "mine keeps 2.0 columns on average, where there are 4.0 parents" in page.text
    for text in (page.text, repr(result), result.to_latex(), result._repr_html_()):
        assert "own size)" not in text and "others were told" not in text
        assert "ufficiency" in text and "share" in text
    assert not result.compare("mine")["own_size"].any()
    _, *points = result.plot(Figure().subplots(), along="size").lines
    found = pd.DataFrame([line.get_xydata()[0] for line in points]).sort_values(0)
    assert found.to_numpy().ravel() == pytest.approx([0.5, 0.6, 1, 1, 3, 0.5])
