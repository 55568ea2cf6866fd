"""The report of any results: its tables, its figures and its page."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from featforge.benchmarking.captions import disclosures
from featforge.reporting import labels, outputs
from featforge.reporting.blocks import Answer, Part, Section
from featforge.reporting.export import write_table
from featforge.reporting.page import write_page
from featforge.reporting.planted.sections import planted_parts
from featforge.reporting.real.record import flat
from featforge.reporting.real.sections import real_parts
from featforge.reporting.results import Results
from featforge.reporting.style import Style, save

Folder = str | os.PathLike[str]


class Report:
    """The parts that some results have, planted problems first, and then any `more`."""

    def __init__(
        self, results: Results, title: str, notes: Iterable[str] = (), more: Iterable[Part] = ()
    ) -> None:
        self.results, self.title = results, title
        cast = labels.Cast.of(results).roles.items()
        selectors = pd.DataFrame(cast, columns=["selector", "role"])
        disclosed = dict.fromkeys([*disclosures(results["planted"]), *disclosures(selectors)])
        self.disclosure = labels.sentences(disclosed)
        self.notes = [*notes, *results.run.get("notes", ()), *disclosed]
        self.parts = [*planted_parts(results), *real_parts(results), *more]
        caveats = [labels.caveat(self.notes), *(part.caveat for part in self.parts)]
        self.caveat = labels.sentences(dict.fromkeys(caveats))
        self.figures = {stem: draw for part in self.parts for stem, draw in part.figures.items()}

    def write_tables(self, folder: Folder) -> None:
        """Save each table: tidy as CSV, and laid out in Markdown and LaTeX."""
        for part in self.parts:
            for stem, table in part.tables().items():
                write_table(table, Path(folder, stem), self.caveat, self.disclosure)

    def draw(self, folder: Folder, style: Style, stems: Iterable[str] | None = None) -> None:
        """Save these figures, or all."""
        style = replace(style, caveat=self.caveat)
        for stem in self.figures if stems is None else stems:
            save(self.figures[stem](style), Path(folder, stem), style)

    def overview(self) -> list[str]:
        """Return the stems of the figures that span the results."""
        own = {stem for name in self.results.datasets for stem in outputs.dataset_stems(name)}
        return [stem for stem in self.figures if stem not in {*own, outputs.MAPPINGS}]

    def write_page(self, folder: Folder, style: Style, *, drawn: bool = False) -> None:
        """Save report.html, which takes far less time if the figures have just been `drawn`."""
        chapters = [part.chapter() for part in self.parts]
        answer: Answer | None = None
        sections: list[Section] = []
        for chapter in chapters:
            if answer and chapter.answer:
                sections.append(Section(chapter.title, [chapter.answer]))
            answer = answer or chapter.answer
            sections += chapter.sections
        sections += [section for chapter in chapters for section in chapter.appendix]
        if versions := dict(flat(self.results.run.get("versions", {}))):
            sections.append(Section("Versions", [", ".join(map(" ".join, versions.items())) + "."]))
        answer = answer or Answer("This run has no scores of selectors to compare.", [])
        more = [finding for chapter in chapters for finding in chapter.findings]
        answer = answer._replace(findings=[*answer.findings, *more])
        notes = [*self.notes, *(note for chapter in chapters for note in chapter.notes)]
        style, notes = replace(style, caveat=self.caveat), list(dict.fromkeys(notes))
        write_page(
            folder,
            self.title,
            answer,
            sections,
            notes=notes,
            disclosure=self.disclosure,
            style=style,
            drawn=drawn,
        )
