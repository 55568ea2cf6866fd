"""Problems with real labels, in memory: every split of some tables, and of their variants."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError, whole_number
from featforge.augment.catalogue import OBJECTIVES, VARIANTS, find_variant, refuse_unknown
from featforge.augment.parameters import check_parameters
from featforge.augment.recipe import Recipe
from featforge.augment.variants import make_variant, original_table
from featforge.data.reading import load_dataset
from featforge.data.roles import Codes, Columns, as_list, find_columns
from featforge.data.sheet import listing
from featforge.data.table import Groups, check_table
from featforge.problems.splits.performance import Classifier, check_scoring
from featforge.problems.splits.problem import ORIGINAL, SplitProblem
from featforge.problems.splits.protocol import Split, split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import find_task


class Source:
    """A checked table, from which `real` and the workflow make splits, variants and problems.

    `options` are the keywords of `check_table`.
    """

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        task: str | None = None,
        leftover: str = "keep",
        exclude: Columns = None,
        **options: Any,
    ) -> None:
        self.table = table = check_table(X, y, task, **options)
        self.X, self.leftover = table.X.rename(columns=str), leftover
        excluded = find_columns(table.source, exclude, "excluded column")
        self.exclude = [str(name) for name in excluded if name in table.X]
        self.original = VariantTable(original_table(self.X, leftover, self.exclude))
        # Refuse too few groups now, and not when some problem is first asked for.
        self.split(0)
        gaps = self.X.columns[np.isnan(table.values).any(axis=0)]
        constant = self.X.columns.difference(self.original.table.columns)
        self.notes = [
            *table.notes,
            *listing("Categories, coded as numbers", self.X.columns[table.kinds == "category"]),
            *listing("Gaps among numbers are filled from the training rows", gaps),
            *listing("Dropped, as they are constant", constant),
        ]
        if leftover == "drop":
            self.notes.append(
                "`leftover: drop` leaves out of a variant the columns that fill none of its groups."
            )

    def split(self, seed: int) -> Split:
        """Return the positions of a seed's training and test rows."""
        return split_rows(self.table.target, seed, self.table.task, self.table.groups)

    def recipe(self, variant: str, seed: int, n_jobs: int | None = 1, **settings: Any) -> Recipe:
        """Make a variant's created columns. It takes those of the `settings` that it has."""
        return make_variant(
            variant,
            self.X,
            self.table.y,
            seed=seed,
            train_rows=self.split(seed)[0],
            n_jobs=n_jobs,
            leftover=self.leftover,
            exclude=self.exclude,
            **VARIANTS[variant].arguments(settings),
        )[1]

    def problem(self, recipe: Recipe | None, seed: int, **protocol: Any) -> SplitProblem:
        """Return a seed's problem on a recipe's variant, or on the original if there is none.

        `protocol` holds other keywords of `SplitProblem`.
        """
        truth = self.original if recipe is None else VariantTable(recipe.apply(self.X), recipe)
        shared: dict[str, Any] = {"task": self.table.task, "groups": self.table.groups}
        return SplitProblem(truth, self.table.y, seed, notes=self.notes, **shared | protocol)


class _Case(NamedTuple):
    dataset: str
    seed: int
    variant: str


@dataclass(frozen=True, eq=False, repr=False)
class SplitProblems(Sequence[SplitProblem]):
    """What `real` returns. A problem is made when it is asked for, and its recipe is kept."""

    sources: dict[str, Source]
    cases: list[tuple[_Case, int | None]]  # each with its k
    protocol: dict[str, Any]  # keywords of `SplitProblem`
    settings: dict[str, Any]
    n_jobs: int | None
    recipes: dict[_Case, Recipe] = field(default_factory=dict)
    latest: dict[_Case, SplitProblem] = field(default_factory=dict)  # one seed's, for each k

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        return f"<{len(self)} problems with real labels, from {', '.join(self.sources)}>"

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return replace(self, cases=self.cases[index])
        case, k = self.cases[index]
        if k is None:
            return self._problem(case)
        if any(other[:2] != case[:2] for other in self.latest):
            self.latest.clear()
        if case not in self.latest:
            self.latest[case] = self._problem(case)
        return self.latest[case].at(k)

    def _problem(self, case: _Case) -> SplitProblem:
        source = self.sources[case.dataset]
        if case.variant != ORIGINAL and case not in self.recipes:
            self.recipes[case] = source.recipe(
                case.variant, case.seed, self.n_jobs, **self.settings
            )
        return source.problem(self.recipes.get(case), **case._asdict(), **self.protocol)


