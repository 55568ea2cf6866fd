"""`featforge benchmark`, and the commands for selectors in other languages."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from featforge import BenchmarkResult, InputError, benchmark, load_dataset, problems
from featforge.benchmarking.exchange import score_selections
from featforge.cli import main

MINE = """
import os, time
import numpy as np

def strongest(X, y, k):
    with open("calls", "a") as calls:
        calls.write(".")
    return np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1]).round(9), kind="stable")[:k]

def some(X, y, k, size=1, random_state=None):
    return np.random.default_rng(random_state).permutation(X.shape[1])[:size]

def fussy(X, y, k):
    return strongest(X, y, k) if y[0] else 1 / 0

def unsteady(X, y, k):
    if X.shape[1] > 20:
        if os.path.exists("hung"):
            os._exit(3)
        open("hung", "w").close()
        time.sleep(60)
    return [0]
"""
TABLE = ["--table", "soil.csv", "--target", "TYPE", "--variant", "linear", "--problems", "4"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    X, y = load_dataset("wine")
    table = X.iloc[:, :6].assign(type=y, note="=1+1")
    table.to_csv("soil.csv", sep=";", decimal=",", encoding="utf-8-sig")


def call(*arguments, ok=True):
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert (done.exit_code == 0) == ok, done.output
    return done.output


def strongest(X, y, k):
    """Monotone copies tie, and rounding keeps the last bit from parting them."""
    return np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1]).round(9), kind="stable")[:k]


def scores(result, name):
    return result.scores.query("selector == @name and not twin")["score"].tolist()


@pytest.mark.slow
def test_a_table_gives_benchmarks_scores_and_goes_on_where_it_was():
    command = ["benchmark", "mine.py:strongest", "anova", *TABLE, "-o", "out"]
    assert "strongest is undecided against anova" in call(*command, "-j", "2")
    assert Path("out/report.html").is_file()
    tests = problems.planted(load_dataset("wine")[0].iloc[:, :6], 4, variants="linear")
    expected = scores(benchmark([strongest], tests, verbose=False), "strongest")
    assert scores(BenchmarkResult.load("out"), "strongest") == pytest.approx(expected)
    assert len(Path("calls").read_text()) == 8

    # As a kill would leave it: one selection is cut short. The user's are all made again.
    next(Path("out/work/selections").glob("*/*.json")).write_text("[{")
    assert "Reused 31 of 40 rows" in call(*command)
    assert len(Path("calls").read_text()) == 16
    assert scores(BenchmarkResult.load("out"), "strongest") == pytest.approx(expected)

    Path("mine.py").write_text(MINE.replace("[:k]", "[:1]"))
    call(*command)
    assert BenchmarkResult.load("out").leaderboard.loc["strongest", "size"] == 1
    assert scores(BenchmarkResult.load("out/earlier/1"), "strongest") == pytest.approx(expected)

    assert "Reused" not in call(*command, "--force")


@pytest.mark.slow
def test_a_parameter_is_swept_and_repeats_give_the_spread_between_seeds():
    call("benchmark", "mine.py:some", "anova", *TABLE, "--param", "size=1,3", "--repeats", "3")
    rows = BenchmarkResult.load("results/benchmark").scores.groupby("selector")
    assert rows["n_selected"].mean()[["some (size=1)", "some (size=3)"]].tolist() == [1, 3]
    assert rows["param_value"].first()["some (size=3)"] == "3"
    spread = rows["spread"].mean()
    assert spread["some (size=3)"] > 0.01 > spread["anova"]


@pytest.mark.slow
def test_real_labels_give_benchmarks_rows_with_their_failures():
    real = ["--real", "--table", "wine", "--table", "iris", "--k", "1:2", "--seeds", "3"]
    call("benchmark", "mine.py:fussy", "anova", *real, "--variant", "linear")
    tests = problems.real({"wine": "wine", "iris": "iris"}, k=[1, 2], seeds=3, variants=["linear"])
    expected = benchmark(["mine.py:fussy", "anova"], tests, verbose=False).scores
    found = BenchmarkResult.load("results/benchmark").scores
    assert set(found["status"]) == {"ok", "error"}
    same = [name for name in expected if name not in ("selector", "dataset", "seconds")]
    pd.testing.assert_frame_equal(found[same], expected[same], check_dtype=False)


@pytest.mark.slow
def test_crashes_and_hangs_cost_one_problem_each():
    output = call("benchmark", "odd=mine.py:unsteady", "anova", *TABLE, "--time-limit", "2")
    assert "odd failed 4 of 8 times" in output
    rows = BenchmarkResult.load("results/benchmark").scores.query("selector == 'odd'")
    assert set(rows["status"]) == {"ok", "crashed", "timeout"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mine.py:Missing"], "mine.py has no 'Missing'"),
        (["jmi", "jmi"], "two selectors are called"),
        (["jmi", "--table", "iris"], "need 6 numeric columns"),
        (["jmi", "--target", "type"], "--target only has a meaning with --table"),
        (["jmi", "--quick", *TABLE], "--quick only has a meaning on the suite"),
        (["jmi", "--k", "3"], "--k only has a meaning with --real"),
        (["jmi", "--real"], "--real needs a --table"),
        (["jmi", "--real", "--table", "iris", "--k", "3:1"], "--k takes sizes"),
        (["jmi", "--param", "bins"], "expected NAME=VALUE"),
        (["jmi", "--track", "long"], "has no track 'long'"),
        (["jmi", "--track", "wide"], "--suite v1"),
        (["jmi", "--track", "real", *TABLE], "--real in place of --track real"),
        (["jmi", "--track", "varied", *TABLE], "--track is one of classification, regression"),
        (["mine.py:Missing", "-o", "study"], "study holds a workflow's results"),
    ],
)
def test_bad_input(arguments, cause):
    Path("study/store").mkdir(parents=True)
    assert cause in call("benchmark", *arguments, ok=False)


@pytest.mark.slow
def test_exported_problems_score_as_in_python_and_merge():
    call("export-problems", "--quick")
    listed, lines = pd.read_csv("problems/problems.csv"), ["Problem;Column"]
    assert list(listed) == ["problem", "file", "task", "k"]
    for problem in listed[1:].itertuples():
        table = pd.read_csv(Path("problems", problem.file))
        y = table.pop("y")
        lines += [
            f"{problem.problem};{name}" for name in table.columns[strongest(table, y, problem.k)]
        ]
    Path("from R.csv").write_text("\n".join(lines))
    output = call("score-selections", "from R.csv", "-o", "r")
    assert "Not citable" in output and "from R failed 1 of 29 times" in output

    call("benchmark", "mine.py:strongest", "--quick", "-o", "python")
    assert len(Path("calls").read_text()) == len(problems.suite(quick=True))
    shutil.copytree("python", "again")
    assert "as its author reported it" in call("merge", "r", "python", "again", "-o", "all")
    merged = BenchmarkResult.load("all")
    assert scores(merged, "from R") == [0, *scores(merged, "strongest")[1:]]
    assert set(merged.leaderboard["problems"]) == {29}
    assert "the output is the input" in call("merge", "r", "python", "-o", "r", ok=False)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("v1-classification-000,x1 17", "line 2: '17' is not among x1 to x144"),
        ("v1-classification-000,x145", "'x145' is not among"),
        ("v1-classification-900,x1", "is not among the problems"),
        ("iris,x1", "no suite has a problem 'iris'"),
        ("v1-classification-000,x1 x2\nv1-classification-000,x3", "more than one selection"),
        ("v1-classification-000,x1\nv1-classification-000,x1", "more than one selection"),
    ],
)
def test_bad_selections(row, cause):
    Path("chosen.csv").write_text(f"problem,columns\n{row}\n")
    assert cause in call("score-selections", "chosen.csv", ok=False)


def chosen_in(text):
    Path("chosen.csv").write_text(text)
    rows = score_selections(Path("chosen.csv"), "mine").scores.query("role == 'user'")
    rows = rows[rows["status"] == "ok"]
    return {(row.selector, row.problem[-2:]): row.columns for row in rows.itertuples()}


def test_lists_as_other_languages_write_them_and_na_as_one_failure():
    cells = ['c("x1", "x3")', '["x1", "x3"]', "[:x1, :x3]", 'String["x3", "x1"]', "['x1', 'x3']"]
    cells += ["character(0)", "NA", "missing", 'c("x1", NA)']
    names = [f"v1-classification-{10 * place:03}" for place in range(len(cells))]
    found = chosen_in(pd.DataFrame({"problem": names, "columns": cells}).to_csv())
    assert list(found.values()) == ["0 2"] * 5 + [""]


def test_two_methods_in_one_file_are_scored_apart_or_refused():
    rows = "".join(f"v1-classification-000,{n // 2},x{n + 1},{n % 2}\n" for n in range(4))
    found = chosen_in(f"problem,Method,column,rank\n{rows}")
    assert found == {("0", "00"): "0 1", ("1", "00"): "2 3"}
    with pytest.raises(InputError, match="'run' seems to tell several selections apart"):
        chosen_in(f"problem,run,column,rank\n{rows}")
