"""What a report is made of. All text is plain, and each format escapes it.

A `stem` is the path of a table's or a figure's files from the page's folder, without a suffix.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import pandas as pd

from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable, intervals, without_empty_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from featforge.reporting.style import Style

Draw = Callable[["Style"], "Figure"]


class Note(NamedTuple):
    """Something that a reader should know. Its kind says where it goes.

    A warning changes how to read the answer, and stands above it. So does a caveat, which also
    goes with every table and figure. A disclosure follows the answer, and goes with every table of
    selectors. The details come last.
    """

    text: str
    kind: Literal["warning", "caveat", "disclosure", "detail"] = "detail"
    #: A caveat in a few words, for a figure that has no room for it.
    short: str = ""
    #: The table that it is about, if it is about one.
    table: str = ""

    def __str__(self) -> str:
        return f"{self.table}: {self.text}" if self.table else self.text


class Trend(NamedTuple):
    """One panel of lines: each selector's score along some quantity."""

    #: What a user calls the quantity.
    name: str
    title: str
    #: selector, x, score, and the interval's low and high.
    rows: pd.DataFrame
    x_axis: str
    #: The label of each x, unless any whole number will do.
    ticks: Mapping[float, str] = {}
    #: Where x is a size: the selector, x and score of each one's own choice. Then `rows` has no
    #: intervals.
    choices: pd.DataFrame | None = None


class Picture(NamedTuple):
    """A figure, as the function that builds it in a given style."""

    caption: str
    build: Draw
    stem: str


class Chart(NamedTuple):
    """Scores with their intervals, a row each. The page sets it as text, so it fits any screen."""

    caption: str
    #: title, role, value, low, high, and a short note. A row may lack its numbers.
    rows: pd.DataFrame
    axis: str
    limits: tuple[float, float]
    decimals: int
    stem: str
    table_stem: str
    #: Whether the rows are selectors, whose colours then have a key.
    keyed: bool = True

    @property
    def key(self) -> dict[str, str]:
        """What each role's colour stands for."""
        return labels.key(self.rows["role"] if self.keyed else ())

    def table(self) -> ShownTable:
        """Return the same numbers as a table."""
        shown = {
            "Selector": self.rows["title"],
            self.axis: intervals(self.rows, self.decimals, "value"),
            "Note": self.rows["note"],
        }
        frame = without_empty_columns(pd.DataFrame(shown))
        return ShownTable(self.caption, frame, stem=self.table_stem, roles=list(self.rows["role"]))


class Glossary(NamedTuple):
    """What some words mean."""

    meanings: Mapping[str, str]

    @classmethod
    def of(cls, meanings: Mapping[str, str], tables: Iterable[ShownTable]) -> "Glossary":
        """Explain only the headings that these tables have."""
        used = {heading for table in tables for heading in table.headings()}
        return cls({term: meaning for term, meaning in meanings.items() if term in used})


class Statements(NamedTuple):
    """A list of sentences, each with its details in smaller print."""

    items: Sequence[tuple[str, str]]


class Links(NamedTuple):
    """A sentence, followed by links to a table's files, or to `files` beside the page."""

    text: str
    stem: str = ""
    files: Sequence[str] = ()


class Section(NamedTuple):
    """A heading over blocks. A folded one shows only its heading until it is clicked."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False

    @classmethod
    def of(
        cls, title: str, blocks: Sequence["Block"], *about: "Block", folded: bool = False
    ) -> list["Section"]:
        """Return a section with `about` before its blocks, or none if there are no blocks."""
        return [cls(title, [*about, *blocks], folded)] if blocks else []


class Answer(NamedTuple):
    """What was measured, what was found, and the chart that shows it."""

    about: str
    findings: Sequence[str]
    chart: Chart | None = None


Block = str | ShownTable | Picture | Glossary | Statements | Links | Section | Answer


class Chapter(NamedTuple):
    """What one kind of result says on the page. The first chapter with an answer opens it."""

    #: Of the section that holds the answer, if another opens the page.
    title: str = ""
    answer: Answer | None = None
    sections: Sequence[Section] = ()
    #: Sections that follow those of every chapter.
    appendix: Sequence[Section] = ()
    notes: Sequence[Note] = ()
    #: For the end of the answer that opens the page.
    findings: Sequence[str] = ()


class Part(NamedTuple):
    """What one kind of result adds to a report, with its files by stem. Each is made on demand."""

    chapter: Callable[[], Chapter]
    tables: Callable[[], Mapping[str, Output]] = dict
    figures: Mapping[str, Draw] = {}
    #: What must go with every table and figure.
    caveat: str = ""
