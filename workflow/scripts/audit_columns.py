"""Measure how hard the created columns of one seed's variants are."""

from featforge._cache import write_json
from featforge.experiment.rows import as_piece
from featforge.experiment.running import run_script


def measure(job, recipes):
    import pandas as pd

    from featforge.augment.recipe import Recipe
    from featforge.evaluation.audit.columns import audit

    X, _ = job.dataset.table
    frames = {}
    for variant, path in recipes.items():
        recipe = Recipe.load(path)
        frames[variant, job.seed] = audit(recipe.apply(X), recipe, random_state=job.seed)
    rows = pd.concat(frames, names=["variant", "seed"]).reset_index(level=["variant", "seed"])
    return as_piece(job.dataset.name, audit=rows)


def main(call):
    job, [output] = call.job, call.outputs
    recipes = {path.parent.name: path for path in call.read("*.recipe.json")}
    texts = {variant: path.read_bytes().decode() for variant, path in recipes.items()}
    name = job.rows_name(job.digests(texts))
    rows = call.cache.fetch(name, lambda: measure(job, recipes))
    write_json(output, [{"place": [job.seed], "cached": name, "rows": rows}])


run_script(main)
