"""Select and score on every variant of a dataset with one seed."""

from featforge._cache import write_json
from featforge.evaluation.worker import Worker
from featforge.experiment.attempts import Attempts
from featforge.experiment.evaluating import Evaluator
from featforge.experiment.running import run_script


def main(call):
    job, pieces = call.job, []
    with Worker() as worker:
        attempts = Attempts(call, worker, job.dataset.settings["attempts"])
        evaluator = Evaluator(call, attempts)
        for entry in job.entries:
            name, rows = evaluator.rows(entry)
            place = [job.seed, job.dataset.entries.index(entry)]
            pieces.append({"place": place, "cached": name, "rows": rows})
    notes = attempts.notes(job.entries, [piece["rows"] for piece in pieces])
    if job.settings["describes"]:
        name, rows = evaluator.description()
        pieces.append({"place": [job.seed], "cached": name, "rows": rows})
    write_json(call.outputs[0], pieces)
    return notes


run_script(main)
