"""Run a batch of selectors on some planted problems, and score what they choose."""

from functools import cache, partial
from pathlib import Path

from featforge._cache import write_json
from featforge.experiment.job import running, texts
from featforge.experiment.store import needs_rows, planted_rows

params, output, keys = snakemake.params, snakemake.output, snakemake.params.cached
files = dict(zip(keys.recipes, snakemake.input.recipes, strict=True))
recipes = texts(files)


@cache
def places():
    """Return the place of each problem. All selectors share them, so like choices score once."""
    problems = params.design.problems(files)
    return {problems[place]: place for place in keys.places}


def choose(entry, problem):
    return job.select(
        entry, problem, keys.selection(entry, places()[problem], recipes), keys.folder
    )


def score(entry):
    from featforge.evaluation.scoring import evaluate

    scored = evaluate(entry, list(places()), choose)
    needs = needs_rows(entry.name, [each.selection for each in scored])
    return planted_rows([each.row for each in scored]) | needs


with running(snakemake) as job:
    names = {keys.scores(entry, recipes): entry for entry in params.selectors}
    rows = {name: job.rows(name, partial(score, entry)) for name, entry in names.items()}
    outcome = job.outcome(params.selectors, list(rows.values()), keys.folder)
    write_json(Path(output.rows), rows)
    write_json(Path(output.outcome), outcome | {"key": params.needs})
