"""v2's problems: one from each of v1's tables, at each level of each challenge."""

from dataclasses import replace
from itertools import product

from featforge._seeds import derive_seed
from featforge.problems.frozen.declaration import Place
from featforge.problems.frozen.v1.design import TABLES, VARIANTS, stored_bed
from featforge.problems.frozen.v2.challenges import CHALLENGES
from featforge.problems.planting.problem import PlantedProblem

SEED = 2
TWINNED_LEVEL = 2  # and every problem with decoys has a twin


def problems(place: Place, seed: int = SEED) -> list[PlantedProblem]:
    """Return a track's problems and twins. The levels were set on another `seed`."""
    task = place.track
    names = [name for name, challenge in CHALLENGES.items() if task in challenge.tasks]
    cells = product(enumerate(names), enumerate(TABLES), (1, 2, 3))
    made = []
    for index, ((turn, challenge), (row, table), level) in enumerate(cells):
        _, shape, dials = CHALLENGES[challenge].levels[level - 1]
        # A table keeps its variant and classes along a challenge, so that its levels compare.
        bed = stored_bed(table, VARIANTS[(turn + row) % len(VARIANTS)])
        dials = dials._replace(classes=2 + (turn + row) % 2)
        stream = derive_seed(seed, "suite", task, place.draw, index)
        where = {"challenge": challenge, "level": level, "decoys": dials.decoys}
        name = place.problem_name(index)
        made.append(PlantedProblem(name, bed, task, shape, dials, stream, place=place, cells=where))
    return made + [
        replace(p, twin=True) for p in made if p.level == TWINNED_LEVEL or p.dials.decoys
    ]
