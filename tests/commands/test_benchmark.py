"""`featforge benchmark`, and the commands for selectors in other languages."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from featforge import BenchmarkResult, benchmark, load_dataset, problems
from featforge.cli import main

MINE = """
import os, time
import numpy as np

def strongest(X, y, k):
    with open("calls", "a") as calls:
        calls.write(".")
    return np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1]), kind="stable")[:k]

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
    return np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1]), kind="stable")[:k]


def scores(result, name):
    return result.scores.query("selector == @name and not twin")["score"].tolist()


def test_a_table_gives_benchmarks_scores_and_goes_on_where_it_was():
    command = ["benchmark", "mine.py:strongest", "anova", *TABLE, "-o", "out"]
    assert "strongest is undecided against anova" in call(*command, "-j", "2")
    assert Path("out/report.html").is_file()
    tests = problems.planted(load_dataset("wine")[0].iloc[:, :6], 4, variants="linear")
    expected = scores(benchmark([strongest], tests, verbose=False), "strongest")
    assert scores(BenchmarkResult.load("out"), "strongest") == pytest.approx(expected)
    assert len(Path("calls").read_text()) == 8

    # As a kill would leave it: the last of its rows is cut short, and all after it are missing.
    text = Path("out/progress.jsonl").read_text()
    Path("out/progress.jsonl").write_text(text[: text.rindex('"selector": "strongest"')])
    call(*command)
    assert len(Path("calls").read_text()) == 9
    assert scores(BenchmarkResult.load("out"), "strongest") == pytest.approx(expected)

    Path("mine.py").write_text(MINE.replace("[:k]", "[:1]"))
    call(*command)
    assert BenchmarkResult.load("out").leaderboard.loc["strongest", "size"] == 1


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
        (["jmi", "--quick", *TABLE], "--quick only has a meaning without --table"),
    ],
)
def test_bad_input(arguments, cause):
    assert cause in call("benchmark", *arguments, ok=False)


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
    output = call("score-selections", "from R.csv", "--quick", "-o", "r")
    assert "Not citable" in output and "from R failed 1 of 22 times" in output

    call("benchmark", "mine.py:strongest", "--quick", "-o", "python")
    assert len(Path("calls").read_text()) == 33
    shutil.copytree("python", "again")
    assert "as its author reported it" in call("merge", "r", "python", "again", "-o", "all")
    merged = BenchmarkResult.load("all")
    assert scores(merged, "from R") == [0, *scores(merged, "strongest")[1:]]
    assert set(merged.leaderboard["problems"]) == {22}
    assert "the output is the input" in call("merge", "r", "python", "-o", "r", ok=False)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("v1-classification-000,x1 17", "line 2: '17' is not among x1 to x144"),
        ("v1-classification-000,x145", "'x145' is not among"),
        ("v1-classification-900,x1", "is not among the problems"),
        ("iris,x1", "the suite has no problem 'iris'"),
    ],
)
def test_bad_selections(row, cause):
    Path("chosen.csv").write_text(f"problem,columns\n{row}\n")
    assert cause in call("score-selections", "chosen.csv", ok=False)
