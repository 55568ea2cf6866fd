"""Pack a dataset's rows into its store, and merge it with the other datasets'."""

from featforge.experiment.running import run_job
from featforge.experiment.store import merge, write_store


def main(job):
    write_store(job)
    merge(job.results)
    return {"failures": [row for each in job.evaluations for row in each.failures()]}


run_job(main)
