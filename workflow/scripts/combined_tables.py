"""Write the second paper's tables from the stored results."""

from featforge.experiment.running import run_job


def main(job):
    from featforge.papers.bratu_potolea.section import write_tables

    write_tables(job.results, announce=job.output)


run_job(main)
