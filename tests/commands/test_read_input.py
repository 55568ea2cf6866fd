import pytest

from featforge import InputError
from featforge.commands._tables import read_input


@pytest.fixture
def soil(tmp_path):
    (tmp_path / "soil.csv").write_text("type,ph,clay\nloam,6.3,44\nsand,6.7,16\n")
    return str(tmp_path / "soil.csv")


def test_no_column_is_dropped_as_a_guessed_target(soil):
    X, y = read_input(soil, None)
    assert (list(X), y, X.attrs["title"]) == (["type", "ph", "clay"], None, "soil")
    assert "No --target" in X.attrs["notes"][0]
    with pytest.raises(InputError, match="name the column to predict with --target"):
        read_input(soil, None, needs_target=True)


def test_a_named_or_bundled_target_is_set_apart(soil):
    X, y = read_input(soil, "TYPE", needs_target=True)
    assert (list(X), y.name) == (["ph", "clay"], "type")
    X, y = read_input("Iris", None, needs_target=True)
    assert (X.shape, y.nunique(), X.attrs["task"]) == ((150, 4), 3, "classification")


def test_a_series_of_columns_needs_no_target(tmp_path):
    (tmp_path / "t.csv").write_text(",x1,x2,x3,x4\np,1,2,3,4\nq,7,5,8,6\n")
    assert list(read_input(str(tmp_path / "t.csv"), None)[0]) == ["x1", "x2", "x3", "x4"]
