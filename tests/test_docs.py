"""The README's and the docs' Python examples run, and their links lead somewhere."""

import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def program(page):
    """Join a page's Python blocks, each on its own line numbers, for the sake of tracebacks."""
    text = ""
    for token in tokens(page):
        if token.type == "fence" and token.info == "python":
            text += "\n" * (token.map[0] + 1 - text.count("\n")) + token.content
    return text


def anchors(page):
    """Yield each heading's anchor, as GitHub makes it."""
    parsed, seen = tokens(page), Counter()
    for opening, inline in pairwise(parsed):
        if opening.type == "heading_open":
            words = "".join(child.content for child in inline.children)
            slug = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    for child in (child for token in tokens(page) for child in token.children or ()):
        address = child.attrs.get("href") or child.attrs.get("src")
        if not address or (link := urlsplit(address)).scheme:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        anchor = unquote(link.fragment) if target.suffix == ".md" else ""
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield address


@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=lambda page: page.name)
@pytest.mark.slow
def test_a_pages_examples_run_in_order_in_an_empty_folder(page, tmp_path):
    script, folder = tmp_path / f"{page.stem}_page.py", tmp_path / "empty"
    script.write_text(program(page), encoding="utf-8")
    folder.mkdir()
    done = subprocess.run(
        [sys.executable, script], cwd=folder, capture_output=True, text=True, timeout=1200
    )
    assert done.returncode == 0, done.stderr[-4000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_resolve(page):
    assert list(broken_links(page)) == []


def test_broken_links_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#a) ![3](gone.png) [4](mailto:a@b.c)")
    assert list(broken_links(page)) == ["page.md#a", "gone.png"]
