"""How figures look, and how they are saved."""

import os
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike
from PIL import Image

from featforge._files import whole_file

GRID = "#E4E7EB"
# Left to itself, Matplotlib stamps each file with the time.
_METADATA: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@dataclass(frozen=True)
class Style:
    """The config's `figures` block.

    Parameters
    ----------
    width : float
        In inches. The default spans both columns of a conference paper.
    font : str
        A font family. Characters that it lacks come from DejaVu Sans.
    font_size : float
        In points.
    formats : sequence of {"pdf", "png", "svg"}
    dpi : int
        The resolution of a PNG.
    caveat : str
        Printed under every figure, such as that its scores are not citable.
    """

    width: float = 7.0
    font: str = "DejaVu Sans"
    font_size: float = 8.0
    formats: Sequence[str] = ("pdf", "png")
    dpi: int = 300
    caveat: str = ""

    @property
    def line(self) -> float:
        """The height of a line of text, in inches."""
        return self.font_size * 1.3 / 72

    @property
    def characters(self) -> int:
        """About how many characters fit across a figure."""
        return int(self.width * 72 / (0.58 * self.font_size))

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Return a context in which to build a figure, whatever the user's matplotlibrc says."""
        small = self.font_size - 1
        settings = {
            "font.family": list(dict.fromkeys([self.font, "DejaVu Sans"])),
            "font.size": self.font_size,
            "axes.titlesize": self.font_size,
            "axes.titlelocation": "left",
            "axes.labelsize": small,
            "xtick.labelsize": small,
            "ytick.labelsize": small,
            "figure.titlesize": self.font_size + 2,
            "axes.linewidth": 0.6,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.formatter.useoffset": False,
            "xtick.major.width": 0.6,
            "ytick.major.width": 0.6,
            "xtick.major.size": 2.5,
            "ytick.major.size": 2.5,
            "legend.frameon": False,
            # A user's name with two dollar signs is not a formula.
            "text.parse_math": False,
            # Publishers refuse Type 3 fonts.
            "pdf.fonttype": 42,
            "svg.hashsalt": "featforge",
        }
        with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
            # It would warn of each glyph at each pass. `_report_glyphs` says it once.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            yield


class Look(NamedTuple):
    """A variant's colour and marker, which differ together so that grey print stays readable."""

    colour: str
    marker: str
    # Evens out how large the markers appear.
    scale: float = 1.0

    def marks(self, size: float, **changes: Any) -> dict[str, Any]:
        """Return what makes `plot` draw its points, with no line."""
        shape = {"marker": self.marker, "ms": size * self.scale, "mew": 0, "ls": "none"}
        return {"color": self.colour, **shape, **changes}


_LOOKS = {
    "original": Look("#E68A00", "o"),
    "gpmvrfc": Look("#0B63B6", "^", 1.15),
    "gprfc": Look("#E377B8", "s", 0.9),
    "trimmed": Look("#7A4B1E", "D", 0.85),
    "linear": Look("#009E73", "v", 1.15),
    "noise": Look("#8A8A8A", "X", 1.15),
    "stealth": Look("#6A3D9A", "P", 1.15),
    "adversarial": Look("#111111", "*", 1.5),
}
_SPARE_LOOKS = (Look("#17BECF", "<"), Look("#A6A61C", ">"), Look("#B2182B", "p"))


def looks(variants: list[str]) -> dict[str, Look]:
    """Return each variant's look. A built-in variant has the same one in every figure."""
    others = [variant for variant in variants if variant not in _LOOKS]
    spare = {name: _SPARE_LOOKS[i % len(_SPARE_LOOKS)] for i, name in enumerate(others)}
    return {variant: _LOOKS.get(variant) or spare[variant] for variant in variants}


@contextmanager
def sheet(
    style: Style, height: float, title: str = "", notes: Iterable[str] = ()
) -> Iterator[SubFigure]:
    """Build a figure in a style, in the room between a title above and notes below."""
    width = int(style.characters * 1.35)
    lines = [line for note in (*notes, style.caveat) for line in textwrap.wrap(note, width)]
    titles = textwrap.wrap(title, int(style.characters * 0.75), max_lines=2)
    height += style.line * (1.6 * len(titles) + 0.8 * len(lines))
    with style.applied():
        figure = Figure((style.width, height), layout="constrained")
        if titles:
            figure.suptitle("\n".join(titles), x=0.008, ha="left")
        if lines:
            size = 0.75 * style.font_size
            figure.supxlabel("\n".join(lines), x=0.008, ha="left", size=size, color="#444444")
        yield figure.add_subfigure(figure.add_gridspec()[0])


def notice(axes: Axes, text: str, width: int = 70) -> None:
    """Fill a panel that has no data with the reason."""
    axes.set(xticks=[], yticks=[], facecolor="#F3F3F3")
    axes.spines[:].set_visible(False)
    text = textwrap.fill(text, width)
    axes.text(0.5, 0.5, text, ha="center", va="center", color="#555555", in_layout=False)


def blank(style: Style, title: str, reason: str) -> Figure:
    """Build the figure that stands in for one with no data."""
    with sheet(style, 5 * style.line, title) as body:
        notice(body.subplots(), reason, int(style.characters * 0.8))
    return body.figure


def lay_out(figure: Figure, style: Style) -> None:
    """Fix the layout, which is most of the work, so that no format does it again."""
    with style.applied():
        if engine := figure.get_layout_engine():
            FigureCanvasAgg(figure)
            engine.execute(figure)
            figure.set_layout_engine(None)
            _round_positions(figure)


def _round_positions(figure: Figure | SubFigure) -> None:
    """Drop the layout's last bits: they vary from run to run, and a PDF would keep them."""

    def rounded(position: ArrayLike) -> np.ndarray:
        return np.round(np.multiply(position, 2**24)) / 2**24

    for text in figure.texts:
        text.set_position(tuple(rounded(text.get_position())))
    for axes in figure.axes:
        axes.set_position(Bbox(rounded(axes.get_position(original=True).get_points())))
    for part in figure.subfigs:
        part.bbox_relative.set_points(rounded(part.bbox_relative.get_points()))
        _round_positions(part)


def render(figure: Figure, style: Style) -> Image.Image:
    """Render a figure in true colour, since a palette would merge the colours of rare points."""
    lay_out(figure, style)
    with style.applied():
        figure.set_dpi(style.dpi)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).convert("RGB")


def save(figure: Figure, stem: str | os.PathLike[str], style: Style) -> None:
    """Write `stem.pdf` and the style's other formats. The same figure gives the same bytes."""
    lay_out(figure, style)
    _report_glyphs(figure, style)
    # A PNG changes the figure's resolution, so it comes last.
    for suffix in sorted(style.formats, key=lambda suffix: suffix == "png"):
        with style.applied(), whole_file(f"{os.fspath(stem)}.{suffix}") as scratch:
            if suffix == "png":
                render(figure, style).save(scratch, "png", dpi=(style.dpi, style.dpi))
            else:
                figure.savefig(scratch, format=suffix, metadata=_METADATA[suffix])


def _report_glyphs(figure: Figure, style: Style) -> None:
    used = {character for text in figure.findobj(Text) for character in text.get_text()} - {"\n"}
    for family in (style.font, "DejaVu Sans"):
        font = get_font(findfont(FontProperties(family=[family])))
        used = {character for character in used if not font.get_char_index(ord(character))}
    if used:
        warnings.warn(
            f"The font {style.font} has no glyph for {''.join(sorted(used))!r}, so a figure shows"
            " boxes there. In the workflow, `figures: {font: ...}` sets another font.",
            stacklevel=3,
        )
