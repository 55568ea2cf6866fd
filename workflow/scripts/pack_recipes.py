"""Pack every recipe of a dataset into one file."""

import json

from featforge.experiment.running import run_script
from featforge.experiment.store import write_pack


def main(call):
    pairs = zip(call.read("augmented/*/*/*.recipe.json"), call.read("rows/*/*/*.json"), strict=True)
    recipes = {
        f"{recipe.parent.name}/{recipe.name}": (
            recipe.read_bytes().decode(),
            json.loads(row.read_bytes()),
        )
        for recipe, row in pairs
    }
    write_pack(call.outputs[0], recipes)


run_script(main)
