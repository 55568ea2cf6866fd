"""Draw one dataset's figures, from its store alone."""

import shutil
import tempfile
from pathlib import Path

from featforge.experiment.merging import merge
from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import run_report
    from featforge.reporting.outputs import dataset_files, dataset_stems
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    dataset, style = call.settings["dataset"], Style(**call.settings["figures"])
    with tempfile.TemporaryDirectory() as folder:
        merge(call.results, call.read("store/*.zip"), into=Path(folder))
        run_report(Results.load(folder)).draw(call.results, style, dataset_stems(dataset))
    # These differ only for a name that Snakemake can't hold, such as one with braces.
    for drawn, declared in zip(dataset_files(dataset, style.formats), call.outputs, strict=True):
        if call.results / drawn != declared:
            shutil.copyfile(call.results / drawn, declared)


run_drawing(main)
