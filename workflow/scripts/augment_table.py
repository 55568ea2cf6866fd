"""Make one variant of a dataset with one seed."""

import time

from featforge.experiment.running import run_job


def evolve(job):
    from featforge.augment.variants import make_variant
    from featforge.evaluation.protocol import split_rows

    dataset = job.dataset
    X, y = dataset.table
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
        **dataset.search(job.variant),
    )
    seconds = time.process_time() - started
    recipe.save(job.output(job.recipe))
    fitness = [group.fitness for group in recipe.groups if group.fitness is not None]
    return {
        "n_columns": table.shape[1],
        "fitness": sum(fitness) / len(fitness) if fitness else None,
        "seconds": round(seconds, 3),
    }


def main(job):
    from featforge.commands import apply

    if job.is_intact(job.recipe):
        # Only the table is gone, as in a fresh clone.
        notes = job.notes()
        job.output(job.recipe)
    else:
        notes = evolve(job)
    apply.command.callback(job.results / job.recipe, str(job.dataset.path), job.output(job.table))
    return notes


run_job(main)
