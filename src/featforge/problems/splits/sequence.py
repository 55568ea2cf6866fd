"""Problems with real labels, in memory: every split of some tables, and of their variants."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple, overload

import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge.augment.catalogue import OBJECTIVES, VARIANTS
from featforge.augment.parameters import check_parameters
from featforge.augment.recipe import Recipe
from featforge.augment.variants import make_variant, original_table
from featforge.data.datasets import load_dataset
from featforge.data.roles import Columns, find_columns
from featforge.problems.splits.checks import Labelled, as_table, check_table, dropped_notes
from featforge.problems.splits.performance import Classifier, check_scoring
from featforge.problems.splits.problem import ORIGINAL, SplitProblem
from featforge.problems.splits.protocol import split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import find_task


class _Case(NamedTuple):
    dataset: str
    seed: int
    variant: str


class _Source(NamedTuple):
    checked: Labelled
    original: VariantTable
    columns: dict[str, Any]  # `leftover` and `exclude`


@dataclass(frozen=True, eq=False, repr=False)
class SplitProblems(Sequence[SplitProblem]):
    """What `real` returns. A problem is made when it is asked for, and its recipe is kept."""

    sources: dict[str, _Source]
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

    @overload
    def __getitem__(self, index: int) -> SplitProblem: ...

    @overload
    def __getitem__(self, index: slice) -> "SplitProblems": ...

    def __getitem__(self, index: int | slice) -> "SplitProblem | SplitProblems":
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
        (X, y, task, groups, notes), table, _ = self.sources[case.dataset]
        if case.variant != ORIGINAL:
            recipe = self._recipe(case)
            table = VariantTable(recipe.apply(X), recipe)
        shared = {"task": task, "groups": groups, "notes": notes, **self.protocol}
        return SplitProblem(table, y, **case._asdict(), **shared)

    def _recipe(self, case: _Case) -> Recipe:
        if case not in self.recipes:
            (X, y, task, groups, _), _, columns = self.sources[case.dataset]
            _, self.recipes[case] = make_variant(
                case.variant,
                X,
                y,
                seed=case.seed,
                train_rows=split_rows(y, case.seed, task, groups)[0],
                n_jobs=self.n_jobs,
                **columns,
                **VARIANTS[case.variant].arguments(self.settings),
            )
        return self.recipes[case]


def real(
    X: pd.DataFrame | ArrayLike | Mapping[str, Any],
    y: ArrayLike | None = None,
    seeds: int | Iterable[int] = 10,
    variants: str | Iterable[str] | None = None,
    task: str | None = None,
    n_jobs: int | None = 1,
    *,
    k: int | Iterable[int] | None = None,
    groups: str | int | ArrayLike | None = None,
    name: str | None = None,
    classifier: Classifier | None = None,
    metric: str | None = None,
    max_features: int | None = None,
    hide: Columns = None,
    exclude: Columns = None,
    as_features: Columns = None,
    split: str = "grouped",
    leftover: str = "keep",
    **settings: Any,
) -> SplitProblems:
    """Return problems with a table's own labels: 70/30 splits of it and of its variants.

    They give a workflow run's scores for the same seeds and settings.

    Parameters
    ----------
    X : DataFrame, array or dict
        A table, or several by name: each a pair ``(X, y)`` or a bundled table's name. With
        several, `groups`, `hide`, `exclude` and `as_features` may be dicts by those names too.
    y : array-like
        One table's target. It is paired with `X` by their indexes if both have labels.
    seeds : int or list of int, default=10
        How many seeds, from 0, or a list of them. A seed decides the split and the evolution.
    variants : list of str, optional
        The tables to make beside the original, as in the config: by default "gpmvrfc", or none if
        there is a `k`.
    task : {"classification", "regression"}, optional
        A bundled table knows its own. Otherwise the default is classification, and a target that
        is plainly continuous is refused.
    n_jobs : int, default=1
        Threads for each evolution, or -1 for every core.
    k : int or list of int, optional
        How many columns to choose. Each makes a problem, on the tables that are at least as wide.
    groups : column or array-like, optional
        Whose each row is. A group stays on one side of every split, and its column is hidden.
    name : str, optional
        What the results call the table.
    classifier, metric, max_features, hide, exclude, as_features, split, leftover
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
    if max_features is not None and not _is_whole(max_features, least=1):
        raise InputError(f"max_features must be a whole number of 1 or more, not {max_features!r}")
    if variants is None:
        variants = ["gpmvrfc"] if k is None else []
    made = [v for v in ([variants] if isinstance(variants, str) else variants) if v != ORIGINAL]
    sizes, seeds, tables = _sizes(k), _listed(seeds), _tables(X, y, name)
    options: dict[str, Any] = {"groups": groups, "hide": hide, "exclude": exclude}
    options["as_features"] = as_features
    for key, value in options.items():
        for unknown in value.keys() - tables.keys() if isinstance(value, Mapping) else ():
            raise InputError(f"`{key}` names {unknown!r}, and the tables are {', '.join(tables)}")

    sources, cases = {}, []
    for title, (table, target) in tables.items():
        own: dict[str, Any] = {
            key: v.get(title) if isinstance(v, Mapping) else v for key, v in options.items()
        }
        try:
            sources[title] = source = _source(table, target, task, leftover, split=split, **own)
            check_scoring(find_task(source.checked.task), classifier, metric)
            _check_variants(made, source.checked.task, settings | {"n_jobs": n_jobs})
            fitting = _fitting(sizes, source)
        except InputError as error:
            raise InputError(f"{title}: {error}") if len(tables) > 1 else error from None
        cases += [
            (_Case(title, seed, variant), size)
            for seed in seeds
            for size in fitting
            for variant in dict.fromkeys([ORIGINAL, *made])
        ]
    if len({source.checked.task for source in sources.values()}) > 1:
        raise InputError("classification and regression are scored differently: run them apart")
    protocol = {"classifier": classifier, "metric": metric, "max_features": max_features}
    return SplitProblems(sources, cases, protocol, settings, n_jobs)


