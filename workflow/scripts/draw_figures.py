"""Draw one dataset's figure and its supplement."""

from featforge.experiment.running import run_job
from featforge.experiment.store import load_results
from featforge.reporting.outputs import dataset_files


def main(job):
    from featforge.papers.lensen.figures import draw_dataset
    from featforge.reporting.style import Style

    dataset, style = job.spec["dataset"], Style(**job.spec["figures"])
    results = load_results(job.results, [dataset])
    for name in dataset_files(dataset, style.formats):
        job.output(name)
    draw_dataset(results, dataset, job.results, style)


run_job(main)
