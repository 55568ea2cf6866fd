"""`featforge select`, and its file of costs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from featforge import InputError
from featforge.advice.inputs import read_costs
from featforge.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ph, depth = np.random.default_rng(0).normal(size=(2, 60)).round(3)
    table = {"id": range(60), "ph": ph, "depth": depth, "type": np.where(ph > 0, "clay", "peat")}
    pd.DataFrame(table).to_csv("soil.csv", index=False)
    return tmp_path


def run(*options):
    return CliRunner().invoke(main, ["select", "soil.csv", "--target", "type", *options])


def test_it_prints_the_answer_and_saves_it_beside_an_earlier_one(folder):
    (folder / "soil-selection").mkdir()
    (folder / "costs.csv").write_text("column,cost\nph,3\ndepth,1\nid,0\ntype,9\n")
    done = run("--hide", "id", "--costs", "costs.csv", "--repeats", "1")
    assert done.exit_code == 0, done.output
    assert "Keep 1 of the 2 columns: ph." in done.stdout and "That costs 3," in done.stdout
    assert not any((folder / "soil-selection").iterdir())
    saved = folder / "soil-selection-2"
    assert json.loads((saved / "selection.json").read_bytes())["columns"] == ["ph"]
    assert pd.read_csv(saved / "reduced.csv").equals(pd.read_csv("soil.csv")[["id", "ph", "type"]])
    assert (
        "featforge select soil.csv --target type --hide id" in (saved / "report.html").read_text()
    )


def test_a_run_that_ends_at_the_same_moment_gets_another_folder(folder, monkeypatch):
    mkdir = Path.mkdir

    def overtaken(path, *arguments, **keywords):
        if path == Path("soil-selection") and not path.exists():
            mkdir(path)
            (path / "report.html").write_text("the other run's")
        mkdir(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "mkdir", overtaken)
    assert run("--hide", "id", "--repeats", "1").exit_code == 0
    assert (folder / "soil-selection-2" / "selection.json").is_file()


def test_a_users_learner_scorer_and_splitter_on_a_console_without_chinese(folder):
    pd.read_csv("soil.csv").rename(columns={"ph": "酸度"}).to_csv("soil.csv", index=False)
    (folder / "mine.py").write_text(
        "from sklearn.linear_model import LogisticRegression\nmodel = LogisticRegression(C=9)\n"
    )
    options = "--learner mine.py:model --scoring neg_log_loss --tolerance 0.2 -j 2 --no-encode"
    options += " --cv sklearn.model_selection.StratifiedKFold --hide id --target type -o out"
    done = CliRunner(charset="latin-1").invoke(main, ["select", "soil.csv", *options.split()])
    assert done.exit_code == 0 and "\\u9178" in done.stdout, done.output
    record = json.loads((folder / "out" / "selection.json").read_bytes())
    assert (record["columns"], record["tolerance"]) == (["酸度"], 0.2)
    assert (record["learner"], record["metric"]) == ("your LogisticRegression", "neg_log_loss")


def test_refusals_come_before_the_work_and_name_options(folder):
    done = run()
    assert done.exit_code == 1 and "--hide" in done.output and "--as-feature" in done.output
    (folder / "report.html").write_text("mine")
    done = run("--hide", "id", "-o", ".")
    assert "already has a report.html" in done.output and "Selecting" not in done.output


@pytest.mark.parametrize(
    "text",
    [
        "column,cost\nph,2.5\nsoil depth,1200\n",
        "\ufeffTest;Price (€)\r\nPH ;2,5\r\nSoil Depth;1.200,00\r\n;\r\n",
        'column,cost\nph,$2.50\nsoil depth,"$1,200.00"\n',
        "name\tcost\tremark\nph\t2.5\tby strip\nsoil depth\t1200\t\n",
        "cost,column\n2.5,ph\n1200,soil depth\n",
        ",0\nph,2.5\nsoil depth,1200\n",
    ],
)
def test_costs_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "costs.csv").write_bytes(text.encode())
    costs, _ = read_costs(tmp_path / "costs.csv", ["ph", "soil depth", "colour"])
    assert costs == {"ph": 2.5, "soil depth": 1200}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ph,2\ndepth,5\n", "header"),
        ("ph,$2\ndepth,$5\n", "header"),
        ("ph,2\n", "header"),
        ("column,cost\nph,2\ndepht,5\n", "line 3.*did you mean 'depth'"),
        ("column,cost\nph,\ndepth,5\n", "line 2.*needs a cost"),
        ("column,cost\nph,-2\ndepth,5\n", "line 2.*needs a cost"),
        ("column,cost\nph,2\nPH,5\n", "line 3.*another cost"),
        ("column,cost\nph,dear\ndepth,5\n", "line 2"),
    ],
)
def test_a_doubtful_file_of_costs_is_refused(text, cause, tmp_path):
    (tmp_path / "costs.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_costs(tmp_path / "costs.csv", ["ph", "depth"])
