import json
import math

import pytest
from twins.tidy import make_run, store

from featforge import InputError
from featforge.reporting.outputs import clashing_datasets
from featforge.reporting.results import Results


@pytest.fixture
def folder(tmp_path):
    store(tmp_path, *make_run(("NA", "007"), selectors=("null", "1e3"), seeds=2))
    return tmp_path


def test_names_that_look_like_numbers_or_gaps_stay_names(folder):
    results = Results.load(folder)
    assert list(results["scores"]["dataset"].unique()) == ["NA", "007"]
    assert list(results.datasets["007"].scores["selector"].unique()) == ["null", "1e3"]
    assert results["scores"]["converged"].isna().all()


def test_an_absent_file_is_an_empty_table(folder):
    assert Results.load(folder)["audit"]["visibility"].empty


def test_a_file_from_before_a_column_existed_opens_with_it_empty(folder):
    (folder / "scores.csv").write_text(
        "status,selector,seed,variant,dataset,accuracy\nok,'=1+1,0,original,NA,0.5\n"
    )
    (row,) = Results.load(folder)["scores"].to_dict("records")
    assert (row["selector"], row["accuracy"], row["message"]) == ("=1+1", 0.5, "")
    assert math.isnan(row["surplus"])


def test_the_test_ratio_comes_from_the_stored_splits(folder):
    (folder / "splits.csv").write_text("dataset,seed,row,part\nNA,0,0,test\nNA,0,1,train\n")
    results = Results.load(folder)
    assert [dataset.test_ratio for dataset in results.datasets.values()] == [1, 3 / 7]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("run.json", None, "run.json is missing"),
        ("scores.csv", None, "scores.csv is missing"),
        ("run.json", "{", "damaged"),
        ("run.json", json.dumps({"format": 2}), "format 2"),
        ("scores.csv", "", "damaged"),
        ("scores.csv", "dataset,variant\n", "no column 'seed'"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(folder, name, text, cause):
    if text is None:
        (folder / name).unlink()
    else:
        (folder / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        Results.load(folder)["scores"]


def test_datasets_whose_figures_would_collide_are_named():
    names = ["wine", "wine_supplement", "iris_supplement", "figure1_mappings"]
    assert clashing_datasets(names) == ["wine_supplement", "figure1_mappings"]
