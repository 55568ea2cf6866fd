"""Write the tables, the figures that span the run, and the page, from the tidy files."""

from featforge.experiment.job import running

with running(snakemake) as job, job.passing_on_warnings():
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    report, style = run_report(Results.load(job.results)), Style(**snakemake.params.style)
    report.write_tables(job.results)
    report.draw(job.results, style, report.overview())
    report.write_page(job.results, style, drawn=True)
