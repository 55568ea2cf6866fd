"""Make one variant of a dataset with one seed."""

import time

from featforge.experiment.job import running

params, output = snakemake.params, snakemake.output
variant, seed = snakemake.wildcards.variant, int(snakemake.wildcards.seed)


def evolve():
    source = params.table.source()
    if "engine" in params.search:
        # Import and compile on a toy search, so that the time recorded is the method's own.
        toy = {"population_size": 32, "generations": 1, "elites": 1, "max_groups": 1}
        source.recipe(variant, seed, **params.search | toy | {"max_rows": 100})
    started = time.process_time()
    recipe = source.recipe(variant, seed, snakemake.threads, **params.search)
    seconds = round(time.process_time() - started, 3)
    fitness = [group.fitness for group in recipe.groups if group.fitness is not None]
    return recipe, {
        "n_columns": recipe.apply(source.X).shape[1],
        "fitness": sum(fitness) / len(fitness) if fitness else None,
        "seconds": seconds,
    }


with running(snakemake) as job:
    from featforge.augment.recipe import Recipe, apply_to_file

    job.write_recipe(evolve, variant=variant, seed=seed)
    missing = params.table.options.get("missing", ())
    apply_to_file(Recipe.load(output.recipe), params.table.path, output.table, missing)