def _tables(X: Any, y: ArrayLike | None, name: str | None) -> dict[str, tuple[Any, Any]]:
    if not isinstance(X, Mapping):
        if y is None:
            raise InputError("give a table and its target, or a dict such as {'soil': (X, y)}")
        return {name or as_table(X).attrs.get("title", "table"): (X, y)}
    if not X or y is not None or name is not None:
        raise InputError("a dict holds one table or more, with their targets and names")
    tables = {str(key): load_dataset(v) if isinstance(v, str) else v for key, v in X.items()}
    for title, pair in tables.items():
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise InputError(f"{title!r} must be a pair (X, y), or a bundled table's name")
    return tables


def _source(
    X: Any, y: ArrayLike, task: str | None, leftover: str, exclude: Columns, **options: Any
) -> _Source:
    table = as_table(X)
    checked = check_table(table, y, task, **options)
    excluded = [str(name) for name in find_columns(table, exclude) if str(name) in checked.X]
    original = original_table(checked.X, leftover, excluded)
    checked.notes.extend(dropped_notes(checked.X, original, leftover))
    return _Source(checked, VariantTable(original), {"leftover": leftover, "exclude": excluded})


def _sizes(k: int | Iterable[int] | None) -> list[int]:
    if k is None:
        return []
    given = list(k) if isinstance(k, Iterable) else [k]
    if not given or not all(_is_whole(size, least=1) for size in given):
        raise InputError(f"k must be a whole number of 1 or more, or a list of them, not {k!r}")
    return sorted(set(map(int, given)))


def _fitting(sizes: list[int], source: _Source) -> Sequence[int | None]:
    """Return the values of k that a table is wide enough for."""
    width = len(source.original.columns)
    if sizes and sizes[0] > width:
        raise InputError(f"k is {sizes[0]} or more, and the table has {width} columns")
    if sizes and sizes[-1] > width:
        source.checked.notes.append(f"k goes no further than the table's {width} columns.")
    return [size for size in sizes if size <= width] or [None]


def _listed(seeds: int | Iterable[int]) -> list[int]:
    listed = range(seeds) if isinstance(seeds, Integral) else seeds
    given = list(listed) if isinstance(listed, Iterable) else []
    if not given or not all(_is_whole(seed, least=0) for seed in given):
        raise InputError(f"seeds must be a number of seeds or a list of them, not {seeds!r}")
    return sorted(set(map(int, given)))


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least


def _check_variants(names: list[str], task: str, settings: Mapping[str, Any]) -> None:
    known = {setting for variant in VARIANTS.values() for setting in variant.settings}
    for setting in settings.keys() - known - {"n_jobs"}:
        raise InputError(f"unknown setting {setting!r}; choose from {', '.join(sorted(known))}")
    objective = OBJECTIVES.get(settings.get("objective", "paper"))
    if not (objective and objective.general):
        general = ", ".join(name for name, own in OBJECTIVES.items() if own.general)
        raise InputError(f"objective must be one of {general}; name any other in `variants`")
    for name in names:
        if name not in VARIANTS:
            raise InputError(f"no variant is called {name!r}; choose from {', '.join(VARIANTS)}")
        if task not in VARIANTS[name].tasks:
            raise InputError(f"the variant {name} is not for {task}")
        arguments = VARIANTS[name].arguments(settings) | {"n_jobs": settings["n_jobs"]}
        check_parameters(arguments, VARIANTS[name].method)
