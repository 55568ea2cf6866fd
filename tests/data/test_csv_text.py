import csv
import io

import numpy as np
import pandas as pd
import pytest

from featforge.data.csv_text import compose_csv, parse_csv

FORMULAS = ["=1+1", " +1", "-x", "@sum", "\t=1", "\rx", "'=1+1", "''-1"]
WORDS = ["a\rb", "a\r\nb", 'say "x",\ny', "'tis", "007", "NA", "", "a=b"]


@pytest.mark.parametrize("kind", ["str", object, "category"])
def test_names_stay_text_and_read_back(kind, tmp_path):
    names = FORMULAS + WORDS
    frame = pd.DataFrame({"=name": pd.Series(names, dtype=kind), "x": -0.25})
    frame.loc[0, "x"] = np.nan
    text = compose_csv(frame)
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    assert header == ["'=name", "x"]
    assert [row[0] for row in rows] == [f"'{name}" for name in FORMULAS] + WORDS
    assert rows[1][1] == "-0.25"
    assert frame["=name"].tolist() == names

    (tmp_path / "t.csv").write_bytes(text.encode())
    back = parse_csv(tmp_path / "t.csv", text=["=name", "absent"])
    pd.testing.assert_frame_equal(back, frame.astype({"=name": "str"}))


def test_a_table_without_rows_keeps_its_header():
    text = compose_csv(pd.DataFrame(columns=["-a", "b"]))
    assert text == "'-a,b\n"
    assert list(parse_csv(io.StringIO(text), text=["b"])) == ["-a", "b"]
