"""Draw one dataset's figures, from its store alone."""

import shutil
import tempfile
from pathlib import Path

from featforge.experiment.job import running
from featforge.experiment.merging import merge

with running(snakemake) as job, job.passing_on_warnings(), tempfile.TemporaryDirectory() as tidy:
    from featforge.papers.report import run_report
    from featforge.reporting.outputs import dataset_files, dataset_stems
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    dataset, style = snakemake.params.dataset, Style(**snakemake.params.style)
    merge(job.results, [Path(snakemake.input.store)], into=Path(tidy))
    run_report(Results.load(tidy)).draw(job.results, style, dataset_stems(dataset))
    # These differ only for a name that Snakemake can't hold, such as one with braces.
    for drawn, declared in zip(
        dataset_files(dataset, style.formats), snakemake.output, strict=True
    ):
        if job.results / drawn != Path(declared):
            shutil.copyfile(job.results / drawn, declared)
