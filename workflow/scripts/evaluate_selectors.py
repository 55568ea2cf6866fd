"""Select and score on every variant of a dataset with one seed."""

from featforge.experiment.running import run_job


def main(job):
    from featforge.experiment.evaluating import Evaluator

    return Evaluator(job).run()


run_job(main)
