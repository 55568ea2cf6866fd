"""What is particular to each format, and the limits."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.styles import Font
from scipy.io import savemat
from scipy.sparse import csc_array
from twins.frames import read_frame

from featforge import InputError, read_table
from featforge.data import formats, layout, reading, sheet, workbook
from featforge.data.reading import read_sheet

pytestmark = pytest.mark.filterwarnings("error")

TABLE = {"a": [1.5, 2.5], "b": [2, 3], "kind": ["x", "y"]}
ARFF = "@relation r\n@attribute a real\n@attribute b real\n@attribute kind {x,y}\n@data\n"
KEEL = """\
@relation k
@attribute kind{x, y}
@attribute a real [0.0, 9.0]
@attribute b integer[0,9]
@inputs a, b
@outputs kind
@data
x, 1.5, 2
y, 2.5, 3
"""


def assert_table(path):
    X, y = read_table(path)
    assert X.assign(**{y.name: y}).to_dict("list") == TABLE
    assert y.name == "kind"


def saved_book(path, rows, merged=(), edits=()):
    """Save a workbook, with some of its XML as another program would write it."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    book.active["XFD2"].font = book.active["A1048576"].font = Font(bold=True)
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for old, new in edits:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv.gz", gzip.compress(b"a\tb\tkind\n1.5\t2\tx\n2.5\t3\ty\n", mtime=0)),
        ("t.csv.BZ2", bz2.compress(b"a,b,kind\n1.5,2,x\n2.5,3,y\n")),
        ("t.arff.xz", lzma.compress(f"{ARFF}1.5,2,x\n2.5,3,y\n".encode())),
        ("tabs.arff", f"{ARFF}1.5\t2\t'x'\n2.5,3\ty\n"),
        ("spaces.arff", f"{ARFF}1.5 2 x\n2.5  3 y\n"),
        ("keel.dat", KEEL),
        ("text.mat", "a\tb\tkind\n1.5\t2\tx\n2.5\t3\ty\n"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_each_format_gives_the_table(saved, name, content):
    assert_table(saved(content, name))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.arff", f"{ARFF}1,2,x,{{5}}\n", "line 6: instance weights"),
        ("t.arff", f"{ARFF}{{0 1, 2 y}}, {{0.5}}\n", "line 6: instance weights"),
        ("t.txt", "+1 1:5.8 3:4e-2\n-1 2:3\n", "LIBSVM"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "can't be read or unpacked"),
        ("t.csv.xz", "a,b\n1,2\n", "can't be read or unpacked"),
        *(
            (f"t.{s}", b"\0\xc2\xea", f"{s} files can't be")
            for s in ("sas7bdat", "xpt", "por", "zsav")
        ),
        (
            "t.txt",
            '!Series_title\t"T"\n\n!Sample_title\t"a"\t"b"\n',
            "GEO file, with its genes in rows",
        ),
        ("t.soft", "^DATABASE = Geo\n!Database_name = GEO\n", "GEO file"),
        ("t.tar.gz", "x", "unpack the table first"),
        ("t.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM", "save the file with -v7"),
        ("t.mat", b"MATLAB 5.0".ljust(124) + b"\0\1IMdamaged", "not a readable MATLAB"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_read_is_refused_by_name(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, name))


def test_what_a_sparse_row_leaves_out_is_the_first_value_even_if_empty(saved):
    text = ARFF.replace("{x,y}", "{'',u}") + "{0 1}\n{2 u}\n1,2,''\n"
    assert read_frame(saved(text, "t.arff"))["kind"].isna().tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("variables", "target"),
    [
        ({"X": [[1.5, 2], [2.5, 3]], "Y": [[1.0], [-1.0]]}, [1, -1]),
        ({"fea": csc_array([[1.5, 2], [2.5, 3]]), "gnd": [0.5, 2]}, [0.5, 2]),
        ({"x": [[1.5, 2], [2.5, 3]], "y": np.array(["no", "yes"], dtype=object)}, ["no", "yes"]),
    ],
)
def test_matlab(tmp_path, variables, target):
    savemat(tmp_path / "t.mat", variables | {"about": "a note"}, do_compression=True)
    X, y = read_table(tmp_path / "t.mat")
    pd.testing.assert_frame_equal(X, pd.DataFrame({"x1": TABLE["a"], "x2": TABLE["b"]}))
    pd.testing.assert_series_equal(y, pd.Series(target), check_names=False)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": np.eye(2)}, "a matrix X and a target Y, but has 'A'"),
        ({"X": np.ones((3, 2)), "Y": [1, 2]}, "samples are in columns, so transpose X"),
        ({"X": np.ones((3, 4)), "Y": [1, 2]}, "one value for each row$"),
        ({"X": csc_array((2, 200_000)), "Y": [1, 2]}, "the limit is 100,000"),
        ({"X": [[1, 2], [np.inf, 3]], "Y": [1, 2]}, "row 2, column 'x1': 'inf' is an infinity"),
    ],
)
def test_matlab_that_is_no_table(tmp_path, variables, message):
    savemat(tmp_path / "t.mat", variables)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.mat")


