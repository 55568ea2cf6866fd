"""The report of a run or a benchmark: its tables, its figures and its page."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from featforge.reporting import labels, notes, outputs
from featforge.reporting.blocks import Answer, Note, Part, Section
from featforge.reporting.export import write_table
from featforge.reporting.labels import Selectors
from featforge.reporting.page import Page, Record, write_page
from featforge.reporting.planted import planted_parts
from featforge.reporting.real_labels import real_parts
from featforge.reporting.results import Results
from featforge.reporting.style import Style, save

Folder = str | os.PathLike[str]


class Report:
    """The parts that some results have, planted problems first, and then any `more`.

    A benchmark gives the `record` of its run, and a workflow's is in its results.
    """

    def __init__(
        self,
        results: Results,
        title: str,
        said: Iterable[Note] = (),
        more: Iterable[Part] = (),
        record: Mapping[str, Any] | None = None,
    ) -> None:
        self.results, self.title, self.record = results, title, record or results.run
        self.notes = [*said, *map(Note, results.run.get("notes", ()))]
        for selectors in (Selectors.of_rows(results["planted"]), results.selectors):
            self.notes += notes.disclosures(selectors)
        self.parts = [*planted_parts(results), *real_parts(results), *more]
        caveats = [notes.of_kind(self.notes, "caveat"), *(part.caveat for part in self.parts)]
        self.caveat = labels.sentences(dict.fromkeys(caveats))
        self.disclosure = notes.of_kind(self.notes, "disclosure")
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
        """Return the stems of the figures that are no one dataset's."""
        own = {stem for name in self.results.datasets for stem in outputs.dataset_stems(name)}
        return [stem for stem in self.figures if stem not in own]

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
        answer = answer or Answer("This run has no scores of selectors to compare.", [])
        more = [finding for chapter in chapters for finding in chapter.findings]
        answer = answer._replace(findings=[*answer.findings, *more])
        said = [*self.notes, *(note for chapter in chapters for note in chapter.notes)]
        record = self._record(Path(folder))
        if record.failures:
            said.append(Note(record.failures, "warning"))
        planted = self.results["planted"]["table"].unique()
        said = notes.merged(said, [*map(self.results.title, self.results.datasets), *planted])
        page = Page(self.title, answer, sections, said, record)
        write_page(page, Path(folder), replace(style, caveat=self.caveat), drawn=drawn)

    def _record(self, folder: Path) -> Record:
        results, record = self.results, self.record
        planted, scores = results["planted"], results["scores"]
        inputs, failures, more = [], [], {}
        if len(planted):
            problems = labels.count(planted["problem"].nunique(), "problem")
            inputs.append(f"{problems} from {labels.count(planted['table'].nunique(), 'table')}")
            failures.append(notes.failed(planted, Selectors.of_rows(planted)))
        if len(scores):
            inputs.append(labels.listed(map(results.title, results.datasets), 30))
            failures.append(notes.failed(scores, results.selectors))
        if not results.run:
            more = _of_benchmark(planted if len(planted) else scores, record)
        names = ["scores.csv", "planted.csv", "run.json", "config.yaml", "benchmark.json"]
        return Record(
            record.get("command", ""),
            record.get("date", ""),
            record.get("versions") or {},
            "; ".join(inputs),
            labels.sentences(failures),
            more,
            [name for name in names if (folder / name).is_file()],
        )


def write_benchmark(
    scores: pd.DataFrame, folder: Folder, title: str, notes: Iterable[Note], record: dict[str, Any]
) -> None:
    """Write report.html, and the tables and figures that it links to.

    `record` has the run's `command`, `date`, `versions`, each selector's seconds in `limits`, and
    in `stored` the selectors whose rows were not made by this run.
    """
    report, style = Report(Results.of_rows(scores), title, notes, record=record), Style(dpi=200)
    report.write_tables(folder)
    report.draw(folder, style)
    report.write_page(folder, style, drawn=True)


def _of_benchmark(scores: pd.DataFrame, record: Mapping[str, Any]) -> dict[str, str]:
    selectors, facts = Selectors.of_rows(scores), {}
    if "limits" in record:
        limits = [f"{seconds:g} s a problem for {n}" for n, seconds in record["limits"].items()]
        facts["Time limits"] = ", ".join(limits) or "none"
    if "stored" in record:
        stored = [name for name in selectors.roles if name in record["stored"]]
        here = [name for name in selectors.roles if name not in stored]
        facts["Run here"] = ", ".join(map(selectors.title, here))
        facts["Stored with featforge, and not run here"] = ", ".join(map(selectors.title, stored))
    facts["Selectors' versions"] = ", ".join(map(" ".join, labels.versions_of(scores).items()))
    return facts
