"""Sequences of planted problems, which are made when they are asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from numbers import Integral
from typing import Any, overload

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.augment.catalogue import VARIANTS
from featforge.augment.parameters import check_parameters
from featforge.problems.planting.bed import ORIGINAL, Bed
from featforge.problems.planting.population import Population
from featforge.problems.planting.problem import PlantedProblem, digest
from featforge.problems.planting.signal import SHAPES
from featforge.problems.tasks import find_task

# Raise it when the same seed gives another problem or score. The frozen suite must stay as it is.
PLANTED_VERSION = 1


class PlantedProblems(Sequence[PlantedProblem]):
    """Planted problems, and then their twins. Add two of these to join them."""

    def __init__(self, problems: Iterable[PlantedProblem]) -> None:
        # A selector that remembered a twin would know which of its problem's columns are sources.
        self._problems = sorted(problems, key=lambda problem: problem.twin)

    def __len__(self) -> int:
        return len(self._problems)

    @overload
    def __getitem__(self, index: int) -> PlantedProblem: ...

    @overload
    def __getitem__(self, index: slice) -> "PlantedProblems": ...

    def __getitem__(self, index: int | slice) -> "PlantedProblem | PlantedProblems":
        if isinstance(index, slice):
            return PlantedProblems(self._problems[index])
        # A copy, so that its rows go when the caller is done with it.
        return replace(self._problems[index])

    def __add__(self, other: Iterable[PlantedProblem]) -> "PlantedProblems":
        return PlantedProblems([*self, *other])

    def __repr__(self) -> str:
        twins = sum(problem.twin for problem in self._problems)
        return f"<{len(self) - twins} planted problems" + (f" and {twins} twins>" if twins else ">")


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
    **settings: Any,
) -> PlantedProblems:
    """Make problems that look like a table, with a target whose parents are known.

    Each variant's recipe is evolved now, once for each table. The problems take turns among the
    shapes, the variants and the tables.

    Parameters
    ----------
    X : DataFrame, array, or dict of them by name
        Without its target. It needs 6 numeric columns with 10 distinct values or more.
    n : int, default=60
        How many problems, in all.
    task : {"classification", "regression"}
    variants : sequence of str, default=("gpmvrfc",)
        The kinds of redundancy: "gpmvrfc", "gprfc" and "stealth" are evolved, "linear" makes plain
        copies, and "original" (or "none") creates no column.
    random_state : int, default=0
    shapes : sequence of str, default=("linear", "bent", "interaction")
        How the target depends on its parents.
    wide : bool, default=False
        200 rows and about 1,000 columns, in place of 400 rows and twice the augmented table.
    twins : bool, default=False
        Add each problem again without its created columns, to measure the cost of redundancy.
    **settings
        Parameters of `GPMVRFC`, such as `population_size`, `generations` and `n_jobs`.

    Returns
    -------
    sequence of problems
        Each has ``X``, ``y`` and ``k``; the answer key ``parents``, ``created`` and ``nulls``;
        and ``score(columns)``.
    """
    for name, value, least in (("n", n, 1), ("random_state", random_state, 0)):
        if not isinstance(value, Integral) or isinstance(value, bool) or value < least:
            raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")
    find_task(task)
    known = {"n_jobs", "verbose"}.union(*(variant.settings for variant in VARIANTS.values()))
    for name in settings.keys() - known:
        raise InputError(f"{name!r} is no setting; they are {', '.join(sorted(known))}")
    check_parameters(settings)
    shapes = _checked("shape", shapes, SHAPES)
    variants = _checked("variant", variants or ORIGINAL, plantable_variants())
    populations = {}
    title = getattr(X, "attrs", {}).get("title", "table")
    for table, frame in (X if isinstance(X, Mapping) else {title: X}).items():
        try:
            populations[str(table)] = Population.fit(frame, random_state)
        except InputError as error:
            raise InputError(f"{table}: {error}" if isinstance(X, Mapping) else error) from None
    if not populations:
        raise InputError("there is no table to make problems from")
    used = islice(product(populations, variants), -(-n // len(shapes)))
    beds = [Bed.evolve(t, variant, populations[t], random_state, **settings) for t, variant in used]
    return plant(beds, n, task, random_state, shapes=shapes, wide=wide, twins=twins)


def plant(
    beds: Sequence[Bed],
    n: int,
    task: str,
    seed: int,
    *,
    shapes: Sequence[str] = SHAPES,
    wide: bool = False,
    twins: bool = False,
) -> PlantedProblems:
    """Do what `planted` does once the recipes are evolved."""
    problems = []
    for index, (bed, shape) in enumerate(islice(cycle(product(beds, shapes)), n)):
        # Other tables get other draws from the same seed.
        axes = (digest(bed.population.factor), bed.variant, task, shape, int(wide), index)
        stream = derive_seed(seed, "planted", *axes)
        # Problems that differ in any way must differ in name, for results to merge.
        made = [column.checksum for column in bed.recipe.created] if bed.recipe else []
        name = f"{bed.table}-{index:03}-{derive_seed(stream, *made):08x}"
        problems.append(PlantedProblem(name, bed, task, shape, wide, stream))
    return PlantedProblems(problems + [replace(p, twin=True) for p in problems if twins])


def plantable_variants() -> list[str]:
    """Return the variants that need no labels, since a recipe is evolved before any target."""
    return [ORIGINAL, *(v.name for v in VARIANTS.values() if v.creates and not v.reads_labels)]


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
