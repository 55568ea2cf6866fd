"""What a section of the report is made of. All text is plain, and the page escapes it."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from featforge.reporting.formats import Table
from featforge.reporting.style import Style, render

# The page draws its own pictures, so it doesn't depend on the formats chosen for print.
PAGE_STYLE = Style(dpi=180)


class Picture(NamedTuple):
    """A figure that is embedded in the page."""

    caption: str
    base64_webp: str

    @classmethod
    def of(cls, figure: Figure, caption: str) -> "Picture":
        """Render a figure that was built in `PAGE_STYLE`."""
        stream = io.BytesIO()
        with PAGE_STYLE.applied():
            # The same pixels as a PNG, in three quarters of the bytes.
            render(figure, PAGE_STYLE.dpi).save(stream, "webp", lossless=True)
        return cls(caption, base64.b64encode(stream.getvalue()).decode())


class Section(NamedTuple):
    """A heading over paragraphs, tables, pictures and smaller sections.

    A folded section shows only its heading until it is clicked.
    """

    title: str
    blocks: Sequence["Block"]
    folded: bool = False


Block = str | Table | Picture | Section
