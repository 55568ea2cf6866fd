"""Select and score on every variant of a dataset with one seed."""

import os
from functools import cache
from pathlib import Path

from featforge._cache import write_json
from featforge.evaluation.entries import Entry
from featforge.experiment.job import running
from featforge.experiment.store import as_rows, needs_rows

params, keys = snakemake.params, snakemake.params.cached
source = cache(params.table.source)


@cache
def problems():
    from featforge import Recipe

    made = zip(keys.variants, map(Recipe.load, snakemake.input.recipes), strict=True)
    return [
        source().problem(recipe, keys.seed, dataset=keys.dataset, variant=variant, **params.scoring)
        for variant, recipe in [("original", None), *made]
    ]


def choose(entry, problem):
    from featforge.evaluation.selecting import unfinished

    if entry.name in keys.skipped:
        return unfinished("skipped", "the config skips it on this dataset")
    return job.select(entry, problem, problem.variant)


@cache
def needs_of_scoring():
    """Return what a classifier of the user's own is made of."""
    if isinstance(block := params.scoring["classifier"], str):
        return {}
    model = Entry("", block["class"], block.get("params") or {})
    job.worker.load(model, os.devnull)
    return model.named_files() | job.worker.needs


def score(entry):
    from featforge.evaluation.scoring import evaluate
    from featforge.experiment.tidy import tidy

    scored = evaluate(entry, problems(), choose)
    needs = needs_rows(entry.name, [each.selection for each in scored], needs_of_scoring())
    return as_rows(keys.dataset, **tidy(entry, scored)) | needs


def describe_tables():
    from featforge.experiment.tidy import describe

    frames = describe(problems(), source(), params.describes["examples"])
    return as_rows(keys.dataset, **frames)


with running(snakemake) as job:
    rows = job.evaluate(score)
    if params.describes["tables"]:
        name = keys.description(job.recipes, params.describes["examples"])
        rows[name] = job.rows(name, describe_tables)
    write_json(Path(snakemake.output.rows), rows)
