"""Numbers with words or units among them, in files and in memory."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from featforge import InputError, read_table
from featforge.data.encoding import typed_frame

pytestmark = pytest.mark.filterwarnings("error")

VALUES = [i + 0.25 for i in range(12)]
TEXT = list(map(str, VALUES))
ERRORS = [f"molecule {i} has no fluorine" for i in range(20)]

NUMBERS = {
    "one word": (["n.d.", *TEXT], [np.nan, *VALUES]),
    "mostly errors": (TEXT + ERRORS, VALUES + [np.nan] * 20),
    "a rare word among few numbers": ([*"123" * 4, "refused"], [1, 2, 3] * 4 + [np.nan]),
    "decimal commas": (["x", *(cell.replace(".", ",") for cell in TEXT)], [np.nan, *VALUES]),
    "per cent": ([f"{cell}%" for cell in TEXT], VALUES),
    "a unit": (["lost", *(f"{cell} mg/L" for cell in TEXT)], [np.nan, *VALUES]),
    "accounts": (["(1,250.50)", "3.25-", "7"], [-1250.5, -3.25, 7]),
    "full width": (["\uff16\uff0e\uff15", "lost", *TEXT], [6.5, np.nan, *VALUES]),
    "a bare zero": (["0", *(f"{cell} bhp" for cell in TEXT)], [0, *VALUES]),
    "rupees": (["Rs45200", "Rs 1,11,850", "Rs7"], [45200, 111850, 7]),
    "a currency's code": (["USD 4.50", "USD 12", "USD7"], [4.5, 12, 7]),
    "a unit of two words": ([f"{cell} sq ft" for cell in TEXT], VALUES),
    "a unit with a power": ([f"{cell} kg/m2" for cell in TEXT], VALUES),
    "a plural": (["1 year", "2 years", "30 years"], [1, 2, 30]),
    "money": (["$1,250.50", "-$3.00", "$7"], [1250.5, -3, 7]),
}
CATEGORIES = {
    "doors": ["2", "3", "4", "more"] * 3,
    "a rare open class": [*"012" * 4, "3+"],
    "doses": ["0.5", "1.5", "control"] * 4,
    "ranges": [f"{i}-{i + 4}" for i in range(0, 60, 5)],
    "versions": [f"1.{minor}.10" for minor in range(12)],
    "names": [f"P{i}" for i in range(12)],
    "codes": [*map(str, range(10)), *"abcdefghijkl"],
}


def as_numbers(column):
    frame, notes = typed_frame(column.to_frame(column.name or "a"))
    return frame.iloc[:, 0].set_axis(column.index).rename(column.name), " ".join(notes) or None


def table(saved, cells, name="a"):
    other = "b" if name == "a" else "a"
    rows = "".join(f"{i % 2}\t{cell}\n" for i, cell in enumerate(cells))
    return saved(f"{other}\t{name}\n{rows}")


@pytest.mark.parametrize("case", NUMBERS)
def test_numbers_are_numbers_in_a_file_and_in_memory(saved, case):
    cells, expected = NUMBERS[case]
    with pytest.warns(UserWarning, match="Read .*'a'"):
        X, _ = read_table(table(saved, cells), "b")
    np.testing.assert_array_equal(X["a"], expected)
    for dtype in (object, "str"):
        given = pd.Series(cells, index=range(5, 5 + len(cells)), name="a", dtype=dtype)
        column, note = as_numbers(given)
        np.testing.assert_array_equal(column, expected)
        assert column.index.equals(given.index)
        assert "'a'" in note


@pytest.mark.parametrize("case", CATEGORIES)
def test_categories_stay_as_they_are(saved, case):
    X, _ = read_table(table(saved, CATEGORIES[case]), "b")
    assert X["a"].tolist() == CATEGORIES[case]
    column, note = as_numbers(pd.Series(CATEGORIES[case]))
    assert (column.tolist(), note) == (CATEGORIES[case], None)


@pytest.mark.parametrize("word", ["<0.01", "about 2", "12a", "3.5 kg"])
def test_a_value_that_a_gap_would_lose_is_kept_and_then_refused(saved, word):
    with pytest.warns(UserWarning, match=f"line 14, column 'a': '{word}' is not a number"):
        X, _ = read_table(table(saved, [*TEXT, word]), "b")
    assert X["a"].tolist() == [*TEXT, word]
    with pytest.raises(InputError, match=f"row 13, column 'a': '{word}' is not a number"):
        as_numbers(X["a"])


def test_the_dtype_does_not_make_text_of_numbers():
    for given in (
        pd.Series([*VALUES, None], dtype=object),
        pd.Series([*TEXT, None], dtype="str"),
        pd.Series([*TEXT, None], dtype=pd.ArrowDtype(pa.string())),
    ):
        column, note = as_numbers(given)
        pd.testing.assert_series_equal(column, pd.Series([*VALUES, np.nan]))
        assert note is None
    assert as_numbers(pd.Series(range(20), dtype="category"))[0].dtype == "category"


def test_a_target_of_measurements_has_gaps_but_numbered_classes_keep_their_words(saved):
    measured = [i / 8 for i in range(40)]
    _, y = read_table(table(saved, [*measured, "NA"], "y"))
    np.testing.assert_array_equal(y, [*measured, np.nan])
    classes = [*map(str, range(12)), "other"]
    assert read_table(table(saved, classes, "y"))[1].tolist() == classes
