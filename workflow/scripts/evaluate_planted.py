"""Run a batch of selectors on some planted problems, and score what they choose."""

from featforge.evaluation.runner.isolation import Worker
from featforge.experiment.cache import write_json
from featforge.experiment.evaluating import Attempts
from featforge.experiment.rows import planted_piece
from featforge.experiment.running import run_script


def row_of(entry, problem, name, attempts):
    from featforge.evaluation.evaluate import choose, tidy_row
    from featforge.evaluation.runner.runs import Failure

    def record(answer):
        signal = answer.signal if isinstance(answer, Failure) else None
        return tidy_row(entry, problem, answer) | {"signal": signal}

    row = attempts.record(
        entry,
        name,
        lambda worker, log: record(choose(entry, problem, worker, str(log.absolute()))),
        lambda why: record(Failure("crashed", why)),
    )
    del row["signal"]
    return row | {"selector": entry.name, **problem.key()}  # Either may have been renamed.


def main(call):
    job, cache = call.job, call.cache
    recipes = {path.name.partition(".")[0]: path for path in call.read("*.recipe.json")}
    texts = {variant: path.read_bytes().decode() for variant, path in recipes.items()}
    names = [job.scores_name(entry, texts) for entry in job.entries]
    new = [(e, name, []) for e, name in zip(job.entries, names, strict=True) if not cache.get(name)]
    problems = job.planting.problems(recipes)
    with Worker() as worker:
        attempts = Attempts(call, worker, job.planting.settings["attempts"])
        for place in job.places:
            problem = problems[place]  # Selectors that agree on it are scored once.
            for entry, _, rows in new:
                rows.append(
                    row_of(entry, problem, job.selection_name(entry, place, texts), attempts)
                )
    for _, name, rows in new:
        cache.put(name, planted_piece(rows))
    pieces, failures = [], []
    for entry, name in zip(job.entries, names, strict=True):
        place = [job.planting.entries.index(entry), job.places.start]
        pieces.append({"place": place, "cached": name, "rows": cache.get(name)})
        failures += attempts.failures(entry, pieces[-1]["rows"])
    write_json(call.outputs[0], pieces)
    return {"failures": failures}


run_script(main)
