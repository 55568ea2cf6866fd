from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest

from featforge import InputError, load_dataset
from featforge.data.catalogue import DATASETS


def named(suffix):
    return [name for name, entry in DATASETS.items() if entry.path.suffix == suffix]


def test_the_catalogue_and_the_credit_cover_every_file():
    folder = DATASETS["iris"].path.parent
    credit = (folder / "README.md").read_text(encoding="utf-8")
    assert {entry.path for entry in DATASETS.values()} == set(folder.glob("*.[ca]*"))
    assert [entry.paper for entry in DATASETS.values()] == [1] * 7 + [2] * 11 + [None] * 10
    for entry in DATASETS.values():
        cells = f"`{entry.file}`", f"{entry.rows:,}", str(entry.columns), entry.credit
        assert " | ".join([*cells, entry.doi or ""]) in credit


@pytest.mark.parametrize("name", named(".csv") + named(".gz"))
def test_csv_datasets_read_as_pandas_reads_them(name):
    X, y = load_dataset(name)
    expected = pd.read_csv(DATASETS[name].path)
    assert X.shape == (DATASETS[name].rows, DATASETS[name].columns)
    pd.testing.assert_frame_equal(X.join(y), expected, check_exact=True)
    entry, repeats = DATASETS[name], expected.duplicated().sum()
    assert X.attrs["task"] == entry.task
    if entry.task == "regression":
        assert pd.api.types.is_numeric_dtype(y)
    if repeats:
        assert entry.leak.startswith(f"{repeats} row")


@pytest.mark.parametrize("name", named(".arff"))
def test_arff_datasets_read_as_liac_arff_reads_them(name):
    X, y = load_dataset(name)
    table, expected = X.join(y), arff.loads(DATASETS[name].path.read_text(encoding="utf-8"))
    assert X.shape == (DATASETS[name].rows, DATASETS[name].columns)
    assert list(table) == [column for column, _ in expected["attributes"]]
    for position, (column, kind) in enumerate(expected["attributes"]):
        values = [row[position] for row in expected["data"]]
        if isinstance(kind, list):
            assert list(table[column].cat.categories) == kind
            assert [None if pd.isna(value) else value for value in table[column]] == values
        else:
            np.testing.assert_array_equal(table[column], np.array(values, dtype=float))


def test_names_have_any_case_and_a_wrong_one_lists_the_rest():
    assert load_dataset("Wine")[0].attrs["credit"] == "Aeberhard and Forina"
    with pytest.raises(InputError, match=r"'vine'.*wine"):
        load_dataset("vine")


def test_the_manual_lists_every_dataset_as_the_catalogue_does():
    page = (Path(__file__).parents[2] / "docs/tables.md").read_text(encoding="utf-8")
    for name, entry in DATASETS.items():
        listed = f"`{name}` ({entry.rows:,}\N{MULTIPLICATION SIGN}{entry.columns})"
        (line,) = (line for line in page.splitlines() if listed in line)
        assert ("For regression" in line) == (entry.task == "regression")
        assert ("first paper" in line, "second paper" in line) == (
            entry.paper == 1,
            entry.paper == 2,
        )
