import statistics

import pandas as pd
import pytest
from twins.tidy import fail, make_results, make_run, store

from featforge.papers.lensen.section import table2
from featforge.papers.report import run_report
from featforge.reporting import outputs
from featforge.reporting.results import Results


def write_tables(results, folder):
    run_report(results).write_tables(folder)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    selectors = ("sfs", "good_one", "=flaky", "broken")
    run, frames = make_run(("iris", "mine"), selectors=selectors, seeds=7, skipped=["sbs"])
    scores = frames["scores"]
    reference = scores.loc[scores["selector"] == "sfs", "accuracy"].to_numpy() - 0.3
    scores.loc[scores["selector"] == "sfs", "accuracy"] = reference
    scores.loc[scores["selector"] == "good_one", "accuracy"] = reference + 0.3
    fail(frames, "selector == 'broken' or (selector == '=flaky' and seed < 3)")
    write_tables(store(folder, run, frames), folder)
    return folder, scores


def read(folder, name):
    table = pd.read_csv(folder / "tables" / f"{name}.csv")
    return table.query("dataset == 'iris' and variant == 'gpmvrfc'").set_index("selector")


def test_exactly_the_promised_files_are_written(run):
    written = [f"tables/{path.name}" for path in (run[0] / "tables").iterdir()]
    assert sorted(written) == sorted(outputs.table_files())


def test_the_summary_is_over_the_seeds_that_finished(run):
    folder, scores = run
    rows = scores.query(
        "dataset == 'iris' and variant == 'gpmvrfc' and selector == '=flaky' and seed >= 3"
    )
    found = read(folder, "summary").loc["'=flaky"]
    assert found["seeds"] == 4
    for measure in ("accuracy", "n_selected"):
        assert found[measure] == pytest.approx(statistics.mean(rows[measure]))
        assert found[f"{measure}_sd"] == pytest.approx(statistics.stdev(rows[measure]))
    assert ", 4 seeds)" in (folder / "tables/summary.md").read_text()


def test_the_leaderboard_accounts_for_every_selector(run):
    board = read(run[0], "leaderboard")
    assert list(board.index[2:]) == ["sfs", "broken", "sbs"]
    assert list(board["status"][2:]) == ["ok", "failed", "skipped"]
    assert list(board.loc["good_one", ["accuracy_verdict", "accuracy_pairs"]]) == ["better", 7]
    assert list(board.loc["'=flaky", ["seeds", "failed", "accuracy_pairs"]]) == [4, 3, 4]
    assert pd.isna(board.loc["'=flaky", "accuracy_verdict"])
    assert board["accuracy_high"].max() <= 1


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_the_printed_leaderboard_has_verdicts_and_counts(run, suffix):
    lines = (run[0] / f"tables/leaderboard.{suffix}").read_text().splitlines()
    assert "better (7)" in next(line for line in lines if r"good\_one" in line)
    assert "too few (4)" in next(line for line in lines if "=flaky" in line)
    assert any("Iris, GPMVRFC, 7 seeds" in line for line in lines)


def test_table_2_shows_our_widths_beside_the_papers_without_forcing_a_match():
    run, frames = make_run(("iris", "wine", "vehicle"), selectors=("sfs",), seeds=1)
    run["datasets"]["vehicle"]["bundled"] = False
    results = Results(run, **frames)
    table = table2(results).frame.set_index("dataset")
    assert list(table.loc["iris"]) == [1, 4, 4, 24, 24, 24, 28]
    assert list(table.loc["wine"]) == [1, 13, 13, 52, 52, 78, 78]
    assert table.loc["vehicle"].filter(like="paper").isna().all()
    assert "not six times" in table2(results).shown[0].caption


def test_a_run_in_which_everything_failed_still_gets_its_tables(tmp_path):
    run, frames = make_run(selectors=("mine",), seeds=1)
    fail(frames, "seed == 0")
    write_tables(Results(run, scores=frames["scores"]), tmp_path)
    assert set(pd.read_csv(tmp_path / "tables/leaderboard.csv")["status"]) == {"failed"}


def test_tables_say_when_they_are_below_the_papers_budget(tmp_path):
    small = {"gpmvrfc": 10, "gprfc": 100}
    write_tables(make_results(selectors=("ranking", "sfs"), seeds=1, generations=small), tmp_path)
    for name in ("summary", "leaderboard", "verdicts", "ranks", "claims"):
        assert "10 of 200 GPMVRFC generations" in (tmp_path / f"tables/{name}.md").read_text(), name
