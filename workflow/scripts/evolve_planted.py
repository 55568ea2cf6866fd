"""Evolve the recipe that a dataset's planted problems of one variant share."""

from featforge._cache import write_json
from featforge._files import write_text
from featforge.experiment.running import run_script


def evolve(job):
    from featforge.augment.recipe.format import to_json
    from featforge.problems.planting.bed import Bed

    print("Evolving", flush=True)
    planting, search = job.planting, job.settings["search"]
    seed = planting.block["seed"]
    bed = Bed.evolve(planting.name, job.variant, planting.population, seed, **search)
    return {"recipe": to_json(vars(bed.recipe)), "notes": {}}


def main(call):
    job, (recipe, row) = call.job, call.outputs
    made = call.cache.fetch(job.cached, lambda: evolve(job))
    write_text(recipe, made["recipe"])
    write_json(row, {"cached": job.cached, "notes": made["notes"]})


run_script(main)
