"""Draw Figure 1, the example mappings."""

from featforge.experiment.running import run_job
from featforge.reporting.outputs import mappings_files


def main(job):
    from featforge.papers.lensen.figures import draw_mappings
    from featforge.reporting.style import Style

    style = Style(**job.spec["figures"])
    for name in mappings_files(style.formats):
        job.output(name)
    draw_mappings(job.results, style)


run_job(main)
