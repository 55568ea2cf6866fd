"""Select and score on every variant of a dataset with one seed."""

from featforge.evaluation.runner.isolation import Worker
from featforge.experiment.cache import write_json
from featforge.experiment.evaluating import Attempts, Evaluator
from featforge.experiment.running import run_script


def main(call):
    job, [output] = call.job, call.outputs
    with Worker() as worker:
        attempts = Attempts(call, worker, job.dataset.settings["attempts"])
        evaluator = Evaluator(call, attempts)
        scores = evaluator.scores()
    pieces, failures = [], []
    for entry in job.entries:
        name, rows = scores[entry.name]
        failures += attempts.failures(entry, rows)
        place = [job.seed, job.dataset.entries.index(entry)]
        pieces.append({"place": place, "cached": name, "rows": rows})
    if job.settings["describes"]:
        name, rows = evaluator.description()
        pieces.append({"place": [job.seed], "cached": name, "rows": rows})
    write_json(output, pieces)
    return {"failures": failures}


run_script(main)
