"""Make one variant of a dataset with one seed."""

import time

from featforge._cache import write_json
from featforge._files import write_text
from featforge.experiment.running import run_script


def evolve(job, threads):
    from featforge.augment.recipe.format import to_json
    from featforge.augment.variants import make_variant

    dataset = job.dataset
    X, y = dataset.table
    search = dataset.search(job.variant)
    if "engine" in search:
        warm_up(job.variant, search)
    print("Evolving", flush=True)
    started = time.process_time()
    table, recipe = make_variant(
        job.variant,
        X,
        y,
        seed=job.seed,
        leftover=dataset.settings["leftover"],
        exclude=dataset.exclude,
        train_rows=dataset.split(job.seed)[0],
        n_jobs=threads,
        **search,
    )
    fitness = [group.fitness for group in recipe.groups if group.fitness is not None]
    notes = {
        "n_columns": table.shape[1],
        "fitness": sum(fitness) / len(fitness) if fitness else None,
        "seconds": round(time.process_time() - started, 3),
    }
    return {"recipe": to_json(vars(recipe)), "notes": notes}


def warm_up(variant, search):
    """Import and compile on a toy, so that the time recorded is the method's own."""
    from featforge import load_dataset
    from featforge.augment.variants import make_variant

    X, y = load_dataset("iris")
    toy = {"engine": search["engine"], "population_size": 32, "generations": 1}
    toy |= {"objective": search["objective"]} if "objective" in search else {}
    make_variant(variant, X.iloc[:, :2], y, seed=0, leftover="keep", train_rows=X.index, **toy)


def main(call):
    from featforge.augment.applying import apply_to_file
    from featforge.augment.recipe import Recipe

    job, (recipe, table, row) = call.job, call.outputs
    made = call.cache.fetch(job.cached, lambda: evolve(job, call.threads))
    write_text(recipe, made["recipe"])
    apply_to_file(Recipe.load(recipe), job.dataset.path, table)
    keys = {"variant": job.variant, "seed": job.seed}
    write_json(row, {"cached": job.cached, **keys, "notes": made["notes"]})
    return made["notes"]


run_script(main)
