"""What the report says of real labels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from twins.page import Page
from twins.tidy import fail, make_results, make_run

from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.verdicts.comparisons import leaderboard
from featforge.problems.measures import MEASURES
from featforge.reporting import notes
from featforge.reporting.answers import run_answer as answer
from featforge.reporting.blocks import Note
from featforge.reporting.datasets import Datasets
from featforge.reporting.real_labels import critical_difference_figure, curves_figure
from featforge.reporting.report import write_benchmark
from featforge.reporting.results import Results
from featforge.reporting.style import Style
from featforge.selection.catalogue import BUILT_IN

SELECTORS = ("sfs", "jmi", "mine", "true_sources")


def with_means(means, seeds=2, **settings):
    """Return a run in which dataset i and selector j always score means[i][j]."""
    names = [f"d{i}" for i in range(len(means))]
    run, frames = make_run(names, ("linear",), SELECTORS, seeds, **settings)
    frames["scores"]["accuracy"] = np.repeat(means, seeds, axis=0).ravel()
    return run, frames


def test_the_answer_key_never_wins_and_an_undecided_run_says_what_would_decide():
    run, frames = make_run(selectors=SELECTORS)
    frames["scores"].loc[frames["scores"]["selector"] == "true_sources", "accuracy"] = 2.0
    datasets = Datasets(Results(run, **frames))
    found = answer(datasets)
    assert found.findings[0].startswith("Nothing is decided.")
    assert "True sources" not in " ".join(found.findings)
    assert "A suite's problems" in found.findings[-1]
    assert list(found.chart.rows["role"])[-1] == "baseline"
    # It is never ranked, but every table agrees on how it compares with the reference.
    for case, grid in zip(datasets.leaderboards, datasets.grid_table().shown, strict=True):
        last = datasets.leaderboards[case].frame.iloc[-1]
        assert last[["Selector", "Verdict"]].tolist() == ["True sources", "better (6)"]
        tests = datasets.tests[case].frame.set_index(["Selector", "Measure"])
        assert tests.at[("True sources", "Accuracy"), "Verdict"] == "better"
        assert grid.cells()[-1] == ["True sources", "2.000 (+)"]


def test_the_charts_interval_is_the_corrected_t_and_stays_within_the_metric():
    results = make_results(selectors=SELECTORS)
    values = results["scores"].query("selector == 'jmi' and variant == 'gpmvrfc'")["accuracy"]
    half = stats.t.ppf(0.975, 5) * values.std() * np.sqrt(1 / 6 + 3 / 7)
    row = Datasets(results).means.set_index("selector").loc["jmi"]
    assert [row["low"], row["high"]] == pytest.approx(
        [values.mean() - half, min(1, values.mean() + half)]
    )
    few = Datasets(make_results(selectors=SELECTORS, seeds=2)).means
    assert few["high"].max() == 1


def test_a_selector_that_fails_on_the_hard_dataset_gets_no_mean():
    run, frames = with_means([[0.9, 0.8, 0.85, 1], [0.3, 0.2, 0.1, 1]])
    fail(frames, "selector == 'mine' and dataset == 'd1'")
    findings = answer(Datasets(Results(run, **frames))).findings
    assert "SFS has the best mean accuracy, 0.600" in " ".join(findings)
    assert any("mine has no mean" in finding for finding in findings)


def test_with_rmse_the_lowest_is_best_and_datasets_are_not_averaged():
    run, frames = with_means([[5, 3, 4, 1], [500, 300, 400, 1]], task="regression", metric="rmse")
    results = Results(run, **frames)
    assert list(Datasets(results).board["selector"][:4]) == ["jmi", "mine", "sfs", "true_sources"]
    chart = Datasets(results).chart()
    assert list(chart.rows["value"]) == [3, 4, 5, 1]
    assert "lower is better" in chart.axis
    assert Datasets(results).friedman["linear"].ranks.mean().idxmin() == "jmi"
    assert curves_figure(results.datasets["d0"], Style()).axes[0].get_ylabel() == "Test RMSE"


def test_friedman_and_the_critical_difference_against_their_closed_forms():
    run, frames = with_means([[0.9, 0.8, 0.7, 1]] * 8)
    results = Results(run, **frames)
    test = Datasets(results).friedman["linear"]
    # With one order on all n datasets, the statistic is n (k - 1), and its tail exp(-x / 2).
    assert test.p == pytest.approx(np.exp(-8))
    # Demšar's Table 5 gives q = 2.343 for three methods.
    assert test.critical_difference() == pytest.approx(2.343 * np.sqrt(3 * 4 / (6 * 8)), abs=1e-3)
    axes = critical_difference_figure(Datasets(results), Style()).axes[0]
    bars = sorted(list(line.get_xdata()) for line in axes.lines if line.get_linewidth() == 2)
    assert bars == [[1, 2], [2, 3]]
    assert {text.get_text().strip() for text in axes.texts} == {
        *("SFS (1.0)", "JMI (2.0)", "mine (3.0)")
    }


def test_wins_ties_and_losses_count_datasets():
    run, frames = with_means([[0.9, 0.8, 0.9, 1], [0.9, 0.8, 0.7, 1], [0.5, 0.8, 0.4, 1]])
    wins = Datasets(Results(run, **frames)).wins_table().frame.set_index(["selector", "rival"])
    assert list(wins.loc[("sfs", "mine")])[1:] == [2, 1, 0]
    assert list(wins.loc[("jmi", "sfs")])[1:] == [1, 0, 2]
    assert "true_sources" not in wins.index


def test_every_selector_is_on_one_axis_with_a_look_of_its_own():
    names = [*(name for name in BUILT_IN if name not in ("parents", "random")), "mine"]
    run, frames = make_run(("iris",), ("gpmvrfc",), names, seeds=2)
    curve = frames["curves"].query("classifier == 'knn'")
    # One seed's order stops early, and the mean must not jump there.
    short = curve.assign(selector="mine").query("seed == 0 or n <= 5")
    frames["curves"] = pd.concat([curve, short])
    (axes,) = curves_figure(Results(run, **frames).datasets["iris"], Style()).axes
    points = [line for line in axes.lines if line.get_marker()]
    assert len({(line.get_color(), line.get_marker()) for line in points}) == len(names) >= 25
    lines = {line.get_label(): line.get_ydata() for line in axes.lines if not line.get_marker()}
    means = curve.groupby("n")["accuracy"].mean().to_numpy()
    assert lines["ranking"] == pytest.approx(means)
    assert lines["mine"] == pytest.approx(means[:5])


def test_a_new_selector_variant_and_measure_need_only_their_declarations(monkeypatch):
    monkeypatch.setitem(BUILT_IN, "new", BUILT_IN["jmi"]._replace(name="new", title="Newest"))
    monkeypatch.setitem(VARIANTS, "odd", VARIANTS["noise"]._replace(name="odd", title="Oddest"))
    luck = MEASURES["recovery"]._replace(name="luck", title="luck", leaderboard=True, verdict=True)
    monkeypatch.setitem(MEASURES, "luck", luck)
    run, frames = make_run(variants=("odd",), selectors=("sfs", "new"))
    frames["scores"]["luck"] = [0.2, 0.7] * 6
    datasets = Datasets(Results(run, **frames))
    (table,) = datasets.leaderboards.values()
    assert "Oddest" in table.caption
    row = table.frame.set_index("Selector").loc["Newest"]
    assert [row["Luck"], row["Luck verdict"]] == ["0.700 [0.700, 0.700]", "better (6)"]


def test_a_benchmark_with_real_labels_opens_with_its_own_leaderboard(tmp_path):
    _, frames = make_run(("soil",), ("original", "linear"), SELECTORS)
    scores = frames["scores"].assign(task="regression", metric="r2", accuracy_constant=-0.01)
    scores["role"] = ["built-in", "built-in", "user", "baseline"] * 12
    scores.loc[scores["selector"] != "mine", "accuracy"] -= 0.5
    write_benchmark(scores, tmp_path, title="Soil", notes=[Note("A note.")], record={})
    page, best = Page(tmp_path), leaderboard(scores)["score"].iloc[0]
    assert f"mine has the best mean R², {best:.3f}. It is better than" in page.text
    assert "Predicting the training mean scores" in page.text
    assert "A note." in page.text
    assert page.dead_links() == []


def test_the_opening_names_the_pairs_that_ranks_decide_and_no_others():
    run, frames = with_means([[0.9, 0.8, 0.7, 1]] * 8)
    (said,) = (
        text for text in answer(Datasets(Results(run, **frames))).findings if "ranks" in text
    )
    # The critical difference is 1.17, and neighbours are 1 apart.
    assert "SFS ranks better than mine. No other pair is decided" in said
    assert "JMI" not in said


def test_one_grid_has_every_selector_on_every_dataset():
    run, frames = with_means([[0.8, 0.9, 0.8, 1], [0.5, 0.4, 0.1, 1]], seeds=5)
    fail(frames, "selector == 'mine' and dataset == 'd1'")
    (grid,) = Datasets(Results(run, **frames)).grid_table().shown
    assert [grid.headings(), *grid.cells()] == [
        ["Selector", "d0", "d1"],
        ["mine", "0.800", "failed"],
        ["SFS", "0.800", "0.500"],
        ["JMI", "0.900 (+)", "0.400 (\N{MINUS SIGN})"],
        ["True sources", "1.000 (+)", "1.000 (+)"],
    ]


@pytest.mark.parametrize(("version", "said"), [(2, True), (3, False)])
def test_a_store_of_the_earlier_scoring_rule_says_so(version, said):
    run, frames = with_means([[0.9, 0.8, 0.7, 1]], seeds=5)
    run["datasets"]["d0"] |= {"versions": {"scores": version}, "notes": ["id was hidden."]}
    *first, last = (note.text for note in notes.of_datasets(Results(run, **frames)))
    assert (any("plain random split" in note for note in first), last) == (said, "id was hidden.")
