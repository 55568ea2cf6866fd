"""Typesetting tables as a user would: in an `article`."""

import re
import shutil
import subprocess

import pytest

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)


def typeset(files, folder, packages="booktabs,graphicx"):
    """Return the text of the pages, and TeX's complaints of anything too wide or too tall."""
    body = "".join(rf"\input{{{file}}}\clearpage" for file in files)
    (folder / "page.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "page"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = (folder / "page.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    text = subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=folder, text=True)
    return text, re.findall(r"Overfull .*\n.*|Float too large.*", log)
