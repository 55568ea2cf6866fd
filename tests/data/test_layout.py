"""Headers, row labels and classes in separated text."""

import unicodedata
from itertools import product

import numpy as np
import pandas as pd
import pytest

from featforge import InputError, read_table

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*(Skipped the title|among the numbers)")


@pytest.mark.parametrize(
    "text",
    [
        "31, clerk, north, 5200, day, low\n54, cook, north, 4618, day, low\n",
        "t,t,2.5,u,no\nt,f,5.2,u,no\n",
        "red,round,yes\nred,flat,no\nblue,round,yes\n",
        "high,2,more,bad\nhigh,3,4,bad\nlow,2,more,good\nlow,4,2,good\n",
        "?,a,1,x\n2.5,a,3,x\n",
        "Ann,Lee,Oslo,1.7,p\nBo,Kim,Rome,1.5,q\nCy,Day,Bern,1.9,r\n",
        "1700 5\n1701 11\n1702 3\n",
        "p1,NA,brown,clay\np2,6.2,grey,clay\np3,6.3,brown,sand\n",
        "5.1 3.5 x\n4.9 3.0 y\n",
    ],
)
def test_a_table_without_a_header_is_refused(saved, text):
    with pytest.raises(InputError, match="line 1 holds values, so the table has no header"):
        read_table(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "smoker,class\nsmoker,x\nnever,y\n",
        "age,spam,ham\n1,spam,ham\n2,no,no\n",
        "land,code,2019,2020,class\nPeru,PE,5,9000,x\nChad,TD,7000,3,y\n",
        "site,plot,0.5,1.5,class\nA,p,10,20,x\nB,q,30,40,y\n",
        "450,550,700\n0.1,0.2,0.3\n0.4,0.5,0.6\n",
        "a,b,class\n-,NA,x\n1,2,y\n",
        "a,b,class\n-,-,-\n+,-,+\n",
    ],
)
def test_what_only_resembles_values_or_units_is_read(saved, text):
    X, y = read_table(saved(text))
    assert [*X, y.name] == text.split("\n")[0].split(",")
    assert len(X) == 2


@pytest.mark.parametrize("units", [",-,-,", "---,---,---,---", ",,mg/kg,", "text,cm,%,text"])
def test_a_row_of_units_is_refused(saved, units):
    with pytest.raises(InputError, match="line 2 looks like units"):
        read_table(saved(f"site,a,b,class\n{units}\nP,1,2,x\nQ,3,4,y\n"))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('"","a","b","kind"\n"1",1.5,2,"x"\n"2",2.5,3,"y"\n', [1, 2]),
        ("Unnamed: 0,a,b,kind\n0,1.5,2,x\n1,2.5,3,y\n", [0, 1]),
        (",Unnamed: 0,a,b,kind\n0,7,1.5,2,x\n1,8,2.5,3,y\n", [(0, 7), (1, 8)]),
        ('"a"\t"b"\t"kind"\n"p"\t1.5\t2\t"x"\n"q"\t2.5\t3\t"y"\n', ["p", "q"]),
        ('"a" "b" "kind"\n"p 1" 1.5 2 "x"\n"p 2" 2.5 3 "y"\n', ["p 1", "p 2"]),
        ("a;b;kind\n01;1,5;2;x\n02;2,5;3;y\n", ["01", "02"]),
    ],
)
def test_row_labels_become_the_index(saved, text, labels):
    X, y = read_table(saved(text))
    assert X.to_dict("list") == {"a": [1.5, 2.5], "b": [2, 3]}
    assert (y.name, y.tolist()) == ("kind", ["x", "y"])
    assert X.index.tolist() == y.index.tolist() == labels


@pytest.mark.parametrize("rows", ["1.5,2,x\n2.5,3,y\n", "1,2,x\n1,3,y\n"])
def test_a_short_header_over_measurements_is_refused(saved, rows):
    with pytest.raises(InputError, match="line 2 has 3 cell"):
        read_table(saved(f"a,b\n{rows}"))


