"""Draw the heat map of worths from the stored results."""

from featforge.experiment.running import run_job


def main(job):
    from featforge.papers.bratu_potolea.section import FIGURE, draw_worths
    from featforge.reporting.style import Style

    style = Style(**job.spec["figures"])
    for suffix in style.formats:
        job.output(f"{FIGURE}.{suffix}")
    draw_worths(job.results, style)


run_job(main)
