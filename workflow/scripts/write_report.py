"""Write the tables and the report."""

from featforge.experiment.running import run_job
from featforge.experiment.store import load_results, merge, store_paths
from featforge.reporting.outputs import REPORT, table_files


def main(job):
    from featforge.reporting.page import write_report
    from featforge.reporting.tables import write_tables

    # These count as the job's files, so that it runs again if a dataset comes or goes.
    stores = [path.relative_to(job.results) for path in store_paths(job.results)]
    for name in (*stores, *merge(job.results), *table_files(), REPORT):
        job.output(name)
    results = load_results(job.results)
    write_tables(results, job.results)
    write_report(results, job.results)


run_job(main)
