"""Measure how hard the created columns of one seed's variants are."""

from pathlib import Path

from featforge._cache import write_json
from featforge.experiment.job import running
from featforge.experiment.store import as_rows

keys = snakemake.params.cached


def measure():
    import pandas as pd
    from featforge import Recipe, audit

    X, frames = snakemake.params.table.source().X, {}
    for variant, file in zip(keys.variants, snakemake.input.recipes, strict=True):
        recipe = Recipe.load(file)
        frames[variant, keys.seed] = audit(recipe.apply(X), recipe, random_state=keys.seed)
    rows = pd.concat(frames, names=["variant", "seed"]).reset_index(level=["variant", "seed"])
    return as_rows(keys.dataset, audit=rows)


with running(snakemake) as job:
    name = keys.audited(job.recipes)
    write_json(Path(snakemake.output[0]), {name: job.rows(name, measure)})
