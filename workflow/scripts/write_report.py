"""Write the tables and the report."""

from featforge.experiment.running import run_job
from featforge.experiment.store import load_results, merge
from featforge.reporting.outputs import REPORT, table_files


def main(job):
    from featforge.reporting.page import write_report
    from featforge.reporting.tables import write_tables

    # The merged files count as this job's, so that it runs if one is lost or gains a dataset.
    for name in (*merge(job.results), *table_files(), REPORT):
        job.output(name)
    results = load_results(job.results)
    write_tables(results, job.results)
    write_report(results, job.results)


run_job(main)
