import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from twins.frames import read_frame

from featforge import InputError, read_table
from featforge.data import reading, sheet
from featforge.data.csv_text import plain_csv

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*'007' has a leading zero", "ignore:.*(Skipped the title|Read the worksheet)"
)

CLEAN = """\
id,town,weight,income,score,class
007,Zoë,61.5,1250,-0.25,yes
012,Oslo,,23000,1.125,NA
103,NA,90.1,870,3,no
"""
EXPECTED = pd.DataFrame(
    {
        "id": pd.Categorical(["007", "012", "103"]),
        "town": pd.Categorical(["Zoë", "Oslo", "NA"]),
        "weight": [61.5, np.nan, 90.1],
        "income": [1250, 23000, 870],
        "score": [-0.25, 1.125, 3],
        "class": ["yes", "NA", "no"],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def assert_clean(path):
    X, y = read_table(path, target="CLASS")
    pd.testing.assert_frame_equal(X.join(y), EXPECTED, check_exact=True)


SPELLINGS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "semicolons with points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs with decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", ").replace("Oslo", '"Oslo"'),
    "spaces around cells": CLEAN.replace(",", " , "),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Survey\n\n" + CLEAN,
    "title with commas": "Survey, spring, 2024\nExported by Ann\n" + CLEAN,
    "padded title": "Survey;;;;;\n;;;;;\n" + EUROPEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "empty margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "thousands": CLEAN.replace("1250", '"1,250"').replace("23000", '"23,000"'),
    "European thousands": EUROPEAN.replace("1250", "1.250").replace("23000", "23.000"),
    "typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "NA among numbers": CLEAN.replace(",,", ",NA,"),
    "Excel error among numbers": CLEAN.replace(",,", ",#DIV/0!,"),
    "Excel's unknown name among numbers": CLEAN.replace(",,", ",#NAME?,"),
    "spaces": CLEAN.replace(",,", ",?,").replace(",", " "),
    "spaces with decimal commas": EUROPEAN.replace(";;", ";?;").replace(";", " "),
    "aligned": "  " + CLEAN.replace(",,", ",?,").replace(",", "   ").replace("\n", " \n  "),
    "a title of six words over tabs": "The survey of the six towns\n" + CLEAN.replace(",", "\t"),
    "everything": "\ufeffSurvey\r\n\r\n" + EUROPEAN.replace("\n", "\r\n;;;;;\r\n"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table(saved, spelling):
    assert_clean(saved(SPELLINGS[spelling]))


@pytest.mark.parametrize(
    "title", ["Survey", "Survey,", "Survey, spring", "Survey, spring, 2024, v2"]
)
def test_a_title_over_a_narrow_table(saved, title):
    frame = read_frame(saved(f"{title}\na,b,c\n1,2,x\n3,4,y\n5,6,y\n"))
    assert frame.to_dict("list") == {"a": [1, 3, 5], "b": [2, 4, 6], "c": ["x", "y", "y"]}


@pytest.mark.parametrize("header", [",a,b", "0,1,2", "2019,2020,class", "1,b,c"])
def test_headers_with_blanks_or_numbers_are_headers(saved, header):
    frame = read_frame(saved(f"{header}\n5,1.5,2\n6,2.5,3\n"))
    assert list(frame) == header.split(",")
    assert len(frame) == 2


def test_a_table_of_words_with_gaps_keeps_its_header(saved):
    frame = read_frame(saved(",a,b\nr,x,y\ns,x,y\nt,y,\n"))
    assert list(frame) == ["", "a", "b"]
    assert len(frame) == 3


def test_floats_and_text_survive_writing_and_reading(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=6) * 10.0 ** rng.integers(-30, 30, size=6)})
    frame["text"] = pd.Categorical(["a,b", 'say "hi"', "two\nlines", "a\rb", "x;\r\ny", "=1+1"])
    (tmp_path / "out.csv").write_bytes(plain_csv(frame).encode())
    pd.testing.assert_frame_equal(read_frame(tmp_path / "out.csv"), frame, check_exact=True)


def test_long_integers_keep_every_digit(saved):
    big, huge = 2**53 + 1, 10**25 + 1
    frame = read_frame(saved(f"a,b,c\n{big},{big},{huge}\n1,,2\n"))
    assert frame.iloc[0].tolist() == [big, big, str(huge)]


def test_na_is_a_class_even_among_numbers(saved):
    _, y = read_table(saved("a,class\n1,1\n2,NA\n3,2\n4,?\n"))
    assert y[:3].tolist() == ["1", "NA", "2"]
    assert y.isna().tolist() == [False, False, False, True]


def test_a_list_beside_decimal_points_stays_text(saved):
    assert read_frame(saved('a,b\n1.5,"1,2"\n2.5,3\n'))["b"].tolist() == ["1,2", "3"]


def test_the_exact_target_wins_over_another_case(saved):
    path = saved("Class,class,b\n1,2,3\n")
    assert read_table(path, "Class")[1].tolist() == [1]
    with pytest.raises(InputError, match="could be any of 'Class' and 'class'"):
        read_table(path, "CLASS")


ARFF = """\
% A comment
@RELATION 'my table'
@ATTRIBUTE\t'leaf size'\tINTEGER  % cm
@attribute colour{ red , 'dark green',"it's", '5%, or so' , unused}
@attribute seen date "yyyy-MM-dd"
@attribute note string
@attribute class { NA, b , a}

@data
1.5, 'dark green' , 2024-01-02, 'a, b', a
?,"it's",?,007, 'NA'  % checked
3 , ' red ','2024-01-03','it\\'s',b
{1 '5%, or so', 2 ?, 3 x}
"""


def test_arff_ignores_spaces_and_quotes_and_keeps_declared_values(saved):
    X, y = read_table(saved(ARFF, "table.ARFF"), "Class")
    np.testing.assert_array_equal(X["leaf size"], [1.5, np.nan, 3, 0])
    assert list(X["colour"].cat.categories) == ["red", "dark green", "it's", "5%, or so", "unused"]
    assert X["colour"].cat.codes.tolist() == [1, 2, 0, 3]
    assert X["seen"].dropna().dt.strftime("%F").tolist() == ["2024-01-02", "2024-01-03"]
    assert X["note"].tolist() == ["a, b", "007", "it's", "x"]
    assert list(y.cat.categories) == ["NA", "b", "a"]
    assert y.tolist() == ["a", "NA", "b", "NA"]


def test_xlsx_with_a_title_a_cover_sheet_and_formatted_identifiers(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    page = book.create_sheet("data")
    for row in (["Survey"], [], list(EXPECTED), *EXPECTED.astype(object).to_numpy().tolist()):
        page.append([None, *(None if pd.isna(value) else value for value in row)])
    page["B4"], page["B4"].number_format = 7, "000"
    book.save(tmp_path / "table.xlsx")
    assert_clean(tmp_path / "table.xlsx")


def test_xlsx_dates_are_text_and_an_uncomputed_formula_is_refused(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "table.xlsx"
    for row in (["a", "day"], [1, datetime.date(2024, 1, 2)], [2, datetime.date(2024, 3, 4)]):
        book.active.append(row)
    book.save(path)
    assert read_frame(path)["day"].tolist() == ["2024-01-02", "2024-03-04"]
    book.active["A3"] = "=A2+1"
    book.save(path)
    with pytest.raises(InputError, match="formula in cell A3"):
        read_frame(path)


def test_parquet_gives_the_clean_table(tmp_path):
    EXPECTED.set_axis([5, 3, 9]).to_parquet(tmp_path / "table.parquet")
    assert_clean(tmp_path / "table.parquet")


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "big": pa.array([2**60 + 1, None]),
        "single": pa.array([0.1, None], pa.float32()),
        "price": pa.array([decimal.Decimal("1.50"), decimal.Decimal("2.25")]),
        "digits": pa.array(["1", "2"]),
        "day": pa.array([datetime.datetime(2024, 1, 2), None]),
        "size": pa.DictionaryArray.from_arrays([2, 0], ["small", "unused", "large"]),
    }
    pq.write_table(pa.table(columns), tmp_path / "table.parquet")
    frame = read_frame(tmp_path / "table.parquet")
    assert frame.iloc[0].tolist() == [2**60 + 1, 0.1, 1.5, "1", "2024-01-02", "large"]
    assert frame.iloc[1].isna().tolist() == [True, True, False, False, True, False]
    assert list(frame["size"].cat.categories) == ["small", "unused", "large"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "the file is empty"),
        ("t.csv", "\n,,\n", "the file is empty"),
        ("t.csv", "a,class\n", "a header but no rows"),
        ("t.csv", "a,b,a,class\n1,2,3,x\n", "columns 1 and 3 repeat the name 'a'"),
        ("t.csv", "a,clas\n1,x\n", "target 'class' is not in the table; did you mean 'clas'"),
        ("t.csv", "T\n\na,class\n1,x\n-Inf,y\n", "line 5, column 'a': '-Inf' is an infinity"),
        ("t.csv", "a,class\n1,x\n1e999,y\n", "line 3, column 'a': '1e999' is an infinity"),
        ("t.csv", "a,b,class\n1,2,x\n1,2,x\n1,2\n", "line 4 has 2 cell"),
        ("t.csv", "a,b,class\n1,2,x\n1,2,x\n1,2,3,x\n", "line 4 has 4 cell"),
        ("t.csv", 'a,class\n1,x\n2,"y\n3,x\n', "line 3 can't be read"),
        ("t.csv", "5.1,3.5,1.4,x\n4.9,3.0,1.4,y\n", "line 1 holds values"),
        ("t.csv", "n,a,class\nAnn,1,x\nBo,2,y\nTotal,3,\n", "line 4 looks like a row of totals"),
        ("t.tsv", "a\tclass\n1,250\tx\n870\ty\n", "line 2, column 'a': '1,250' may have"),
        ("t.csv", "a;class\n1.250;x\n870;y\n", "line 2, column 'a': '1.250' may have"),
        ("t.csv", "a,class\n1,x\n2,é\n".encode("cp1252"), "line 3 is not UTF-8"),
        ("t.csv", "a,class\n1,x\n".encode("utf-16-le"), "not UTF-8"),
        ("t.arff", ARFF.replace(",b\n", ",c\n"), "line 12, column 'class': 'c' is not a declared"),
        ("t.arff", ARFF.replace("1.5,", "tall,"), "line 10, column 'leaf size': 'tall' is not a"),
        ("t.arff", ARFF.replace("1.5,", ""), "line 10: 4 value"),
        ("t.arff", ARFF.replace("note", "seen"), "columns 3 and 4 repeat"),
        ("t.arff", CLEAN, "line 1: expected @attribute"),
        ("t.xlsx", CLEAN, "not a readable xlsx"),
        ("t.xls", CLEAN, "save the table as xlsx or CSV"),
        ("t.parquet", CLEAN, "not a readable Parquet"),
    ],
)
def test_bad_files_are_refused_with_the_place(saved, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_table(saved(content, name), "class")


@pytest.mark.parametrize(
    ("module", "limit"), [(reading, "MAX_BYTES"), (sheet, "MAX_CELLS"), (sheet, "MAX_COLUMNS")]
)
def test_a_table_past_a_limit_is_refused(saved, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(CLEAN))
    with pytest.raises(InputError, match="limit"):
        read_table(saved(ARFF.replace("@data", "@attribute sixth real\n@data"), "table.arff"))


def test_a_table_at_the_limit_is_read_despite_quoted_separators_and_empty_rows(saved, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 300)
    row = '1,"a,b,c"\n'
    assert len(read_frame(saved("a,b\n" + row * 300 + ",\n" * 900))) == 300
    with pytest.raises(InputError, match="limit"):
        read_frame(saved("a,b\n" + row * 301))
