"""Evolve the recipe that a dataset's planted problems of one variant share."""

import time

from featforge.experiment.job import running
from featforge.experiment.planted import copula_of

params, variant = snakemake.params, snakemake.wildcards.variant


def evolve():
    from featforge.problems.planting.model import TableModel

    table, seed, started = params.design.table, params.design.block["seed"], time.process_time()
    copula = copula_of(table.source(), seed)
    model = TableModel.evolve(table.name, variant, copula, seed, **params.search)
    return model.recipe, {"seconds": round(time.process_time() - started, 3)}


with running(snakemake) as job:
    job.write_recipe(evolve)
