"""Evolve the recipe that a dataset's planted problems of one variant share."""

import time
from pathlib import Path

from featforge._cache import write_json
from featforge._files import write_text
from featforge.experiment.job import running
from featforge.experiment.planted import copula_of

params, output = snakemake.params, snakemake.output


def evolve():
    from featforge.augment.recipe.format import to_json
    from featforge.problems.planting.model import TableModel

    table, seed, started = params.design.table, params.design.block["seed"], time.process_time()
    copula = copula_of(table.source(), seed)
    model = TableModel.evolve(
        table.name, snakemake.wildcards.variant, copula, seed, **params.search
    )
    seconds = round(time.process_time() - started, 3)
    return {"recipe": to_json(vars(model.recipe)), "notes": {"seconds": seconds}}


with running(snakemake) as job:
    made = job.recipe(params.cached, evolve)
    write_text(output.recipe, made["recipe"])
    write_json(Path(output.row), {"cached": params.cached, "notes": made["notes"]})
