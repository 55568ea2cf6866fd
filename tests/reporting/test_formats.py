import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from twins.tex import needs_tex, typeset

from featforge.reporting.export import to_latex, to_markdown, write_table
from featforge.reporting.formats import Output, ShownTable, number

NAMES = [
    "a|b",
    "<b>x</b> &amp;",
    "*a* _b_ `c` ~~d~~",
    "[x](y) ![x](y)",
    r"\textbf{x}\\",
    "50% $x^2$ #1 & {",
    "[1pt] a--b",
]


def test_a_markdown_parser_reads_names_back_as_plain_text():
    table = ShownTable("# 1. *x*", pd.DataFrame({"x|y": NAMES}))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(table))
    spans = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for span in spans for part in span} == {"text"}
    read = ["".join(part.content for part in span) for span in spans]
    assert read == ["Table: # 1. *x*", "x|y", *NAMES]


def test_a_line_break_in_a_name_does_not_break_the_row():
    lines = to_markdown(ShownTable("", pd.DataFrame({"name": ["a\r\n\nb"]}))).splitlines()
    assert [line.strip("| ") for line in lines[2:]] == ["a b"]


def test_markdown_keeps_names_that_look_like_numbers():
    lines = to_markdown(
        ShownTable("", pd.DataFrame({"name": ["007", "1e3"], "x": 0.5}))
    ).splitlines()
    assert [line.replace(" ", "") for line in lines[2:]] == ["|007|0.50|", "|1e3|0.50|"]


def test_latex_is_escaped_booktabs():
    text = to_latex([ShownTable("5% & up", pd.DataFrame({"a_b": [r"\x{$}"], "n": [-1.0]}))])
    assert r"\caption{5\% \& up}" in text
    rows = [r"\toprule", r"a\_b & n \\", r"\midrule", r"\textbackslash{}x\{\$\} & $-$1.00 \\"]
    assert "\n".join(rows) in text


@needs_tex
def test_tex_prints_names_as_they_are(tmp_path):
    (tmp_path / "names.tex").write_text(
        to_latex([ShownTable(NAMES[4], pd.DataFrame({"name": NAMES}))])
    )
    text, _ = typeset([tmp_path / "names.tex"], tmp_path, "booktabs")
    for part in ("a|b", "<b>x</b> &amp;", r"\textbf{x}\\", "50% $x", "#1 & {", "[1pt] a--b"):
        assert part in text


@needs_tex
def test_tables_too_wide_long_or_many_for_a_page_fit_and_lose_no_cell(tmp_path):
    numbers = 10_000 + np.arange(70 * 30).reshape(70, 30)
    wide = pd.DataFrame(numbers).add_prefix("A rather long heading ")
    wide.insert(0, "Name", [f"WWW_MMM_{'W' * (i % 50)}" for i in range(70)])
    words = pd.DataFrame({"Claim": ["Many words in a row. " * 12] * 30, "Why": "m" * 120})
    tables = [
        ShownTable("A caption. " * 40, wide),
        ShownTable("", words),
        *[ShownTable("", words[:1])] * 60,
    ]
    (tmp_path / "big.tex").write_text(to_latex(tables))
    text, overflows = typeset([tmp_path / "big.tex"], tmp_path)
    assert overflows == []
    assert [number for number in numbers.ravel() if str(number) not in text] == []


@needs_tex
def test_a_long_formula_is_whole_and_no_word_breaks_without_a_hyphen(tmp_path):
    formula = " ".join(f"add(petal_width, v{n}v)" for n in range(400))
    words = " ".join("x" * (n % 7 + 1) + " classification" for n in range(40))
    table = ShownTable(words, pd.DataFrame({"Column": ["a", "b"], "Formula": [formula, words]}))
    (tmp_path / "long.tex").write_text(latex := to_latex([table]))
    text, overflows = typeset([tmp_path / "long.tex"], tmp_path)
    assert overflows == []
    assert [n for n in range(400) if f"v{n}v" not in text] == []
    assert latex.count("classification") == 80


@needs_tex
def test_tex_does_report_a_table_that_does_not_fit(tmp_path):
    (tmp_path / "bad.tex").write_text(r"\begin{table}\mbox{" + "m" * 60 + r"}\end{table}")
    assert typeset([tmp_path / "bad.tex"], tmp_path)[1]


@pytest.mark.parametrize(("name", "cell"), [("NA", "NA"), ("=1+1", "'=1+1")])
def test_missing_values_are_empty_and_a_dot_in_the_stem_is_kept(tmp_path, name, cell):
    frame = pd.DataFrame({"x": [np.nan], "n": pd.array([None], dtype="Int64"), "name": name})
    write_table(Output(frame, [ShownTable("", frame)]), tmp_path / "v1.2")
    assert (tmp_path / "v1.2.csv").read_text() == f"x,n,name\n,,{cell}\n"
    assert (tmp_path / "v1.2.md").read_text().replace(" ", "").endswith(f"|||{name}|\n")
    assert number(-0.001) == "0.00"
