import numpy as np
import pandas as pd
import pytest

from featforge import InputError
from featforge.data.roles import find_columns, non_sources
from featforge.data.table import check_table

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "Unnamed: 0": range(12),
        "id": RNG.permutation(12),
        "a": RNG.normal(size=12),
        "town": list("xyz") * 4,
        "flat": 1,
        "rare": [1.0, 2.0] + [np.nan] * 10,
    },
    index=pd.Index(range(100, 112), name="sample"),
)


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "Unnamed: 0.1", "...1", "rownames"])
def test_row_labels_are_neither_features_nor_sources(name):
    table = TABLE.rename(columns={"Unnamed: 0": name})
    assert check_table(table, [0, 1] * 6, hide="ID").names == ["a", "town", "flat", "rare"]
    assert non_sources(table) == {
        name: "excluded",
        "town": "not numeric",
        "flat": "constant",
        "rare": "nearly empty",
    }


def test_columns_are_found_by_name_or_position_and_row_labels_may_be_named():
    assert find_columns(TABLE, ["A", -1, "", "Sample"]) == ["a", "rare"]
    assert find_columns(pd.DataFrame(columns=[850, 852, 854]), [852, "854", 0]) == [852, 854, 850]
    with pytest.raises(InputError, match="hidden column 'twn' is not in the table; did you mean"):
        find_columns(TABLE, ["twn"], "hidden column")
    with pytest.raises(InputError, match="names or positions, not 6"):
        find_columns(TABLE, 6)