def test_a_separator_after_each_row_makes_no_row_labels(saved):
    X, y = read_table(saved("a,kind\n1,x,\n2,y,\n"))
    assert X.join(y).to_dict("list") == {"a": [1, 2], "kind": ["x", "y"]}


def test_an_unnamed_column_further_in_is_pointed_out_unless_it_is_the_target(saved):
    with pytest.warns(UserWarning, match="column 2 has no name"):
        assert list(read_table(saved("a,,c,kind\n1,2,3,x\n4,5,6,y\n"))[0]) == ["a", "c"]
    assert read_table(saved("a,b,\n1,2,x\n4,5,y\n"))[1].tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("other", "shown"),
    [
        ("CAFÉ", "'CAFÉ' and 'café'"),
        ("café.", "'café.' and 'café'"),
        ("\uff43afé", "'\uff43afé' and 'café'"),
        (unicodedata.normalize("NFD", "café"), r"'cafe\u0301' and 'caf\xe9'"),
    ],
)
def test_two_spellings_of_a_class_are_pointed_out(saved, other, shown):
    with pytest.warns(UserWarning) as caught:
        _, y = read_table(saved(f"a,class\n1,tea\n2,{other}\n3,café\n4,café\n"))
    assert [f"line 3, column 'class': {shown}" in str(w.message) for w in caught] == [True]
    assert y.nunique() == 3


def test_classes_that_differ_by_a_sign_are_not(saved):
    assert read_table(saved("a,class\n1,A+\n2,A-\n3,A\n4,<5\n5,>5\n"))[1].nunique() == 5


def test_a_leading_zero_that_makes_text_is_pointed_out(saved):
    with pytest.warns(UserWarning, match="line 3, column 'month': '09' has a leading zero"):
        X, _ = read_table(saved("month,class\n10,x\n09,y\n"))
    assert isinstance(X["month"].dtype, pd.CategoricalDtype)


@pytest.mark.parametrize("corner", ['"",', "", "plot,"])
@pytest.mark.parametrize("title", ["", "Soil\n", "Soil,,\n\n"])
def test_no_first_row_makes_a_title_of_the_header(saved, corner, title):
    for gap, numeric, text in product(["NA", "", "?", "n.d."], [1, 2, 4], [0, 1, 2]):
        names = [*"abcd"[:numeric], *"uv"[:text], "type"]
        rows = [[f"p{i}", *[f"{i}.5"] * numeric, *[f"w{i}"] * text, "xy"[i % 2]] for i in range(14)]
        rows[0][1 : 1 + numeric] = [gap] * numeric
        body = "\n".join(map(",".join, rows))
        X, y = read_table(saved(f"{title}{corner}{','.join(names)}\n{body}\n"))
        assert [*X.drop(columns="plot", errors="ignore"), y.name] == names
        assert X["a"].isna().tolist() == [True] + [False] * 13


def test_a_header_that_is_half_blank_is_no_title(saved):
    with pytest.raises(InputError, match="columns 1 and 2 have no name"):
        read_table(saved(",,ph,type\nA,p1,NA,clay\nB,p2,6.2,loam\nC,p3,6.4,sand\n"))


def test_what_was_skipped_or_assumed_comes_with_the_table(saved):
    with pytest.warns(UserWarning, match="Skipped the title") as caught:
        X, _ = read_table(saved("Soil survey\n,a,kind\np,1,x\nq,2,y\n"))
    assert len(caught) == 1
    assert X.attrs["notes"] == [
        "Skipped the title above the header on line 2: 'Soil survey'.",
        "Took the last column, 'kind', for the target.",
        "Took the column without a name for row labels, which no selector sees.",
    ]
    assert read_table(saved("a,kind\n1,x\n"), "kind")[0].attrs["notes"] == []


