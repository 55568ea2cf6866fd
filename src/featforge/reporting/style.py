"""How figures look, and how they are saved."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from featforge._errors import InputError
from featforge._files import whole_file
from featforge.reporting.outputs import FIGURE_FORMATS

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
    """

    width: float = 7.0
    font: str = "DejaVu Sans"
    font_size: float = 8.0
    formats: tuple[str, ...] = ("pdf", "png")
    dpi: int = 300

    def __post_init__(self) -> None:
        object.__setattr__(self, "formats", tuple(self.formats))
        for suffix in self.formats:
            if suffix not in FIGURE_FORMATS:
                raise InputError(
                    f"Figures can't be saved as {suffix!r}. Use {', '.join(FIGURE_FORMATS)}."
                )

    def applied(self) -> AbstractContextManager[None]:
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
        return matplotlib.style.context(["default", settings])


class Look(NamedTuple):
    """A variant's colour and marker, which differ together so that grey print stays readable."""

    colour: str
    marker: str
    # Evens out how large the markers appear.
    scale: float = 1.0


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


def render(figure: Figure, dpi: int) -> Image.Image:
    """Render a figure with a palette, which is under half the size in true colour."""
    figure.set_dpi(dpi)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    image = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).convert("RGB")
    return image.quantize()


def save(figure: Figure, stem: str | os.PathLike[str], style: Style) -> None:
    """Write `stem.pdf` and the style's other formats. The same figure gives the same bytes."""
    with style.applied():
        # Lay out once: it is most of the work, and each format would do it again.
        if engine := figure.get_layout_engine():
            FigureCanvasAgg(figure)
            engine.execute(figure)
            figure.set_layout_engine(None)
        for suffix in style.formats:
            with whole_file(f"{os.fspath(stem)}.{suffix}") as scratch:
                if suffix == "png":
                    render(figure, style.dpi).save(scratch, "png", dpi=(style.dpi, style.dpi))
                else:
                    figure.savefig(scratch, format=suffix, metadata=_METADATA[suffix])
