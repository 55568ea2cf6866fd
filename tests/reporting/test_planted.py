"""What the report says of planted problems."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from twins.tidy import fail_planted, make_challenges, make_planted, make_track

from featforge.evaluation.verdicts.statistics import sign_flip_test
from featforge.problems.measures import MEASURES
from featforge.reporting.answers import answer, problems_needed
from featforge.reporting.chart import chart_figure, scatter_figure
from featforge.reporting.notes import failed
from featforge.reporting.planted import tables_of, time_figure
from featforge.reporting.standings import SIZE_AXES, Standings
from featforge.reporting.style import Style, save
from featforge.selection.catalogue import BUILT_IN

SKILLS = {"ranking": 0.3, "mine": 0.55, "parents": 2, "jmi": 0.8}


def table_of(rows, name):
    return tables_of(Standings(rows))[name]


def said(rows):
    return " ".join(answer(Standings(rows)).findings)


def test_the_answer_names_the_leader_and_speaks_from_the_users_side():
    text = said(make_planted(SKILLS))
    assert text.startswith("JMI has the best mean score")
    assert "Your selector mine is in place 2 of 3" in text
    assert "It is better than Information gain; and worse than JMI." in text
    assert "3 of 3 pairs" in text
    assert "parents" not in text


def test_if_nothing_is_decided_it_says_so_and_what_would_decide():
    text = said(make_planted({"jmi": 0.5, "mine": 0.52}, n=6))
    assert text.startswith("Nothing is decided")
    assert "More problems would decide it" in text
    same = said(make_planted({"jmi": 0.5, "mine": 0.5}, noise=0))
    assert "JMI and mine share" in same
    assert "More problems" not in same
    rows = make_planted({"jmi": 0.5, "mine": 0.5}, twins=False)
    rows["score"] -= rows.groupby("selector")["score"].transform("mean") - 0.5
    rows.loc[rows["selector"] == "mine", "score"] += 1e-4
    assert "hardly differ" in said(rows)


def test_the_advice_counts_a_sweeps_problems_and_passes_over_a_selector_that_never_finished():
    rows = make_planted({"jmi": 0.5, "mine": 0.52, "broken": 0}, n=6, twins=False)
    fail_planted(rows, "selector == 'broken'")
    rows["base"] = rows["problem"]
    swept = pd.concat([rows, rows.assign(problem=rows["problem"] + " again")])
    (pair, plain), (_, twice) = (
        re.search(r"If the gap (.*) holds, about ([\d,]+)", said(own)).groups()
        for own in (rows, swept)
    )
    assert "broken" not in pair
    assert int(twice.replace(",", "")) == 2 * int(plain.replace(",", ""))


@pytest.mark.parametrize(("n", "possible"), [(6, False), (7, True)])
def test_it_says_when_the_problems_are_too_few_for_any_verdict(n, possible):
    text = said(make_planted({"jmi": 0.9, "ranking": 0.5, "anova": 0.1}, n=n, noise=0.01))
    assert ("3 of 3 pairs" in text) == possible
    assert ("No pair could be decided here" in text) != possible


def test_a_suites_tables_and_shapes_go_by_their_titles():
    rows = make_track({"jmi": 0.5, "mine": 0.6}, "varied")
    rows = rows.assign(table="segmentation", shape="gaussian_process")
    headings = table_of(rows, "grid").shown[0].headings()
    assert headings[-2:] == ["Gaussian process", "Image Segmentation"]


def test_as_many_problems_as_advised_do_decide_such_a_gap():
    rng = np.random.default_rng(0)
    seen = pd.Series([0.05 - 0.2, 0.05 + 0.2] * 10)  # of just that mean and spread
    needed = int(problems_needed(seen, n_pairs=3))
    p = sign_flip_test(rng.normal(0.05, 0.2, (needed, 300)), flips=2000)
    assert 0.72 < np.mean(p < 0.05 / 3) < 0.92


def test_failures_are_said_and_counted_without_the_twins():
    rows = make_planted(SKILLS)
    fail_planted(rows, "selector == 'mine' and table == 'Wine'")
    said_of = partial(failed, selectors=Standings(rows).selectors)
    assert said_of(rows) == "Failed: mine raised an error in 12 of 24 problems."
    assert said_of(rows.query("twin or status == 'ok'")).endswith("in 12 of 24 twins.")
    (table,) = table_of(rows, "failures").shown
    assert table.cells() == [["mine", "error", "12", "12", "ValueError: no"]]
    fail_planted(rows, "role != 'baseline'")
    assert said(rows).startswith("No selector finished")


def test_a_grid_cell_is_the_mean_of_its_problems_without_the_twins():
    rows = make_planted(SKILLS, tables=("Linear", "Sonar"))
    (table,) = table_of(rows, "grid").shown
    mine = rows.query("selector == 'mine' and not twin")
    found = dict(zip(table.full_headings(), table.frame.iloc[1], strict=True))
    assert found["Selector"] == "mine"
    for heading, where in {
        "Table: Linear": "table == 'Linear'",
        "Shape: Linear": "shape == 'linear'",
        "Redundancy: GPRFC": "variant == 'gprfc'",
    }.items():
        assert found[heading] == pytest.approx(mine.query(where)["score"].mean())


def test_the_cost_of_redundancy_pairs_the_problems_that_have_a_twin():
    rows = make_planted(SKILLS).query("not twin or problem < 'p010'")
    mine = rows.query("selector == 'mine' and problem < 'p010'")
    test = stats.ttest_rel(mine.query("twin")["score"], mine.query("not twin")["score"])
    costs = table_of(rows, "redundancy").frame.set_index(["selector", "variant"])
    found = costs.loc[("mine", "all"), ["problems", "low", "high"]]
    assert list(found) == pytest.approx([10, *test.confidence_interval()])


def test_who_beats_whom_reads_along_a_row():
    (table,) = Standings(make_planted(SKILLS)).pairs_table().shown
    assert table.headings() == ["Selector", "Beats", "Loses to", "JMI", "mine", "Information gain"]
    assert table.cells()[1] == ["mine", "1", "1", "\N{MINUS SIGN}", "", "+"]


def test_a_built_in_and_the_user_who_took_its_name_are_told_apart():
    roles = {"jmi": "user", "jmi (built-in)": "built-in"}
    planted = Standings(make_planted({"jmi": 0.8, "jmi (built-in)": 0.4}, roles=roles))
    assert list(planted.chart().rows["title"]) == ["jmi (yours)", "JMI"]


def test_a_newly_declared_measure_is_on_the_leaderboard(monkeypatch):
    measure = MEASURES["sufficiency"]._replace(name="luck", title="good luck")
    monkeypatch.setitem(MEASURES, "luck", measure)
    (table,) = table_of(make_planted(SKILLS).assign(luck=0.25), "leaderboard").shown
    assert list(table.frame["Good luck"]) == ["0.25"] * 4


def test_no_name_covers_another_among_all_the_built_ins():
    skills = {name: 0.6 + 0.005 * place for place, name in enumerate(BUILT_IN)}
    planted, style = Standings(make_planted(skills, n=6, twins=False)), Style()
    figure = time_figure(planted, style)
    with style.applied():
        boxes = [text.get_window_extent() for text in figure.axes[0].texts if text.get_text()]
    assert len(boxes) == len(planted.ranked) > 20
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_two_far_below_a_crowd_are_named_with_their_values_and_do_not_squeeze_it():
    rng, names, style = np.random.default_rng(0), list(BUILT_IN), Style()
    crowd = {"x": rng.lognormal(0, 0.6, len(names)), "y": rng.uniform(0.8, 0.9, len(names))}
    points = pd.DataFrame(crowd, names)
    points.loc[["jmi", "cmim"], "y"] = 0.1, 0.25
    selectors = Standings(make_planted(dict.fromkeys(names, 0.5), n=3)).selectors
    (axes,) = scatter_figure(points, selectors, SIZE_AXES, style).axes
    with style.applied():
        boxes = {t.get_text(): t.get_window_extent() for t in axes.texts if t.get_text()}
    assert {"JMI: 0.10", "CMIM: 0.25"} < set(boxes) and axes.get_ylim()[0] > 0.75
    assert [box.count_overlaps(list(boxes.values())) for box in boxes.values()] == [1] * len(names)


def test_a_glyph_that_the_font_lacks_is_reported_once(tmp_path):
    with pytest.warns(UserWarning) as caught:
        figure = chart_figure(Standings(make_planted({"土壌 é": 0.5}, n=3)).chart(), Style())
        save(figure, tmp_path / "v1.2", Style())
    assert [str(warning.message)[:46] for warning in caught] == [
        "The font DejaVu Sans has no glyph for '土壌', so"
    ]
    assert (tmp_path / "v1.2.png").is_file()


def test_a_rival_is_ranked_and_is_not_called_yours():
    planted = Standings(
        make_planted({"abess": 0.8, "fastcan": 0.3}, roles={"abess": "rival", "fastcan": "rival"})
    )
    text = " ".join(answer(planted).findings)
    assert text.startswith("abess has the best mean score")
    assert "better than FastCan" in text
    assert "your" not in text.lower()


def test_no_verdict_names_boruta_without_its_own_size():
    planted = Standings(make_planted({"boruta": 0.3, "mine": 0.8}))
    (pairs,) = planted.pairs_table().shown
    for text in (" ".join(answer(planted).findings), str(pairs.cells()), str(pairs.headings())):
        assert text.count("Boruta") == text.count("Boruta (own size)") > 0


def test_the_profile_and_the_levels_are_means_of_their_problems():
    rows = make_challenges(SKILLS)
    planted, mine = Standings(rows), rows.query("selector == 'mine' and not twin")
    table = table_of(rows, "profile").shown[0].frame.set_index("Selector")
    own = mine.query("challenge == 'interactions'")
    assert table.at["mine", "Interactions"] == pytest.approx(own["score"].mean())
    figure = planted.exhibit("levels", list(planted.levels())).picture.build(Style())
    (axes,) = (axes for axes in figure.axes if axes.get_title("left") == "Interactions")
    (line,) = (line for line in axes.lines if line.get_label() == "mine")
    assert list(line.get_ydata()) == pytest.approx(list(own.groupby("level")["score"].mean()))
    grid = table_of(rows, "grid").frame.query("selector == 'mine' and level == 'Wine'")
    assert grid["score"].item() == pytest.approx(mine.query("table == 'Wine'")["score"].mean())
    text = " ".join(answer(planted).findings)
    assert "mine is strongest on" in text
    assert (
        "finds 50% of the parents. Of its columns, 25% are related to parents and 10% have" in text
    )


def test_a_twin_without_decoys_is_no_measure_of_redundancy():
    rows = make_planted({"mine": 0.5}, noise=0)
    rows["decoys"] = 4 * (rows["problem"] < "p010")
    rows.loc[rows["twin"] & (rows["decoys"] > 0), "score"] = 0.9
    costs = table_of(rows, "redundancy").frame.set_index("variant")
    assert list(costs.loc[["all", "decoys"], "cost"]) == pytest.approx([0.1, 0.4])