def spectra(second=None, names=range(1000, 1120, 10), slope=0):
    values = np.random.default_rng(0).normal(0.5, 0.05, (24, 12)) + slope * np.arange(12)
    rows = [["nm", *names], *([["per cm", *second]] if second else [])]
    rows += [["abc"[i % 3], *row.round(4)] for i, row in enumerate(values)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        spectra([round(1e7 / nm, 1) for nm in range(1000, 1120, 10)]),
        spectra(range(400, 412), names="ABCDEFGHIJKL", slope=1),
        spectra([step / 10 for step in range(12)]),
    ],
    ids=["wavenumbers", "over rising rows", "within the values' range"],
)
def test_a_second_header_of_numbers_is_refused(saved, text):
    with pytest.raises(InputError, match="line 2 looks like units or a second header"):
        read_table(saved(text), "nm")


@pytest.mark.parametrize("slope", [0, 1])
def test_a_first_sample_may_run_in_order(saved, slope):
    assert read_table(saved(spectra(slope=slope)), "nm")[0].shape == (24, 12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("probe,1,call,3,call,2,call\np0,-4,P,7,A,9,P\np1,5,A,8,P,2,P\n", "repeat the name 'call'"),
        (("a,b,kind\n" + "1,2,x\n3,4,y\n" * 5) * 2, "line 12 repeats the header"),
        ("n,a,kind\nAnn,1,x\nBo,2,y\nMean,1.5,\n", "line 4 looks like a row of totals"),
        ("a,b,c,kind\ncm,kg,1,\n1,2,3,x\n4,5,6,y\n", "line 2 looks like units"),
    ],
)
def test_a_row_that_is_no_sample_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text))


def genes(corner, names=("s1", "s2", "s3", "s4"), last=""):
    rows = "".join(f"g{i},{i},{2 * i % 7},{i * i},{9 - i}\n" for i in range(6))
    return f"{corner},{','.join(names)}\n{rows}{last}"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("# Constructed from biom file\n" + genes("#OTU ID"), "s4"),
        (genes(""), None),
        (genes("Gene symbol", ["liver", "lung", "skin", "gut"]), None),
        (genes("name", last="sick,0,1,1,0\n"), "Sick"),
        (genes("name", "abcd", last="class,0,1,1,0\n"), None),
        (genes("name", last="state,ill,well,ill,well\n"), "s4"),
    ],
)
def test_features_in_rows_are_refused(saved, text, target):
    with pytest.raises(InputError, match="looks transposed"):
        read_table(saved(text), target)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (genes("gene"), "s4"),
        (genes("plot", "abcd"), None),
        (",V1,V2,V3,V4\n" + "".join(f"{i},{i},{i * i},{-i},{i % 2}\n" for i in range(6)), None),
    ],
)
def test_samples_in_rows_are_not(saved, text, target):
    assert len(read_table(saved(text), target)[0]) == 6


def test_a_surveys_second_header_is_refused(saved):
    rows = "".join(f"{500 + 7 * i},{'YN'[i % 2]},{'abc'[i % 3]}\n" for i in range(30))
    with pytest.raises(InputError, match="line 2 looks like units or a second header"):
        read_table(saved(f"Respondent,Dog?,Drink?\n,Response,Response\n{rows}"))
    assert len(read_table(saved(f"Respondent,Dog?,Drink?\n9,maybe,d\n{rows}"))[0]) == 31


def test_a_last_sample_may_have_the_grade_average(saved):
    rows = "".join(f"{'good' if i % 2 else 'poor'},{i},{i * i}\n" for i in range(10))
    assert len(read_table(saved(f"grade,a,b\n{rows}average,2,70\n"), "grade")[0]) == 11
    with pytest.raises(InputError, match=r"line 12 looks like a row of totals or means.*move it"):
        read_table(saved(f"grade,a,b\n{rows}average,4.5,28.5\n"), "grade")


def test_a_stray_quote_swallows_no_lines(saved):
    with pytest.raises(InputError, match="line 3 can't be read"):
        read_table(saved('a,b\n1,x\n2,"y\n3,x\n4,"y\n5,x\n'))
