"""Measure how hard the created columns of one seed's variants are."""

from featforge.experiment.jobs import write_json
from featforge.experiment.running import run_job


def main(job):
    import pandas as pd

    from featforge.augment.recipe import Recipe
    from featforge.evaluation.audit.columns import audit
    from featforge.experiment.tidy import as_text

    X, _ = job.dataset.table
    frames = {}
    for table in job.tables:
        recipe = Recipe.load(job.results / table.recipe)
        frames[table.variant, job.seed] = audit(recipe.apply(X), recipe, random_state=job.seed)
    rows = pd.concat(frames, names=["variant", "seed"]).reset_index(level=["variant", "seed"])
    write_json(job.output(job.rows), as_text({"audit": rows}, job.dataset.name))


run_job(main)
