"""The suite's problems, from the populations and recipes that ship with the package."""

import json
import re
from dataclasses import replace
from functools import cache
from itertools import product
from numbers import Integral

import numpy as np

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.augment.recipe import Recipe
from featforge.problems.frozen.design import (
    FOLDER,
    QUICK_STEP,
    SEED,
    SUITES,
    TABLES,
    TRACKS,
    VARIANTS,
)
from featforge.problems.planting.bed import Bed
from featforge.problems.planting.population import Population
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.planting.problems import PlantedProblems
from featforge.problems.planting.signal import SHAPES

_NAME = re.compile(rf"v1(?:-draw([1-9]\d*))?-({'|'.join(TRACKS)})-\d+")


def suite(
    version: str = "v1", track: str = "classification", *, draw: int = 0, quick: bool = False
) -> PlantedProblems:
    """Return a track of the frozen suite: the same problems on every machine, and their twins.

    Nothing is evolved. A problem that comes out differently from its stored checksum raises
    `InputError` when it is first used.

    Parameters
    ----------
    version : {"v1"}
    track : {"classification", "regression", "wide"}
    draw : int, default=0
        0 is the suite itself. Any other number gives fresh problems of the same design, to
        confirm a result that was tuned on it. No results are stored for those.
    quick : bool, default=False
        Every tenth problem, for a first look. Such a result can't be cited.
    """
    if version not in SUITES:
        raise InputError(f"no suite is called {version!r}; choose from {', '.join(SUITES)}")
    if track not in TRACKS:
        raise InputError(f"the suite has no track {track!r}; choose from {', '.join(TRACKS)}")
    if not isinstance(draw, Integral) or isinstance(draw, bool) or draw < 0:
        raise InputError(f"draw must be a whole number of 0 or more, not {draw!r}")
    checksums = {} if draw else json.loads((FOLDER / "checksums.json").read_bytes())
    problems = design(track, int(draw), QUICK_STEP if quick else 1)
    return PlantedProblems(
        p if draw else replace(p, checksum=checksums[p.name][p.twin]) for p in problems
    )


def design(track: str, draw: int = 0, step: int = 1) -> list[PlantedProblem]:
    """Return a track's problems and twins, without checksums."""
    task, wide, each, _ = TRACKS[track]
    prefix = f"v1-draw{draw}" if draw else "v1"
    cells = list(product(range(each), enumerate(TABLES), enumerate(VARIANTS)))
    problems = []
    for index, (turn, (row, table), (column, variant)) in list(enumerate(cells))[::step]:
        shape = SHAPES[(turn + row + column) % len(SHAPES)]
        stream = derive_seed(SEED, "suite", track, draw, index)
        name = f"{prefix}-{track}-{index:03}"
        problems.append(PlantedProblem(name, _bed(table, variant), task, shape, wide, stream))
        if turn < each // 2:
            problems.append(replace(problems[-1], twin=True))
    return problems


def place_of(name: str) -> tuple[str, int] | None:
    """Return the track and the draw that a problem's name belongs to, if it is the suite's."""
    found = _NAME.fullmatch(name)
    return (found[2], int(found[1] or 0)) if found else None


@cache
def _bed(table: str, variant: str) -> Bed:
    stored = json.loads((FOLDER / table / "population.json").read_bytes())
    population = Population(
        tuple(stored["columns"]), np.array(stored["factor"]), np.array(stored["quantiles"])
    )
    return Bed(table, variant, population, Recipe.load(FOLDER / table / f"{variant}.recipe.json"))
