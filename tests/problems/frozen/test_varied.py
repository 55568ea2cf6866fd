"""The tracks `varied` and `own_size`: their design, their signals and their learner."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from twins.other_cpu import pass_on_another_cpu

from featforge import benchmark, problems
from featforge.benchmarking.exchange import export_problems, score_selections
from featforge.benchmarking.stored import stored_rows
from featforge.problems.planting.draws import Draws, on_grid
from featforge.problems.planting.learner import SCORING_ROWS, unguided_r2
from featforge.problems.planting.signals import FAMILIES, drawn_signal
from featforge.rivals import RIVALS
from featforge.selection.catalogue import BUILT_IN

VARIED, OWN_SIZE = (problems.suite("v2", track) for track in ("varied", "own_size"))
# A problem of each family: its ceiling, and then the score of one selection.
FROZEN = [
    (0.978921205, 0.6934513754),
    (0.993527201, 0.395912032),
    (0.988121529, 0.2009622624),
    (0.951804323, 0.1518775987),
    (0.999782438, 0.484602046),
]
NOT_STORED = {"sbs", "sfbs", "combined", "nsga2", "lassonet", "true_sources"}


def strongest(X, y, k=3):
    return np.argsort(-np.abs((y - y.mean()) @ X), kind="stable")[:k]


def weightiest(problem, count):
    return np.flatnonzero(np.isin(problem.origins, problem.generator.parents[:count]))


def test_each_level_of_each_family_has_every_table_and_equal_shares_of_the_settings():
    assert len({(p.challenge, p.level, p.table) for p in VARIED}) == len(VARIED) == 5 * 4 * 12
    assert {p.challenge for p in VARIED} == set(FAMILIES)
    for setting in (lambda p: p.variant, lambda p: p.dials.rows, lambda p: p.dials.noise):
        assert set(Counter((p.challenge, p.level, setting(p)) for p in VARIED).values()) == {4}
    sizes = pd.Series([p.k for p in VARIED]).groupby([p.level for p in VARIED])
    assert (list(sizes.min()), list(sizes.max())) == ([4, 7, 13, 25], [6, 12, 24, 40])
    assert all(len(p.parents) == p.k and len(p.nulls) == len(p.origins) / 2 <= 312 for p in VARIED)
    quick = problems.suite("v2", "varied", quick=True)
    assert len({(p.challenge, p.level) for p in quick}) == 5 * 4


def test_own_size_has_the_same_problems_and_gives_no_k():
    told, untold = VARIED[50], OWN_SIZE[50]
    assert [p.checksum for p in VARIED] == [p.checksum for p in OWN_SIZE]
    np.testing.assert_array_equal(told.X, untold.X)
    assert untold.k is untold.given().k is None
    assert len({p.given().max_features for p in OWN_SIZE[::80]}) == 1
    twice = [*untold.parents, *untold.nulls[: told.k]]
    assert untold.score(twice) == told.score(twice) == (0.5, 1, 0.5)


def test_on_own_size_a_selector_keeps_its_default_or_is_given_a_size_by_inner_scores():
    asked = []

    def needs_k(X, y, k):
        asked.append(k)
        return strongest(X, y, k)

    result = benchmark({"own": strongest, "needs": needs_k}, OWN_SIZE[36:37], verbose=False)
    rows = result.scores.set_index("selector")
    assert rows.at["own", "n_selected"] == 3 and asked[:5] == [1, 2, 3, 4, 6]
    assert rows.at["random", "n_selected"] == rows.at["own", "k"] == VARIED[36].k
    assert rows.loc[["own", "needs"], "own_size"].all()


def test_a_draw_is_fresh_signals_of_the_same_design():
    drawn = problems.suite("v2", "varied", draw=2)
    assert [(p.model, p.shape, p.dials) for p in drawn] == [
        (p.model, p.shape, p.dials) for p in VARIED
    ]
    assert not {p.stream for p in drawn} & {p.stream for p in VARIED}
    np.testing.assert_array_equal(drawn[0].y, problems.suite("v2", "own_size", draw=2)[0].y)


@pytest.mark.slow
@pytest.mark.parametrize("track", ["varied", "own_size"])
def test_exported_problems_give_the_scores_that_python_does(track, tmp_path):
    quick = problems.suite("v2", track, quick=True)
    export_problems(quick, tmp_path)
    listed = pd.read_csv(tmp_path / "problems.csv")
    assert listed["k"].isna().all() == (track == "own_size")
    tables = (pd.read_csv(tmp_path / file) for file in listed["file"])
    listed["columns"] = [
        " ".join(t.columns[strongest(t.drop(columns="y").to_numpy(), t["y"].to_numpy())])
        for t in tables
    ]
    listed.to_csv(tmp_path / "mine.csv", index=False)
    ours = benchmark({"ours": lambda X, y: strongest(X, y)}, quick, verbose=False)
    scores = ours.merge(score_selections(tmp_path / "mine.csv", "theirs")).leaderboard["score"]
    assert scores["theirs"] == pytest.approx(scores["ours"], abs=0.005) and scores["ours"] > 0.2


@pytest.mark.parametrize("family", FAMILIES)
def test_every_parent_matters_and_the_first_matter_most(family):
    z, other = Draws(0, "rows").normal(2, 1000, 8)

    def change(stream, parent):
        moved = np.where(np.arange(8) == parent, other, z)
        signal = drawn_signal(family, np.vstack([z, moved]), Draws(stream, "family"))
        assert (signal.mean(), signal.std()) == pytest.approx((0, 1), abs=0.01)
        return np.var(signal[:1000] - signal[1000:])

    changes = np.array([[change(stream, parent) for parent in range(8)] for stream in range(6)])
    assert changes.min() > 0.001
    assert changes[:, 0].mean() > 2 * changes[:, -1].mean()


@pytest.mark.parametrize("term", [np.positive, np.sign, np.abs])
def test_the_learner_finds_the_share_of_the_variance_that_some_columns_carry(term):
    z = Draws(1, "rows").normal(SCORING_ROWS, 4)
    # Two terms of one column each, and a product that says nothing of either factor.
    terms = np.column_stack([term(z[:, :2]), z[:, 2] * z[:, 3]])
    truth = on_grid((terms / terms.std(axis=0)).sum(axis=1))
    shares = [unguided_r2(z[:, own], truth) for own in ([0], [0, 1, 2], [2, 3])]
    assert shares == pytest.approx([1 / 3, 2 / 3, 1 / 3], abs=0.04)
    assert abs(unguided_r2(Draws(1, "others").normal(SCORING_ROWS, 3), truth)) < 0.01


def test_scores_never_change():
    """Each problem is also compared with its checksum, as it is made."""
    found = []
    for problem in VARIED[5::53]:
        assert problem.checksum and problem.X.shape == (problem.dials.rows, len(problem.origins))
        chosen = [*weightiest(problem, 2), *problem.stand_ins[:4]]
        found.append((problem.ceiling, problem.score(chosen).score))
    np.testing.assert_allclose(found, FROZEN, rtol=0, atol=1e-9)


@pytest.mark.slow
def test_another_cpu_gives_the_same_problems_and_scores():
    pass_on_another_cpu(__file__, test_scores_never_change)


def test_stopping_at_five_parents_costs_on_dense_problems():
    dense = [problem for problem in VARIED if problem.level == 4][::7]
    assert np.mean([problem.score(weightiest(problem, 5)).score for problem in dense]) < 0.6


@pytest.mark.parametrize("tests", [VARIED, OWN_SIZE], ids=["varied", "own_size"])
def test_each_stored_selector_is_whole_and_at_its_version(tests):
    rows, declared = stored_rows(tests), BUILT_IN | RIVALS
    assert set(rows["selector"]) == declared.keys() - NOT_STORED and set(rows["status"]) == {"ok"}
    expected = {(name, str(declared[name].version)): len(tests) for name in set(rows["selector"])}
    assert rows.groupby(["selector", "version"]).size().to_dict() == expected
    problem = tests[61]
    own = rows[rows["problem"] == problem.name]
    again = [problem.score(list(map(int, cell.split()))).score for cell in own["columns"]]
    assert again == pytest.approx(own["score"].tolist(), abs=1e-9)
    # The rows were stored by the code that runs today.
    now = benchmark({"again": "cmim"}, [problem], verbose=False).scores.set_index("selector")
    assert now.at["again", "columns"] == now.at["cmim", "columns"]
