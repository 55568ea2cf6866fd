"""Make one variant of a dataset with one seed."""

import time

from featforge._files import whole_file
from featforge.commands import apply
from featforge.experiment.running import run_job


def warm_up(variant, search):
    """Import and compile on a toy, so that the time recorded is the method's own."""
    from featforge import load_dataset
    from featforge.augment.variants import make_variant

    X, y = load_dataset("iris")
    toy = {"engine": search["engine"], "population_size": 32, "generations": 1}
    toy |= {"objective": search["objective"]} if "objective" in search else {}
    make_variant(variant, X.iloc[:, :2], y, seed=0, leftover="keep", train_rows=X.index, **toy)


def evolve(job):
    from featforge.augment.variants import make_variant
    from featforge.problems.splits.protocol import split_rows

    dataset = job.dataset
    X, y = dataset.table
    search = dataset.search(job.variant)
    if "engine" in search:
        warm_up(job.variant, search)
    started = time.process_time()
    table, recipe = make_variant(
        job.variant,
        X,
        y,
        seed=job.seed,
        leftover=dataset.settings["leftover"],
        exclude=dataset.exclude,
        train_rows=split_rows(y, job.seed)[0],
        n_jobs=job.threads,
        **search,
    )
    fitness = [group.fitness for group in recipe.groups if group.fitness is not None]
    return recipe, {
        "n_columns": table.shape[1],
        "fitness": sum(fitness) / len(fitness) if fitness else None,
        "seconds": round(time.process_time() - started, 3),
    }


def write_table(job, recipe_path):
    apply.command.callback(recipe_path, str(job.dataset.path), job.output(job.table))


def main(job):
    if job.is_intact(job.recipe):
        # Only the table is gone, as in a fresh clone.
        notes = job.notes()
        write_table(job, job.output(job.recipe))
        return notes
    recipe, notes = evolve(job)
    # The recipe lands last, so that a full disk leaves the earlier pair as it was.
    with whole_file(job.output(job.recipe)) as scratch:
        recipe.save(scratch)
        write_table(job, scratch)
    return notes


run_job(main)
