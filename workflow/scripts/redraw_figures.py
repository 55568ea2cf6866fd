"""Draw every figure from the stored scores, whatever else the config now says."""

from featforge.experiment.running import run_job
from featforge.experiment.store import load_results


def main(job):
    from featforge.papers.bratu_potolea.section import draw as draw_combined
    from featforge.papers.lensen.figures import draw_dataset, draw_mappings
    from featforge.reporting.style import Style

    style = Style(**job.spec["figures"])
    if (job.results / "store").is_dir() or not (job.results / "combined").is_dir():
        results = load_results(job.results)
        for dataset in results.datasets:
            draw_dataset(results, dataset, job.results, style)
        draw_mappings(job.results, style)
    draw_combined(job.results, style)


run_job(main)
