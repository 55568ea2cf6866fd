import numpy as np
import pytest

from featforge._errors import InputError, list_names, whole_number


@pytest.mark.parametrize("value", [True, np.True_, 2.0, "2", None, 0, 10])
def test_anything_but_a_whole_number_in_range_is_refused_by_name(value):
    with pytest.raises(InputError, match=r"^folds must be a whole number from 1 to 9, not "):
        whole_number("folds", value, 1, 9)


def test_a_numpy_integer_becomes_an_int():
    assert repr(whole_number("seed", np.uint8(0), least=0)) == "0"


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ([], ""),
        (["a, b"], "'a, b'"),
        ("abc", "'a', 'b' and 'c'"),
        ("abcd", "'a', 'b' and 2 more"),
    ],
)
def test_names_are_listed_up_to_a_limit(names, text):
    assert list_names(names, most=2) == text
