"""The papers' protocol in memory: every split of a table, and of its variants."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from featforge._errors import InputError
from featforge.augment.catalogue import OBJECTIVES, VARIANTS
from featforge.augment.parameters import check_parameters
from featforge.augment.recipe import Recipe
from featforge.augment.variants import make_variant, original_table
from featforge.data.roles import Columns, features, find_columns, identifier_warnings
from featforge.problems.splits.performance import Classifier, check_scoring
from featforge.problems.splits.problem import ORIGINAL, SplitProblem
from featforge.problems.splits.protocol import prepare, split_rows
from featforge.problems.splits.targets import default_task
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import find_task


@dataclass(frozen=True, eq=False, repr=False)
class SplitProblems(Sequence[SplitProblem]):
    """What `real` returns. A problem is made when it is asked for, and its recipe is kept."""

    X: pd.DataFrame
    y: np.ndarray
    cases: list[tuple[int, str]]  # each problem's seed and variant
    protocol: dict[str, Any]  # keywords of `SplitProblem`
    columns: dict[str, Any]  # `leftover` and `exclude`
    settings: dict[str, Any]
    n_jobs: int | None
    recipes: dict[tuple[int, str], Recipe] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        return f"<{len(self)} problems with real labels, from {self.protocol['dataset']}>"

    @overload
    def __getitem__(self, index: int) -> SplitProblem: ...

    @overload
    def __getitem__(self, index: slice) -> "SplitProblems": ...

    def __getitem__(self, index: int | slice) -> "SplitProblem | SplitProblems":
        if isinstance(index, slice):
            return replace(self, cases=self.cases[index])
        seed, variant = self.cases[index]
        if variant == ORIGINAL:
            table = VariantTable(original_table(self.X, **self.columns))
        else:
            recipe = self._recipe(seed, variant)
            table = VariantTable(recipe.apply(self.X), recipe)
        return SplitProblem(table, self.y, seed, variant=variant, **self.protocol)

    def _recipe(self, seed: int, variant: str) -> Recipe:
        if (seed, variant) not in self.recipes:
            _, self.recipes[seed, variant] = make_variant(
                variant,
                self.X,
                pd.Series(self.y),
                seed=seed,
                train_rows=split_rows(self.y, seed, self.protocol["task"])[0],
                n_jobs=self.n_jobs,
                **self.columns,
                **VARIANTS[variant].arguments(self.settings),
            )
        return self.recipes[seed, variant]


def real(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    seeds: int | Iterable[int] = 10,
    variants: str | Iterable[str] = ("gpmvrfc",),
    task: str | None = None,
    n_jobs: int | None = 1,
    *,
    name: str | None = None,
    classifier: Classifier | None = None,
    metric: str | None = None,
    max_features: int | None = None,
    hide: Columns = None,
    exclude: Columns = None,
    leftover: str = "keep",
    **settings: Any,
) -> SplitProblems:
    """Return problems with a table's own labels: 70/30 splits of it and of its variants.

    They give a workflow run's scores for the same seeds and settings.

    Parameters
    ----------
    X : DataFrame or array
    y : array-like
        The target, row by row.
    seeds : int or list of int, default=10
        How many seeds, from 0, or a list of them. A seed decides the split and the evolution.
    variants : list of str, default=("gpmvrfc",)
        The tables to make beside the original, as in the config.
    task : {"classification", "regression"}, optional
        A bundled table knows its own. Otherwise the default is classification, and a target that
        is plainly continuous is refused.
    n_jobs : int, default=1
        Threads for each evolution, or -1 for every core.
    name : str, optional
        What the results call the table.
    classifier, metric, max_features, hide, exclude, leftover
        As in the config. The default metric is accuracy, or in regression R2.
    **settings
        `fit_rows`, and the transformers' settings, such as `population_size` and `generations`.

    Returns
    -------
    sequence of problems
        For each seed, the original table and then each variant. A problem has `X`, `y`, `k`
        (None), the `names` of its columns, and `score(positions)`.

    Examples
    --------
    >>> from featforge import load_dataset
    >>> tests = real(*load_dataset("iris"), seeds=3, variants=["linear"])
    >>> len(tests), tests[1].variant, tests[1].X.shape
    (6, 'linear', (105, 24))
    """
    table = _as_table(X)
    task = task or _known_task(table, y) or default_task(y)
    check_scoring(find_task(task), classifier, metric)
    if max_features is not None and not _is_whole(max_features, least=1):
        raise InputError(f"max_features must be a whole number of 1 or more, not {max_features!r}")
    made = [v for v in ([variants] if isinstance(variants, str) else variants) if v != ORIGINAL]
    _check_variants(made, task, settings | {"n_jobs": n_jobs})
    cases = [(seed, v) for seed in _listed(seeds) for v in dict.fromkeys([ORIGINAL, *made])]

    shown = features(table, hide)
    excluded = [str(column) for column in find_columns(table, exclude) if column in shown]
    shown = shown.rename(columns=str)
    for warning in identifier_warnings(shown):
        warnings.warn(warning, stacklevel=2)
    columns: dict[str, Any] = {"leftover": leftover, "exclude": excluded}
    # Refuse an unusable table or target now, and not when some problem is first asked for.
    prepare(original_table(shown, **columns), y, split_rows(y, 0, task), task)
    protocol = {
        "dataset": name or table.attrs.get("title", "table"),
        "task": task,
        "classifier": classifier,
        "metric": metric,
        "max_features": max_features,
    }
    return SplitProblems(shown, np.array(y).ravel(), cases, protocol, columns, settings, n_jobs)


def _as_table(X: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if np.ndim(X) != 2 or issparse(X):
        raise InputError("X must be a DataFrame, or a dense array of rows and columns")
    return pd.DataFrame(X).infer_objects().add_prefix("x")


def _known_task(table: pd.DataFrame, y: ArrayLike) -> str | None:
    """Return a bundled table's task, unless its target has since been made into classes."""
    values = np.asarray(y)
    measured = values.dtype.kind in "iuf" and len(np.unique(values)) > 2
    return "regression" if measured and table.attrs.get("task") == "regression" else None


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
