"""Write the second paper's tables and draw its figure, from the stored results."""

from featforge.experiment.job import running

with running(snakemake) as job, job.passing_on_warnings():
    from featforge.papers.bratu_potolea.section import draw_worths, write_tables
    from featforge.reporting.style import Style

    write_tables(job.results)
    draw_worths(job.results, Style(**snakemake.params.style))
