"""What a report is made of. All text is plain, and each format escapes it.

A `stem` is the path of a table's or a figure's files from the page's folder, without a suffix.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from featforge.reporting.formats import Output, ShownTable, with_interval, without_empty_columns
from featforge.reporting.style import Style

Draw = Callable[[Style], Figure]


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

    def table(self) -> ShownTable:
        """Return the same numbers as a table."""
        numbers = self.rows[["value", "low", "high"]].to_numpy()
        shown = {
            "Selector": self.rows["title"],
            self.axis: [
                with_interval(value, low, high, self.decimals) for value, low, high in numbers
            ],
            "Note": self.rows["note"],
        }
        frame = without_empty_columns(pd.DataFrame(shown))
        return ShownTable(self.caption, frame, stem=self.table_stem, roles=list(self.rows["role"]))


class Glossary(NamedTuple):
    """What some words mean."""

    meanings: Mapping[str, str]


class Statements(NamedTuple):
    """A list of sentences, each with its details in smaller print."""

    items: Sequence[tuple[str, str]]


class Links(NamedTuple):
    """A sentence, followed by links to a table's files."""

    text: str
    stem: str


class Files(NamedTuple):
    """A sentence, followed by links to files beside the page."""

    text: str
    names: Sequence[str]


class Section(NamedTuple):
    """A heading over blocks. A folded one shows only its heading until it is clicked."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False


class Answer(NamedTuple):
    """What was measured, what was found, and the chart that shows it."""

    about: str
    findings: Sequence[str]
    chart: Chart | None = None


Block = str | ShownTable | Picture | Glossary | Statements | Links | Files | Section | Answer


class Chapter(NamedTuple):
    """What one kind of result says on the page. The first chapter with an answer opens it."""

    #: Of the section that holds the answer, if another opens the page.
    title: str = ""
    answer: Answer | None = None
    sections: Sequence[Section] = ()
    #: Sections that follow those of every chapter.
    appendix: Sequence[Section] = ()
    #: For the top of the page.
    notes: Sequence[str] = ()
    #: For the end of the answer that opens the page.
    findings: Sequence[str] = ()


class Part(NamedTuple):
    """What one kind of result adds to a report, with its files by stem. Each is made on demand."""

    chapter: Callable[[], Chapter]
    tables: Callable[[], Mapping[str, Output]] = dict
    figures: Mapping[str, Draw] = {}
    #: What must go with every table and figure.
    caveat: str = ""
