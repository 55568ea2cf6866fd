import csv
import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from featforge.reporting.formats import Table, number, to_csv, to_latex, to_markdown, write_table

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
    table = Table("# 1. *x*", pd.DataFrame({"x|y": NAMES}))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(table))
    spans = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for span in spans for part in span} == {"text"}
    read = ["".join(part.content for part in span) for span in spans]
    assert read == ["Table: # 1. *x*", "x|y", *NAMES]


def test_a_line_break_in_a_name_does_not_break_the_row():
    assert "| a b |" in to_markdown(Table("", pd.DataFrame({"name": ["a\r\n\nb"]})))


def test_spreadsheets_get_no_formulas_and_numbers_stay_numbers():
    names = ["=1+1", "+a", "-a", "@a", " =1", "\tx", "a=b", 'q,"r"']
    header, *rows = csv.reader(io.StringIO(to_csv(pd.DataFrame({"=h": names, "x": -1 / 3}))))
    assert header == ["'=h", "x"]
    assert [row[0] for row in rows] == [f"'{name}" for name in names[:6]] + names[6:]
    assert float(rows[0][1]) == pytest.approx(-1 / 3)


def test_latex_is_escaped_booktabs():
    text = to_latex(Table("5% & up", pd.DataFrame({"a_b": [r"\x{$}"], "n": [-1.0]})))
    assert r"\caption{5\% \& up}" in text
    assert (
        "\n".join(
            [r"\toprule", r"a\_b & n \\", r"\midrule", r"\textbackslash{}x\{\$\} & $-$1.00 \\"]
        )
        in text
    )


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_tex_prints_names_as_they_are(tmp_path):
    write_table(pd.DataFrame({"name": NAMES}), tmp_path / "names", caption=NAMES[4])
    (tmp_path / "page.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{names}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "page"], cwd=tmp_path, check=True, timeout=120)
    text = subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=tmp_path, text=True)
    for part in ("a|b", "<b>x</b> &amp;", r"\textbf{x}\\", "50% $x", "#1 & {", "[1pt] a--b"):
        assert part in text


def test_missing_values_are_empty_and_a_dot_in_the_stem_is_kept(tmp_path):
    frame = pd.DataFrame({"x": [np.nan], "n": pd.array([None], dtype="Int64"), "name": "NA"})
    write_table(frame, tmp_path / "v1.2")
    assert (tmp_path / "v1.2.csv").read_text() == "x,n,name\n,,NA\n"
    assert (tmp_path / "v1.2.md").read_text().endswith("|  |  | NA |\n")
    assert number(-0.001) == "0.00"
