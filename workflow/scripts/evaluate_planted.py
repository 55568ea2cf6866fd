"""Run a batch of selectors on some planted problems, and score what they choose."""

from featforge._cache import write_json
from featforge.evaluation.worker import Worker
from featforge.experiment.attempts import Attempts
from featforge.experiment.rows import kept_piece, needs_piece, planted_piece
from featforge.experiment.running import run_script


def evaluate(call, entries, recipes, texts, attempts):
    """Put each selector's rows into the cache."""
    from featforge.evaluation.scoring import score

    job, problems = call.job, call.job.planting.problems(recipes)
    rows, selections = {e.name: [] for e in entries}, {e.name: [] for e in entries}
    for place in job.places:
        problem = problems[place]  # Selectors that agree on it are scored once.
        for entry in entries:
            selection = attempts.select(entry, problem, job.selection_name(entry, place, texts))
            selections[entry.name].append(selection)
            rows[entry.name].append(score(entry, problem, selection).row)
    for entry in entries:
        piece = planted_piece(rows[entry.name]) | needs_piece(entry.name, selections[entry.name])
        call.cache.put(job.scores_name(entry, texts), piece)


def main(call):
    job, pieces = call.job, []
    recipes = {path.name.partition(".")[0]: path for path in call.read("*.recipe.json")}
    texts = {variant: path.read_bytes().decode() for variant, path in recipes.items()}
    new = [e for e in job.entries if not kept_piece(call.cache, job.scores_name(e, texts))]
    with Worker() as worker:
        attempts = Attempts(call, worker, job.planting.settings["attempts"])
        if new:
            evaluate(call, new, recipes, texts, attempts)
    for entry in job.entries:
        name, place = job.scores_name(entry, texts), job.planting.entries.index(entry)
        piece = {"place": [place, job.places.start], "cached": name, "rows": call.cache.get(name)}
        pieces.append(piece)
    write_json(call.outputs[0], pieces)
    return attempts.notes(job.entries, [piece["rows"] for piece in pieces])


run_script(main)
