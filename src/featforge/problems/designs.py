"""The suites' planted problems, from the copulas and recipes that are stored with v1."""

import json
from dataclasses import replace
from functools import cache
from itertools import product
from pkgutil import resolve_name

import numpy as np

from featforge._errors import whole_number
from featforge._seeds import derive_seed
from featforge.augment.recipe import Recipe
from featforge.problems.frozen import DEFAULT_SUITE, SUITES, Place, find_track
from featforge.problems.frozen.challenges import PARENTS, challenges_of
from featforge.problems.planting.dials import WIDE, Dials
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.model import Copula, TableModel
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.planting.signals import SHAPES
from featforge.problems.problem import ProblemList

V1_SEED, V2_SEED, VARIED_SEED = 1, 2, 3
SOURCES = 12  # at most, which keeps the backward searches affordable
TABLES = (
    *("wine", "vehicle", "segmentation", "libras", "sonar", "ionosphere", "spambase"),
    *("qsar_biodeg", "parkinsons", "satimage", "wine_quality_white", "tecator"),
)
VARIANTS = ("gprfc", "gpmvrfc", "stealth")
BASE = Dials(k=4, ordered=False)  # what each level of v2's eight challenges starts from
TWINNED_LEVEL = 2  # in v2, where every problem with decoys has a twin too
# What the problems of `varied` and `own_size` have, in equal shares.
ROWS, NOISES, WIDEST = (200, 400, 800), (0.3, 0.6, 1.0), (True, False, False)
MOST_COLUMNS = 624
QUICK_STEP = 10  # shares no factor with 3, so a quick run has every shape, variant and level


def suite(
    version: str = DEFAULT_SUITE,
    track: str = "classification",
    *,
    draw: int = 0,
    quick: bool = False,
) -> ProblemList:
    """Return a track of a frozen suite: the same problems on every machine, and their twins.

    Nothing is evolved. A problem that comes out differently from its stored checksum raises
    `InputError` when it is first used.

    Parameters
    ----------
    version : {"v2", "v1"}
    track : {"classification", "regression", "varied", "own_size", "real", "wide"}
        v1 has the first two and "wide". v2 has all but "wide".
    draw : int, default=0
        0 is the suite itself. Any other number gives fresh problems of the same design, which
        show whether a result was tuned to the suite's own. No results are stored for those.
    quick : bool, default=False
        About a tenth of the problems, for a first look. Such a result can't be cited.
    """
    find_track(version, track)
    declared, place = SUITES[version], Place(version, track, whole_number("draw", draw, 0))
    problems = resolve_name(declared.design_of(track))(place)
    if quick:
        names = set([p.name for p in problems if not p.twin][::QUICK_STEP])
        problems = [problem for problem in problems if problem.name in names]
    if not draw:
        checksums = json.loads((declared.folder / "checksums.json").read_bytes())
        problems = [replace(p, checksum=checksums[p.name][p.twin]) for p in problems]
    return ProblemList(problems)


def v1_problems(place: Place) -> list[PlantedProblem]:
    """Return a track's problems. Each table and variant takes the shapes in turn."""
    track, dials = find_track("v1", place.track), WIDE if place.track == "wide" else Dials()
    turns = range(track.size // (len(TABLES) * len(VARIANTS)))
    cells = product(turns, enumerate(TABLES), enumerate(VARIANTS))
    made = []
    for index, (turn, (row, table), (column, variant)) in enumerate(cells):
        shape = SHAPES[(turn + row + column) % len(SHAPES)]
        stream = derive_seed(V1_SEED, "suite", place.track, place.draw, index)
        design = place.problem_name(index), stored_model(table, variant), shape, dials
        made.append(PlantedProblem(*design, task=track.task, stream=stream, place=place))
    return made + [replace(problem, twin=True) for problem in made[: track.twins]]


def v2_problems(place: Place) -> list[PlantedProblem]:
    """Return a problem from each table at each level of each challenge, and their twins."""
    task = place.track
    cells = product(enumerate(challenges_of(task).items()), enumerate(TABLES), (1, 2, 3))
    made = []
    for index, ((turn, (name, challenge)), (row, table), level) in enumerate(cells):
        _, shape, turned = challenge.levels[level - 1]
        # A table keeps its variant and classes along a challenge, so that its levels compare.
        model = stored_model(table, VARIANTS[(turn + row) % len(VARIANTS)])
        dials = BASE._replace(**turned, classes=2 + (turn + row) % 2)
        stream = derive_seed(V2_SEED, "suite", task, place.draw, index)
        where = {"challenge": name, "level": level, "decoys": dials.decoys}
        design = place.problem_name(index), model, shape, dials, where
        made.append(PlantedProblem(*design, task=task, stream=stream, place=place))
    return made + [
        replace(p, twin=True) for p in made if p.level == TWINNED_LEVEL or p.dials.decoys
    ]


def varied_problems(place: Place, seed: int = VARIED_SEED) -> list[PlantedProblem]:
    """Return a problem from each table at each level of each family, told k or not.

    The design was set on another `seed`.
    """
    track = find_track("v2", place.track)
    made: list[PlantedProblem] = []
    for family, level in product(track.challenges, (1, 2, 3, 4)):
        # Each setting is dealt evenly to the tables, in an order of its own that no draw changes.
        deal = Draws(seed, "design", family, level)
        sizes = np.linspace(*PARENTS[level - 1], len(TABLES)).round().astype(int).tolist()
        settings = [
            [values[turn % len(values)] for turn in deal.order(len(TABLES))]
            for values in (VARIANTS, sizes, ROWS, NOISES, WIDEST)
        ]
        for table, variant, k, rows, noise, widest in zip(TABLES, *settings, strict=True):
            model = stored_model(table, variant)
            # Half of the sources are parents, if there is room. Some tables are as wide as they
            # may be, so that a wide table doesn't give away a large k.
            room = MOST_COLUMNS // (2 * model.n_columns)
            blocks = room if widest else min(room, -(-2 * k // model.n_sources))
            dials = Dials(rows=rows, k=k, noise=noise, classes=2, blocks=blocks)
            stream = derive_seed(seed, "suite", "varied", place.draw, len(made))
            where = {"challenge": family, "level": level}
            design = place.problem_name(len(made)), model, family, dials, where, track.tells_k
            made.append(PlantedProblem(*design, task=track.task, stream=stream, place=place))
    return made


@cache
def stored_model(table: str, variant: str) -> TableModel:
    """Return a table's copula, with the recipe that was evolved for it."""
    folder = SUITES["v1"].folder / table
    stored = json.loads((folder / "population.json").read_bytes())
    arrays = np.array(stored["factor"]), np.array(stored["quantiles"])
    recipe = Recipe.load(folder / f"{variant}.recipe.json")
    return TableModel(table, variant, Copula(tuple(stored["columns"]), *arrays), recipe)