def real(
    X: pd.DataFrame | ArrayLike | Mapping[str, Any],
    y: ArrayLike | None = None,
    seeds: int | Iterable[int] = 10,
    variants: str | Iterable[str] | None = None,
    task: str | None = None,
    n_jobs: int | None = 1,
    *,
    k: int | Iterable[int] | None = None,
    groups: Groups = None,
    name: str | None = None,
    classifier: Classifier | None = None,
    metric: str | None = None,
    max_features: int | None = None,
    hide: Columns = None,
    exclude: Columns = None,
    as_features: Columns = None,
    categories: Columns = None,
    missing: Codes = None,
    split: str = "grouped",
    leftover: str = "keep",
    **settings: Any,
) -> SplitProblems:
    """Return problems with a table's own labels: 70/30 splits of it and of its variants.

    They give a workflow run's scores for the same seeds and settings.

    Parameters
    ----------
    X : data frame, array or dict
        A table, or several by name: each a pair ``(X, y)`` or a bundled table's name. With
        several, `groups`, `hide`, `exclude`, `as_features`, `categories` and `missing` may be dicts
        by those names too.
    y : array-like
        One table's target. It is paired with `X` by their indexes if both have labels. Rows without
        a target are left out.
    seeds : int or list of int, default=10
        How many seeds, from 0, or a list of them. A seed decides the split and the evolution.
    variants : list of str, optional
        The tables to make beside the original, as in the config: by default "gpmvrfc", or none if
        there is a `k`.
    task : {"classification", "regression"}, optional
        A bundled table knows its own. Otherwise it is regression if the target's numbers are
        amounts: more than 20 whole ones, or more than 10 with fractions.
    n_jobs : int, default=1
        Threads for each evolution, or -1 for every core.
    k : int or list of int, optional
        How many columns to choose. Each makes a problem, on the tables that are at least as wide.
    groups : column or array-like, optional
        Whose each row is. A group stays on one side of every split, and its column is hidden.
    name : str, optional
        What the results call the table.
    hide, exclude, as_features, categories, missing
        What the table's columns are, as in the config.
    classifier, metric, max_features, split, leftover
        As in the config. The default metric is accuracy, or in regression R2.
    **settings
        `fit_rows`, and the transformers' settings, such as `population_size` and `generations`.

    Returns
    -------
    sequence of problems
        For each table, seed and k, the original and then each variant. A problem has `X`,
        `y`, `k`, the `names` of its columns, `notes` on what was assumed, and `score(positions)`.

    Examples
    --------
    >>> from featforge import load_dataset
    >>> tests = real(*load_dataset("iris"), seeds=3, variants=["linear"])
    >>> len(tests), tests[1].variant, tests[1].X.shape
    (6, 'linear', (105, 24))
    """
    if max_features is not None:
        whole_number("max_features", max_features)
    if variants is None:
        variants = ["gpmvrfc"] if k is None else []
    made = [variant for variant in as_list(variants) if variant != ORIGINAL]
    sizes = [] if k is None else _whole_numbers("k", k, 1)
    counted = seeds if isinstance(seeds, Iterable) else range(whole_number("seeds", seeds))
    seeds, tables = _whole_numbers("seeds", counted, 0), _tables(X, y, name)
    options: dict[str, Any] = {"groups": groups, "hide": hide, "exclude": exclude}
    options |= {"as_features": as_features, "categories": categories, "missing": missing}
    for key, value in options.items():
        if isinstance(value, Mapping) and (unknown := list(value.keys() - tables.keys())):
            raise InputError(
                f"`{key}` names {unknown[0]!r}, and the tables are {', '.join(tables)}"
            )

    sources, cases = {}, []
    for title, (table, target) in tables.items():
        own: dict[str, Any] = {
            key: v.get(title) if isinstance(v, Mapping) else v for key, v in options.items()
        }
        try:
            sources[title] = source = Source(table, target, task, leftover, split=split, **own)
            check_scoring(find_task(source.table.task), classifier, metric)
            _check_variants(made, source.table.task, settings | {"n_jobs": n_jobs})
            fitting = _fitting(sizes, source)
        except InputError as error:
            raise InputError(f"{title}: {error}") if len(tables) > 1 else error from None
        cases += [
            (_Case(title, seed, variant), size)
            for seed in seeds
            for size in fitting
            for variant in dict.fromkeys([ORIGINAL, *made])
        ]
    if len({source.table.task for source in sources.values()}) > 1:
        raise InputError("classification and regression are scored differently: run them apart")
    protocol = {"classifier": classifier, "metric": metric, "max_features": max_features}
    return SplitProblems(sources, cases, protocol, settings, n_jobs)


def _tables(X: Any, y: ArrayLike | None, name: str | None) -> dict[str, tuple[Any, Any]]:
    if not isinstance(X, Mapping):
        if y is None:
            raise InputError("give a table and its target, or a dict such as {'soil': (X, y)}")
        return {name or getattr(X, "attrs", {}).get("title", "table"): (X, y)}
    if not X or y is not None or name is not None:
        raise InputError("a dict holds one table or more, with their targets and names")
    tables = {str(key): load_dataset(v) if isinstance(v, str) else v for key, v in X.items()}
    for title, pair in tables.items():
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise InputError(f"{title!r} must be a pair (X, y), or a bundled table's name")
    return tables


def _whole_numbers(name: str, given: Any, least: int) -> list[int]:
    """Return one whole number, or several, as a sorted list."""
    if not (numbers := as_list(given)):
        raise InputError(f"{name} must have a value or more")
    return sorted({whole_number(name, number, least) for number in numbers})


def _fitting(sizes: list[int], source: Source) -> Sequence[int | None]:
    """Return the values of k that a table is wide enough for."""
    width = len(source.original.columns)
    if sizes and sizes[0] > width:
        raise InputError(f"k is {sizes[0]} or more, and the table has {width} columns")
    if sizes and sizes[-1] > width:
        source.notes.append(f"k goes no further than the table's {width} columns.")
    return [size for size in sizes if size <= width] or [None]


def _check_variants(names: list[str], task: str, settings: Mapping[str, Any]) -> None:
    refuse_unknown(settings, "n_jobs")
    objective = OBJECTIVES.get(settings.get("objective", "paper"))
    if not (objective and objective.general):
        general = ", ".join(name for name, own in OBJECTIVES.items() if own.general)
        raise InputError(f"objective must be one of {general}; name any other in `variants`")
    for variant in map(find_variant, names):
        if task not in variant.tasks:
            raise InputError(f"the variant {variant.name} is not for {task}")
        arguments = variant.arguments(settings) | {"n_jobs": settings["n_jobs"]}
        check_parameters(arguments, variant.method)
