"""The report of a benchmark, from its tidy rows alone."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from featforge.reporting.blocks import Block, Chapter, Files, Glossary, Part, Section
from featforge.reporting.citation import versions_of
from featforge.reporting.labels import Cast
from featforge.reporting.real.record import flat
from featforge.reporting.report import Folder, Report
from featforge.reporting.results import Results
from featforge.reporting.style import Style


def write_benchmark(
    scores: pd.DataFrame,
    folder: Folder,
    *,
    title: str = "featforge benchmark",
    notes: Iterable[str] = (),
    record: Mapping[str, Any] | None = None,
) -> None:
    """Write report.html, with `notes` at its top, and the tables and figures that it links to.

    `record` has the run's `command`, `date`, `versions`, each selector's seconds in `limits`, and
    in `stored` the selectors whose rows were not made by this run.
    """
    run = Part(lambda: Chapter(appendix=[_this_run(scores, record or {}, Path(folder))]))
    report, style = Report(Results.of_rows(scores), title, notes, [run]), Style(dpi=200)
    report.write_tables(folder)
    report.draw(folder, style)
    report.write_page(folder, style, drawn=True)


def _this_run(scores: pd.DataFrame, record: Mapping[str, Any], folder: Path) -> Section:
    cast = Cast(dict(zip(scores["selector"], scores["role"], strict=True)))
    facts = {key.capitalize(): str(record.get(key) or "") for key in ("command", "date")}
    facts["Versions"] = ", ".join(map(" ".join, flat(record.get("versions") or {})))
    if "limits" in record:
        limits = [f"{seconds:g} s a problem for {n}" for n, seconds in record["limits"].items()]
        facts["Time limits"] = ", ".join(limits) or "none"
    if "stored" in record:
        stored = [name for name in cast.roles if name in record["stored"]]
        facts["Run here"] = ", ".join(cast.title(n) for n in cast.roles if n not in stored)
        facts["Stored with featforge, and not run here"] = ", ".join(map(cast.title, stored))
    facts["Selectors' versions"] = ", ".join(map(" ".join, versions_of(scores).items()))
    blocks: list[Block] = (
        [Glossary(facts)] if record else ["Its run was not recorded.", Glossary(facts)]
    )
    names = [name for name in ("scores.csv", "benchmark.json") if (folder / name).is_file()]
    return Section(
        "This run", [*blocks, Files("Every row, and this record:", names)] if names else blocks
    )
