"""Select and score on every variant of a dataset with one seed."""

import os
from functools import cache, partial
from pathlib import Path

from featforge._cache import write_json
from featforge.evaluation.entries import Entry
from featforge.experiment.job import running, texts
from featforge.experiment.store import as_rows, needs_rows

params, output, keys = snakemake.params, snakemake.output, snakemake.params.cached
files = dict(zip(keys.variants, snakemake.input.recipes, strict=True))
recipes, source = texts(files), cache(params.table.source)


@cache
def problems():
    from featforge import Recipe

    made = {"original": None} | {variant: Recipe.load(file) for variant, file in files.items()}
    return [
        source().problem(recipe, keys.seed, dataset=keys.dataset, variant=variant, **params.scoring)
        for variant, recipe in made.items()
    ]


def choose(entry, problem):
    from featforge.evaluation.selecting import unfinished

    if entry.name in keys.skipped:
        return unfinished("skipped", "the config skips it on this dataset")
    return job.select(entry, problem, keys.selection(entry, problem.variant, recipes), keys.folder)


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
    return as_rows(keys.dataset, **tidy(entry, scored)._asdict()) | needs


def describe_tables():
    from featforge.experiment.tidy import describe

    frames = describe(problems(), source(), params.describes["examples"])
    return as_rows(keys.dataset, **frames)


with running(snakemake) as job:
    names = {keys.scores(entry, recipes): entry for entry in params.selectors}
    rows = {name: job.rows(name, partial(score, entry)) for name, entry in names.items()}
    outcome = job.outcome(params.selectors, list(rows.values()), keys.folder)
    if params.describes["tables"]:
        name = keys.description(recipes, params.describes["examples"])
        rows[name] = job.rows(name, describe_tables)
    write_json(Path(output.rows), rows)
    write_json(Path(output.outcome), outcome | {"key": params.needs})
