"""Planted problems from a user's tables, which are made when they are asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from typing import Any

from featforge._errors import InputError, whole_number
from featforge._seeds import derive_seed
from featforge.augment.catalogue import VARIANTS, refuse_unknown
from featforge.augment.parameters import check_parameters
from featforge.problems.planting.dials import (
    DIALS,
    MOST_CELLS,
    WIDE,
    WIDE_COLUMNS,
    Dials,
    cell_of,
    check_classes,
    grid,
)
from featforge.problems.planting.generator import Generator
from featforge.problems.planting.model import ORIGINAL, Copula, TableModel
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.planting.signals import SHAPES, TOGETHER
from featforge.problems.problem import ProblemList, digest
from featforge.problems.tasks import find_task

# Raise it when the same seed gives another problem or score. The frozen suite must stay as it is.
PLANTED_VERSION = 1


def planted(
    X: Any,
    n: int = 60,
    task: str = "classification",
    variants: Sequence[str] = ("gpmvrfc",),
    random_state: int = 0,
    *,
    shapes: Sequence[str] = SHAPES,
    wide: bool = False,
    twins: bool = False,
    rows: int | Sequence[int] | None = None,
    columns: int | Sequence[int] | None = None,
    k: int | Sequence[int] | None = None,
    noise: float | Sequence[float] | None = None,
    decoys: int | Sequence[int] | None = None,
    **settings: Any,
) -> ProblemList:
    """Make problems that look like a table, with a target whose parents are known.

    Each variant's recipe is evolved now, once for each table. The problems take turns among the
    shapes, the variants and the tables.

    `rows` and the parameters after it are *dials*. A list for one is a sweep: the same `n` problems
    at each of its values. Several lists give every combination.

    Parameters
    ----------
    X : DataFrame, array, or dict of them by name
        Without its target. It needs 6 numeric columns with 10 distinct values or more.
    n : int, default=60
        How many problems, in all, or at each point of a sweep.
    task : {"classification", "regression"}
    variants : sequence of str, default=("gpmvrfc",)
        The kinds of redundancy: "gpmvrfc", "gprfc" and "stealth" are evolved, "linear" makes plain
        copies, and "original" (or "none") creates no column.
    random_state : int, default=0
    shapes : sequence of str, default=("linear", "bent", "interaction")
        How the target depends on its parents. There are also "curves", "pairs", "triples" and
        "suppressors", which are made of random curves.
    wide : bool, default=False
        200 rows and about 1,000 columns, in place of 400 rows and twice the augmented table.
    twins : bool, default=False
        Add each problem again without its created columns, to measure the cost of redundancy.
        A problem with decoys is added without those instead, to measure theirs.
    rows : int, default=400
    columns : int, optional
        About how many. Whole null copies of the augmented table make up the number.
    k : int, optional
        How many parents, up to 20. By default each problem draws from 3 to 6.
    noise : float, default=0.4
        Its standard deviation, where the signal's is 1.
    decoys : int, default=0
        How many sources are noisy copies of the signal.
    classes : int, optional
        By default each problem draws 2 or 3.
    rare : float, optional
        The share of the rows in each class but one. By default the classes are of equal size.
    ordered : bool, default=True
        False numbers the classes so that they don't rise with the signal.
    tails : int, optional
        Makes the noise Student's t with so many degrees of freedom, and `noise` its scale.
    purity : float, default=1
        The share of the signal that the products carry, in "pairs" and "triples".
    correlation : float, default=0.9
        Between the two parents of a pair of "suppressors".
    **settings
        Parameters of `GPMVRFC`, such as `population_size`, `generations` and `n_jobs`.

    Returns
    -------
    sequence of problems
        Each has ``X``, ``y`` and ``k``; the answer key ``parents``, ``stand_ins``, ``decoys``,
        ``nulls`` and ``created``; ``notes`` on what was left out; and ``score(columns)``.
    """
    n, random_state = whole_number("n", n), whole_number("random_state", random_state, 0)
    find_task(task)
    dials = {"rows": rows, "columns": columns, "k": k, "noise": noise, "decoys": decoys}
    dials |= {name: settings.pop(name) for name in DIALS if name in settings}
    refuse_unknown(settings, "n_jobs", "verbose", *DIALS)
    check_parameters(settings)
    shapes = _checked("shape", shapes, [*SHAPES, *TOGETHER])
    _sweep(task, shapes, wide, dials)  # to refuse bad dials before anything is evolved
    # A recipe is evolved before there is any target.
    unlabelled = [name for name, each in VARIANTS.items() if each.creates and not each.reads_labels]
    variants = _checked("variant", variants or ORIGINAL, [ORIGINAL, *unlabelled])
    copulas = {}
    title = getattr(X, "attrs", {}).get("title", "table")
    for table, frame in (X if isinstance(X, Mapping) else {title: X}).items():
        try:
            copulas[str(table)] = Copula.fit(frame, random_state)
        except InputError as error:
            raise InputError(f"{table}: {error}" if isinstance(X, Mapping) else error) from None
    if not copulas:
        raise InputError("there is no table to make problems from")
    used = islice(product(copulas, variants), -(-n // len(shapes)))
    models = [
        TableModel.evolve(t, variant, copulas[t], random_state, **settings) for t, variant in used
    ]
    return plant(models, n, task, random_state, shapes=shapes, wide=wide, twins=twins, **dials)


def plant(
    models: Sequence[TableModel],
    n: int,
    task: str,
    seed: int,
    *,
    shapes: Sequence[str] = SHAPES,
    wide: bool = False,
    twins: bool = False,
    **dials: Any,
) -> ProblemList:
    """Do what `planted` does once the recipes are evolved."""
    points, problems = _sweep(task, shapes, wide, dials), []
    swept = " ".join(cell_of(name) for name in points[0] if len({p[name] for p in points}) > 1)
    for index, (model, shape) in enumerate(islice(cycle(product(models, shapes)), n)):
        # Other tables get other draws from the same seed.
        axes = (digest(model.copula.factor), model.variant, task, shape, int(wide), index)
        stream = derive_seed(seed, "planted", *axes)
        made = [column.checksum for column in model.recipe.created] if model.recipe else []
        base = f"{model.table}-{index:03}-{derive_seed(stream, *made):08x}"
        usual = WIDE._replace(columns=max(WIDE_COLUMNS, 2 * model.n_columns)) if wide else Dials()
        # Every point has the blocks that any needs, so that k or decoys don't change the width.
        blocks = max(Generator(model, shape, usual._replace(**p), stream).blocks for p in points)
        for point in points:
            own = usual._replace(**point, blocks=blocks)
            # Problems that differ in any way must differ in name, for results to merge.
            turned = [f"{d}{v}" for d, v in own._asdict().items() if v != getattr(usual, d)]
            cells = {cell_of(name): value for name, value in point.items()}
            cells |= {"sweep": swept, "base": base} if point else {}
            name = "-".join([base, *turned])
            problem = PlantedProblem(name, model, shape, own, cells, task=task, stream=stream)
            if problem.generator.copies < 1:
                raise InputError(
                    f"columns={own.columns} is too few: the sources of {model.table} and their "
                    f"created columns take {problem.generator.width}"
                )
            problems.append(problem)
    return ProblemList(problems + [replace(p, twin=True) for p in problems if twins])


def _sweep(
    task: str, shapes: Sequence[str], wide: bool, dials: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """Return each combination of the dials' values, or refuse those that make no problem."""
    points = grid(**dials)
    for name in points[0]:
        needs = DIALS[name].needs
        if needs and not {task, *shapes} & set(needs):
            what = "task" if "classification" in needs else "shape"
            raise InputError(f"{name} needs the {what} {' or '.join(map(repr, needs))}")
    for point in points:
        own = (WIDE if wide else Dials())._replace(**point)
        if task == "classification":
            check_classes(own)
        if own.rows * (own.columns or 0) > MOST_CELLS:
            raise InputError(f"rows times columns must be {MOST_CELLS:,} or less")
        for shape in shapes:
            if own.k and own.k < TOGETHER.get(shape, 1):
                raise InputError(f"{shape!r} needs a k of {TOGETHER[shape]} or more, not {own.k}")
    return points


def _checked(kind: str, names: str | Sequence[str], known: Sequence[str]) -> list[str]:
    listed = [names] if isinstance(names, str) else names
    chosen = list(dict.fromkeys(ORIGINAL if name == "none" else name for name in listed))
    if not chosen:
        raise InputError(f"give a {kind} or more, from {', '.join(known)}")
    for name in chosen:
        if name not in known:
            raise InputError(
                f"planted problems have no {kind} {name!r}; choose from {', '.join(known)}"
            )
    return chosen
