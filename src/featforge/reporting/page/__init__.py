"""The report's page: one HTML file that needs no network."""

import base64
import hashlib
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from PIL import Image

from featforge._files import write_text
from featforge.reporting import labels
from featforge.reporting.blocks import Answer, Chart, Glossary, Links, Note, Picture, Section
from featforge.reporting.export import to_csv, to_latex
from featforge.reporting.formats import ShownTable, flat, number, with_code
from featforge.reporting.notes import of_kind
from featforge.reporting.outputs import REPORT
from featforge.reporting.style import Style, render

_LEAST_DPI, _MOST_PIXELS = 150, 1200
_TONES = {
    **dict.fromkeys(("better", "supported"), "good"),
    **dict.fromkeys(("worse", "contradicted", "failed", *labels.FAILURES), "bad"),
    **dict.fromkeys(("undecided", "skipped", "too", "no"), "quiet"),
    "reference": "reference",
}


class Record(NamedTuple):
    """What was run, which ends every page. What is empty wasn't recorded."""

    command: str = ""
    date: str = ""
    versions: Mapping[str, object] = {}
    input: str = ""
    #: What failed, or nothing.
    failures: str = ""
    #: Other facts, by name.
    more: Mapping[str, str] = {}
    #: The names of files beside the page.
    files: Sequence[str] = ()


class Page(NamedTuple):
    """A page, which opens with the answer and ends with the record."""

    title: str
    answer: Answer
    sections: Sequence[Section] = ()
    notes: Sequence[Note] = ()
    record: Record = Record()


def write_page(page: Page, folder: Path, style: Style, *, drawn: bool = False) -> None:
    """Write `folder`/report.html.

    Pictures are embedded, and link to the files that `style` gives them. If those have just been
    `drawn`, their PNGs save building each figure again, and the page is the same.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["with_code"] = with_code
    script = Path(__file__).with_name("report.js").read_text(encoding="utf-8")
    reuse = drawn and "png" in style.formats and style.dpi >= _LEAST_DPI
    disclosure, anchors, names = of_kind(page.notes, "disclosure"), _Anchors(), _Anchors()
    sections = [*page.sections, _this_run(page.record)]
    html = environment.get_template("report.html").render(
        page._asdict(),
        sections=[(section, anchors("", section.title)) for section in sections],
        suffix="pdf" if "pdf" in style.formats else next(iter(style.formats), ""),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        anchor=anchors,
        kind=lambda block: type(block).__name__,
        embed=lambda picture: _embed(picture, style, folder if reuse else None),
        runs=lambda groups: [(name, len(list(run))) for name, run in groupby(groups)],
        downloads=lambda table, at: _downloads(
            table, names("", at or "scores"), style.caveat, disclosure
        ),
        tones=_TONES,
        ticks=_ticks,
        at=_at,
        number=number,
        yours=labels.YOURS,
    )
    write_text(folder / REPORT, html)


class _Anchors:
    """Makes each section's address from its title, so that a link outlives other changes."""

    def __init__(self) -> None:
        self.seen = Counter({"answer": 1})

    def __call__(self, parent: str, title: str) -> str:
        name = "-".join(re.findall(r"\w+", f"{parent} {title}".lower().replace("'", "")))
        self.seen[name] += 1
        return name if self.seen[name] == 1 else f"{name}.{self.seen[name]}"


def _embed(picture: Picture, style: Style, drawn_in: Path | None) -> str:
    if drawn_in:
        with Image.open(drawn_in / f"{picture.stem}.png") as stored:
            image = stored.convert("RGB")
    else:
        sharp = replace(style, dpi=max(style.dpi, _LEAST_DPI))
        image = render(picture.build(style), sharp).convert("RGB")
    image.thumbnail((_MOST_PIXELS, image.height), Image.Resampling.HAMMING)
    stream = io.BytesIO()
    _with_coarse_edges(image).save(stream, "webp", lossless=True, method=1)
    return _address("image/webp", stream.getvalue())


def _with_coarse_edges(image: Image.Image) -> Image.Image:
    """Round the shades that only smooth an edge, which halves the bytes. Flat colours are kept."""
    pixels = np.asarray(image)
    as_left = (pixels == np.roll(pixels, 1, axis=1)).all(axis=2, keepdims=True)
    flat = as_left | np.roll(as_left, -1, axis=1)
    return Image.fromarray(np.where(flat, pixels, np.round(pixels / 15).astype(np.uint8) * 15))


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _this_run(record: Record) -> Section:
    unknown = "Not recorded."
    facts = {
        "Command": record.command or f"{unknown} Calls from Python and older runs have none.",
        "Date": record.date or unknown,
        "Input": record.input,
        "Failures": record.failures or "Nothing failed.",
        "Versions": ", ".join(map(" ".join, flat(record.versions))) or unknown,
    }
    files = [Links("Beside this page:", files=record.files)] if record.files else []
    return Section("This run", [Glossary({**facts, **record.more}), *files])


def _downloads(
    table: ShownTable, name: str, caveat: str, disclosure: str
) -> list[tuple[str, str, str]]:
    """Return the label, file name and address of a table by itself, as CSV and as LaTeX."""
    cells = pd.DataFrame(table.cells(), columns=table.full_headings())
    texts = {"CSV": to_csv(cells, caveat), "LaTeX": to_latex([table.noting(caveat, disclosure)])}
    return [
        (label, name.replace(".", "_") + suffix, _address("text/plain", text.encode()))
        for (label, text), suffix in zip(texts.items(), (".csv", ".tex"), strict=True)
    ]


def _ticks(chart: Chart) -> list[tuple[float, str]]:
    low, high = chart.limits
    values = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    slack = (high - low) * 1e-9
    return [(v, f"{round(v, 10):zg}") for v in values if low - slack <= v <= high + slack]


def _at(chart: Chart, value: float) -> str:
    low, high = chart.limits
    return f"{100 * (min(max(value, low), high) - low) / (high - low):.2f}%"
