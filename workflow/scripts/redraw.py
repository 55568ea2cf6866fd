"""Make every figure, or the tables and the page, or one file of those, from what is stored."""

import shutil
import tempfile
from pathlib import Path

from featforge._errors import InputError
from featforge._files import whole_file
from featforge.experiment.job import running
from featforge.experiment.merging import merge


def redraw(folder, kind, style, stems=None):
    """Write "figures", "tables" or the whole "report" into a folder."""
    from featforge.papers.bratu_potolea import section as combined
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    merge(job.results, into=folder)
    combined.write_tables(folder)
    if kind == "figures":
        combined.draw_worths(folder, Style(**style))
    if kind != "report" and (folder / "combined").is_dir() and not (folder / "run.json").exists():
        return
    report = run_report(Results.load(folder))
    if kind == "figures":
        report.draw(folder, Style(**style), stems and report.figures.keys() & stems)
    else:
        report.write_tables(folder)
    if kind == "report":
        report.write_page(folder, Style(**style))


def redraw_one(file, style):
    """Work in another folder, so that only this figure or table changes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if (job.results / "combined").is_dir():
            shutil.copytree(job.results / "combined", folder / "combined")
        if file.parts[0] == "figures" and file.suffix in (".pdf", ".png", ".svg"):
            style = style | {"formats": [file.suffix[1:]]}
        redraw(folder, file.parts[0], style, {file.with_suffix("").as_posix()})
        if not (folder / file).is_file():
            raise InputError(f"the stored scores give no {file}: run its dataset first")
        with whole_file(job.results / file) as scratch:
            shutil.copyfile(folder / file, scratch)


with running(snakemake) as job, job.passing_on_warnings():
    file = snakemake.wildcards.get("file")
    if file and file != "report.html":
        redraw_one(Path(file), snakemake.params.style)
    else:
        redraw(job.results, "report" if file else snakemake.rule, snakemake.params.style)
