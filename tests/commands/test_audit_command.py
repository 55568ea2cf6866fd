"""`featforge audit`, on what `featforge augment` wrote."""

import shutil

import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from featforge import Recipe, audit
from featforge.cli import main


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    done = run("augment", "iris", "-o", folder / "out.csv", "--quick", "--objective", "adversarial")
    assert done.exit_code == 0, done.output
    return folder


@pytest.fixture
def folder(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_it_prints_and_writes_the_librarys_audit(folder):
    done = run("audit", "out.csv", "--seed", 3)
    assert done.exit_code == 0, done.output
    expected = audit(pd.read_csv("out.csv"), Recipe.load("out.recipe.json"), random_state=3)
    pd.testing.assert_frame_equal(pd.read_csv("out.audit.csv"), expected, atol=1e-8)
    assert f"would catch {(expected['visibility'] > 0.3).sum()} at 0.3" in done.stdout
    assert "gpmvrfc_2_10" in done.stdout
    with Image.open("out.audit.png") as plot:
        assert plot.width > 1000


def test_a_table_saved_by_a_spreadsheet_gives_the_same_audit(folder):
    pd.read_csv("out.csv").rename(columns=str.upper).to_csv("B.CSV", sep=";", decimal=",")
    assert run("audit", "out.csv").exit_code == 0
    assert run("audit", "B.CSV", "--recipe", "out.recipe.json", "-o", "b2.csv").exit_code == 0
    assert (folder / "b2.csv").read_bytes() == (folder / "out.audit.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: there is no such file"),
        (["plain.csv"], "name it with --recipe"),
        (["plain.csv", "--recipe", "out.recipe.json"], "gpmvrfc_1_1"),
        (["out.csv", "-o", "out.csv"], "the output is the input"),
        (["out.csv", "--max-rows", 3], "max_rows must be a whole number of 10 or more"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(folder, arguments, message):
    pd.read_csv("out.csv").iloc[:, :5].to_csv("plain.csv", index=False)
    before = sorted(folder.iterdir())
    done = run("audit", *arguments)
    assert done.exit_code == 1
    assert message in done.stderr
    assert sorted(folder.iterdir()) == before
