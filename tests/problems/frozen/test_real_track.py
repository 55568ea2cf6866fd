"""v2's `real` track: frozen splits of bundled tables, and what judges them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.svm import SVC

from featforge import BenchmarkResult, InputError, benchmark, load_dataset, problems
from featforge.benchmarking.exchange import export_problems, score_selections
from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.comparisons import leaderboard, pairs

TESTS = problems.suite("v2", "real")


def first_k(X, y, k):
    return range(k)


def test_it_has_three_splits_and_three_sizes_of_each_wide_table():
    wide = {n for n, d in DATASETS.items() if d.task == "classification" and d.columns >= 13}
    keys = pd.DataFrame([problem.key() for problem in TESTS])
    assert set(keys.table) == wide - {"heart", "australian", "parkinsons", "satimage", "labor"}
    assert len(keys) == len(keys[["table", "split", "k"]].drop_duplicates()) == 14 * 3 * 3
    quick = problems.suite("v2", "real", quick=True)
    assert len({p.table for p in quick}) == len(quick) == 13 and len({p.k for p in quick}) == 3


def test_every_split_has_its_checksum_and_is_stratified_without_a_shared_row():
    for problem in TESTS[::3]:
        X, y, X_test, y_test = problem.arrays
        assert problem.checksum and len(X) <= 400 and (X.min(), X.max()) == (0, 1)
        assert not set(map(bytes, X)) & set(map(bytes, X_test))
        counts, held = np.bincount(y), np.bincount(y_test)
        assert counts.min() >= 5 and counts / len(y) == pytest.approx(held / len(y_test), abs=0.02)
        assert np.mean(np.diff(y) == 0) < np.sum((counts / len(y)) ** 2) + 0.15  # not sorted


def test_the_rows_and_labels_are_the_bundled_tables():
    problem, (X, y) = TESTS[0], load_dataset("wine")
    X, y = X.to_numpy()[:, problem.origins], pd.factorize(y, sort=True)[0]
    given = np.vstack(problem.arrays[::2])
    rows = [np.lexsort(table.T) for table in (X, given)]
    for column in range(13):
        assert stats.pearsonr(X[rows[0], column], given[rows[1], column])[0] == pytest.approx(1)
    assert list(y[rows[0]]) == list(np.concatenate(problem.arrays[1::2])[rows[1]])


def test_a_changed_problem_is_refused_and_a_draw_is_another_split():
    with pytest.raises(InputError, match="came out differently"):
        replace(TESTS[0], stream=1).given()
    drawn = problems.suite("v2", "real", draw=1)[0]
    assert (drawn.name, drawn.table, drawn.k) == ("v2-draw1-real-000", "wine", 2)
    assert not np.array_equal(np.sort(drawn.X, axis=None), np.sort(TESTS[0].X, axis=None))


def test_the_score_is_the_learners_mean_kappa_with_a_charge_for_more_than_k():
    problem = next(p for p in TESTS if p.table == "ionosphere" and p.k == 4)
    X, y, X_test, y_test = problem.arrays
    chosen = np.flatnonzero(np.isin(problem.origins, range(2, 10)))
    train, test = (
        (rows[:, chosen] - X[:, chosen].mean(0)) / X[:, chosen].std(0) for rows in (X, X_test)
    )
    said = SVC(gamma=1 / 8).fit(train, y).predict(test)
    chance = said.mean() * y_test.mean() + (1 - said.mean()) * (1 - y_test.mean())
    found = problem.score(chosen[::-1])
    assert found.svm == pytest.approx((np.mean(said == y_test) - chance) / (1 - chance))
    assert found.extra_trees > 0.6
    assert found.score == pytest.approx((found.svm + found.extra_trees) / 2 * 4 / 8)
    assert replace(problem).score(chosen) == found
    constant = np.flatnonzero(problem.origins == 1)
    assert problem.score([]) == problem.score(constant) == (0, 0, 0)


def test_verdicts_count_each_table_once():
    keys = pd.DataFrame([problem.key() for problem in TESTS[:36]])
    level = keys.table.map(dict(zip(keys.table.unique(), [0.2, 0.4, 0.5, 0.9], strict=True)))
    cells = {"role": "user", "status": "ok", "own_size": False, "n_selected": 2, "seconds": 1}
    rows = pd.concat(
        [keys.assign(selector=n, score=level + gap, **cells) for n, gap in (("a", 0.1), ("b", 0))],
        ignore_index=True,
    )
    means = [0.2, 0.4, 0.5, 0.9]
    interval = stats.t.interval(0.95, 3, 0.5, stats.sem(means))
    assert list(leaderboard(rows).loc["b", ["low", "high"]]) == pytest.approx(interval)
    assert pairs(rows).p[0] == pytest.approx(2 / 2**4, abs=0.01)


@pytest.mark.slow
def test_it_is_benchmarked_exported_and_merged_as_a_planted_track_is(tmp_path):
    quick = problems.suite("v2", "real", quick=True)
    result = benchmark({"first": first_k, "broken": lambda X, y: 1 / 0}, quick, verbose=False)
    board = result.leaderboard
    assert set(board.index[board.role == "baseline"]) == {"all_columns", "random"}
    assert board.score["first"] == pytest.approx(board.loc["first", ["svm", "extra_trees"]].mean())
    assert board.score["broken"] == 0 and "sufficiency" not in result.scores
    assert "real track" in repr(result) and "count each table once" in repr(result)

    assert export_problems(quick, tmp_path) == 13
    listed = pd.read_csv(tmp_path / "problems.csv")
    assert pd.read_csv(tmp_path / listed.file[0]).shape == (124, 13 + 1)
    listed["columns"] = [" ".join(f"x{n + 1}" for n in range(k)) for k in listed.k]
    listed[["problem", "columns"]].to_csv(tmp_path / "mine.csv", index=False)
    result.merge(score_selections(tmp_path / "mine.csv", "in R")).save(tmp_path / "both")
    merged = BenchmarkResult.load(tmp_path / "both").leaderboard
    assert merged.score["in R"] == pytest.approx(board.score["first"])


def test_it_has_no_parents_and_is_not_mixed_with_planted_problems():
    with pytest.raises(InputError, match="parents runs only on planted"):
        benchmark("parents", TESTS[:1])
    with pytest.raises(InputError, match="run them apart"):
        benchmark(first_k, TESTS[:1] + problems.suite("v1")[:1])
