"""Run the four searches on one dataset, on all rows or inside each training set."""

from featforge._files import write_text
from featforge.experiment.running import run_job


def main(job):
    from featforge import load_dataset
    from featforge.papers.bratu_potolea.experiment import select

    X, y = load_dataset(job.spec["dataset"])
    selections = select(X, y, job.spec["protocol"], job.spec["seed"])
    write_text(job.output(f"work/combined/{job.name}.csv"), selections.to_csv(index=False))


run_job(main)