def test_cells_merged_downwards_fill_their_rows(tmp_path):
    rows = [["Survey"], ["a", "b", "kind"], [], [1, 7, "x"], [2], [3, None, "y"], [4, 8]]
    merged = ["A1:C1", "A2:A3", "B2:B3", "C2:C3", "B4:B6", "C4:C5", "C6:C9"]
    frame = read_frame(saved_book(tmp_path / "t.xlsx", rows, merged))
    assert frame.to_dict("list") == {"a": [1, 2, 3, 4], "b": [7, 7, 7, 8], "kind": list("xxyy")}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["7,2", "7,83"], ["870", "1.250"], [870, 1250]),
        (["7.2", "7.83"], ["870", "1.250"], [870, 1.25]),
        (["7.2", "7.83"], ["870", "1,250"], [870, 1250]),
        (["7,2", "7,83"], [870, 1.125], [870, 1.125]),
        ([1, 2], [870, 1.125], [870, 1.125]),
        ([7.2, 7.83], ["870", "1.250"], None),
        ([7.2, 7.83], ["870", "1,250"], [870, 1250]),
    ],
)
def test_only_text_cells_say_how_a_workbooks_text_is_written(tmp_path, first, second, expected):
    path = saved_book(tmp_path / "t.xlsx", [("a", "b"), *zip(first, second, strict=True)])
    if expected:
        assert read_frame(path)["b"].tolist() == expected
    else:
        with pytest.raises(InputError, match=r"row 3, column 'b': .* may have a decimal mark"):
            read_frame(path)


def test_placeholder_zeros_are_refused_and_computed_ones_are_not(tmp_path):
    rows, path = [["a", "b"], [1, "=A2-1"], [1, "=A3-1"]], tmp_path / "t.xlsx"
    zeros = (b"</f><v />", b"</f><v>0</v>")
    with pytest.raises(InputError, match="formula in cell B2 has no stored result"):
        read_frame(saved_book(path, rows, edits=[zeros]))
    computed = (b'fullCalcOnLoad="1"', b"")
    assert read_frame(saved_book(path, rows, edits=[zeros, computed]))["b"].tolist() == [0, 0]
    given = (b"A3-1</f><v>0", b"A3+1</f><v>2")
    assert read_frame(saved_book(path, rows, edits=[zeros, given]))["b"].tolist() == [0, 2]


def test_a_worksheet_is_measured_by_its_values_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 200)
    monkeypatch.setattr(workbook, "_CHUNK", 3000)
    rows = [["a", "b"], *[[1, "x"]] * 200]
    assert len(read_frame(saved_book(tmp_path / "t.xlsx", rows))) == 200
    monkeypatch.delattr(workbook._Page, "read")
    with pytest.raises(InputError, match="limit of 200 cells"):
        read_frame(saved_book(tmp_path / "t.xlsx", [*rows, [2, "y"]]))


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["p", "q"]),
        pd.Index([7, 3], name="id"),
        pd.MultiIndex.from_tuples([("p", 7), ("p", 3)], names=["site", None]),
    ],
)
def test_a_parquet_index_is_row_labels(tmp_path, index):
    pd.DataFrame(TABLE, index=index).to_parquet(tmp_path / "t.parquet")
    assert_table(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")[0].index.tolist() == index.tolist()


def test_parquet_numbers_never_become_text(tmp_path, monkeypatch):
    single = np.random.default_rng(0).normal(size=3).astype(np.float32)
    columns = {"a": [0.1, None, 1e300], "b": single, "c": [1, None, 3], "d": np.int8([1, 2, 3])}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    monkeypatch.setattr(formats, "_cells", lambda column: pytest.fail("spelled out"))
    X, y = read_table(tmp_path / "t.parquet")
    expected = columns | {"b": [float(str(value)) for value in single], "d": [1, 2, 3]}
    pd.testing.assert_frame_equal(X.join(y), pd.DataFrame(expected), check_exact=True)


@pytest.mark.parametrize("encode", [lambda column: column, pa.Array.dictionary_encode])
def test_parquet_text_that_unpacks_past_the_limit(tmp_path, monkeypatch, encode):
    pq.write_table(pa.table({"a": encode(pa.array(["x" * 100] * 1000))}), tmp_path / "t.parquet")
    monkeypatch.setattr(formats, "_MAX_TEXT", 50_000)
    with pytest.raises(InputError, match="its text unpacks past the limit"):
        read_frame(tmp_path / "t.parquet")


def test_a_packed_file_is_measured_unpacked(saved, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        read_frame(saved(gzip.compress(b"a,b\n" + b"1,2\n" * 250), "t.csv.gz"))


@pytest.mark.parametrize(
    ("header", "row", "rows"),
    [("a\n", "1\n\n", 600), ("a b c\n", "1   2 3\n", 300), ("a,b,c\r", "1,2,3\r", 300)],
)
def test_long_text_is_refused_before_it_is_parsed(saved, monkeypatch, header, row, rows):
    monkeypatch.setattr(sheet, "MAX_CELLS", 600)
    assert len(read_frame(saved(header + row * rows))) == rows
    monkeypatch.delattr(layout, "_parse_regular")
    monkeypatch.delattr(layout, "_parse_rows")
    with pytest.raises(InputError, match="limit of 600 cells"):
        read_frame(saved(header + row * (rows + 1)))


def test_only_an_augmented_table_gets_wider_limits(saved, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_COLUMNS", 2)
    augmented = saved("a,gprfc_1_1,gprfc_1_2,gprfc_1_3\n1,2,3,4\n")
    assert len(read_sheet(augmented, augmented=True).names) == 4
    with pytest.raises(InputError, match="the limit is 2"):
        read_sheet(augmented)
    with pytest.raises(InputError, match="the limit is 2"):
        read_sheet(saved("a,b,c,d\n1,2,3,4\n"), augmented=True)


def test_the_target_does_not_count_as_a_column(saved, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_COLUMNS", 2)
    assert_table(saved("a,b,kind\n1.5,2,x\n2.5,3,y\n"))
