"""Run a batch of selectors on some planted problems, and score what they choose."""

from functools import cache
from pathlib import Path

from featforge._cache import write_json
from featforge.experiment.job import running
from featforge.experiment.store import needs_rows, planted_rows

params = snakemake.params


@cache
def places():
    """Return the place of each problem. All selectors share them, so like choices score once."""
    files = dict(zip(params.cached.recipes, snakemake.input.recipes, strict=True))
    problems = params.design.problems(files)
    return {problems[place]: place for place in params.cached.places}


def choose(entry, problem):
    return job.select(entry, problem, places()[problem])


def score(entry):
    from featforge.evaluation.scoring import evaluate

    scored = evaluate(entry, list(places()), choose)
    needs = needs_rows(entry.name, [each.selection for each in scored])
    return planted_rows([each.row for each in scored]) | needs


with running(snakemake) as job:
    write_json(Path(snakemake.output.rows), job.evaluate(score))
