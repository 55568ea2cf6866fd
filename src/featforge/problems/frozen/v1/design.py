"""v1's problems, from the populations and recipes in this folder."""

import json
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from featforge._seeds import derive_seed
from featforge.augment.recipe import Recipe
from featforge.problems.frozen.declaration import Place
from featforge.problems.frozen.v1 import SUITE
from featforge.problems.planting.bed import Bed
from featforge.problems.planting.copula import Copula
from featforge.problems.planting.dials import WIDE, Dials
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.planting.signal import SHAPES

SEED = 1
SOURCES = 12  # at most, which keeps the backward searches affordable
TABLES = (
    *("wine", "vehicle", "segmentation", "libras", "sonar", "ionosphere", "spambase"),
    *("qsar_biodeg", "parkinsons", "satimage", "wine_quality_white", "tecator"),
)
VARIANTS = ("gprfc", "gpmvrfc", "stealth")


def problems(place: Place) -> list[PlantedProblem]:
    """Return a track's problems. Each table and variant takes the shapes in turn."""
    track, dials = SUITE.tracks[place.track], WIDE if place.track == "wide" else Dials()
    turns = range(track.size // (len(TABLES) * len(VARIANTS)))
    cells = product(turns, enumerate(TABLES), enumerate(VARIANTS))
    made = []
    for index, (turn, (row, table), (column, variant)) in enumerate(cells):
        shape = SHAPES[(turn + row + column) % len(SHAPES)]
        stream = derive_seed(SEED, "suite", place.track, place.draw, index)
        name, bed = place.problem_name(index), stored_bed(table, variant)
        made.append(PlantedProblem(name, bed, track.task, shape, dials, stream, place=place))
    return made + [replace(problem, twin=True) for problem in made[: track.twins]]


@cache
def stored_bed(table: str, variant: str) -> Bed:
    """Return a table's population, with the recipe that was evolved for it."""
    folder = SUITE.folder / table
    stored = json.loads((folder / "population.json").read_bytes())
    population = Copula(
        tuple(stored["columns"]), np.array(stored["factor"]), np.array(stored["quantiles"])
    )
    return Bed(table, variant, population, Recipe.load(folder / f"{variant}.recipe.json"))
