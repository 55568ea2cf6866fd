"""Running one selector once on the training rows: the built-ins, and a user's class."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge.evaluation.entries import Entry
from featforge.evaluation.loading import build, load, resolve
from featforge.selection.filters import information_gain_ranking, jmi_ranking
from featforge.selection.search import Scorer, best_of, ranking_path, sequential_path


class Task(NamedTuple):
    """One table, with its columns shuffled. A user's selector is given `X` and `y` only."""

    X: np.ndarray
    y: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]
    X_test: np.ndarray  # for the fitted decision tree to classify
    created: np.ndarray  # for the baseline of true sources


class Choice(NamedTuple):
    """What one run of a selector gave."""

    columns: Sequence[int]
    ranking: Sequence[int] | None = None
    converged: bool | None = None
    predictions: list[int] | None = None


def chooser(entry: Entry) -> Callable[[Task, int], Choice]:
    """Return a function of a task and a seed.

    Modules and kernels are loaded here, so that they aren't timed as the selector's work.
    """
    if entry.target not in _BUILT_IN:
        target = _COMBINED if entry.target == "combined" else entry.target
        if not hasattr(load(target), "get_support") and entry.k is None:
            _load_kernels()
        return lambda task, seed: _own(build(target, entry.params, seed), task, entry.k)

    function, preload = _BUILT_IN[entry.target]
    parameters = inspect.signature(function).parameters.values()
    known = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY and p.name != "k"]
    unknown = [name for name in entry.params if name not in known]
    if unknown and not any(p.kind is p.VAR_KEYWORD for p in parameters):
        takes = ", ".join(known) or "none"
        raise InputError(f"{entry.target} has no parameter {unknown[0]!r}; it takes {takes}")
    preload()
    cut = {} if entry.k is None else {"k": entry.k}
    return lambda task, seed: function(task, seed, **resolve(entry.params, seed), **cut)


def _own(selector: Any, task: Task, k: int | None) -> Choice:
    name, n_columns = type(selector).__name__, task.X.shape[1]
    if not callable(getattr(selector, "fit", None)):
        raise InputError(f"{name} has no fit(X, y) method")
    selector.fit(task.X.copy(), task.y.copy())
    if k is None and hasattr(selector, "get_support"):
        return Choice(_support(selector.get_support(), name, n_columns))
    for attribute, sign in (("scores_", -1), ("feature_importances_", -1), ("ranking_", 1)):
        values = getattr(selector, attribute, None)
        if values is not None:
            merits = _merits(values, f"{name}.{attribute}", n_columns)
            return _cut(task, np.argsort(sign * merits, kind="stable").tolist(), k)  # NaN last
    rankings = "scores_, feature_importances_ or ranking_"
    if k is not None:
        raise InputError(f"`k` cuts a ranking, but after fit {name} has no {rankings}")
    raise InputError(f"{name} has no get_support(), and after fit no {rankings}")


def _support(answer: Any, name: str, n_columns: int) -> list[int]:
    mask = np.asarray(answer)
    if (
        mask.shape != (n_columns,)
        or mask.dtype.kind not in "biu"
        or not np.isin(mask, (0, 1)).all()
    ):
        raise InputError(
            f"{name}.get_support() must give one boolean per column ({n_columns}), "
            f"but gave {_describe(mask)}"
        )
    return np.flatnonzero(mask).tolist()


def _merits(answer: Any, name: str, n_columns: int) -> np.ndarray:
    merits = np.asarray(answer)
    if merits.shape != (n_columns,) or merits.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must hold one number per column ({n_columns}), but holds {_describe(merits)}"
        )
    return merits.astype(float)


def _describe(answer: np.ndarray) -> str:
    if answer.ndim == 0:
        return f"{answer.item()!r:.60}"
    size = " x ".join(map(str, answer.shape))
    return f"{size} values of type {answer.dtype}"


def _cut(task: Task, ranking: list[int], k: int | None) -> Choice:
    if k is not None:
        return Choice(ranking[:k], ranking)
    return Choice(best_of(ranking_path(_knn_scorer(task), ranking)).subset, ranking)


def _knn_scorer(task: Task) -> Scorer:
    from featforge.selection.knn import KnnScorer

    return KnnScorer(task.X, task.y, task.folds)


def _load_kernels() -> None:
    from featforge.selection.knn import KnnScorer

    rows = np.arange(3)
    KnnScorer(np.eye(3), rows, [(rows, rows)]).adding((0,), [1])


def _ranking(task: Task, seed: int, *, k: int | None = None) -> Choice:
    return _cut(task, information_gain_ranking(task.X, task.y), k)


def _jmi(task: Task, seed: int, *, k: int | None = None, bins: int = 5) -> Choice:
    return _cut(task, jmi_ranking(task.X, task.y, bins), k)


def _sequential(
    forward: bool,
    floating: bool,
    task: Task,
    seed: int,
    *,
    estimator: Any = None,
    scoring: Any = "accuracy",
) -> Choice:
    if estimator is None and scoring == "accuracy":
        scorer = _knn_scorer(task)  # spares the import of scikit-learn
    else:
        from featforge.selection.sequential import default_classifier, make_scorer

        scorer = make_scorer(default_classifier(estimator), task.X, task.y, task.folds, scoring)
    path = sequential_path(scorer, task.X.shape[1], forward=forward, floating=floating)
    return Choice(best_of(path).subset)


def _l1svc(task: Task, seed: int, **params: Any) -> Choice:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    defaults = {"penalty": "l1", "dual": False, "C": 1.0, "max_iter": 5000, "random_state": seed}
    model = LinearSVC(**(defaults | params))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(task.X, task.y)
    columns = np.flatnonzero(model.coef_.any(axis=0)).tolist()
    return Choice(columns, converged=bool(model.n_iter_ < model.max_iter))


def _tree(task: Task, seed: int, **params: Any) -> Choice:
    from sklearn.tree import DecisionTreeClassifier

    model = DecisionTreeClassifier(**({"random_state": seed} | params)).fit(task.X, task.y)
    tested = model.tree_.feature  # negative at the leaves
    columns = np.unique(tested[tested >= 0]).tolist()
    return Choice(columns, predictions=model.predict(task.X_test).tolist())


def _all_columns(task: Task, seed: int) -> Choice:
    return Choice(range(task.X.shape[1]))


def _true_sources(task: Task, seed: int) -> Choice:
    return Choice(np.flatnonzero(~task.created).tolist())


_COMBINED = "featforge.selection.CombinedSelector"
_BUILT_IN: dict[str, tuple[Callable[..., Choice], Callable[[], object]]] = {
    "ranking": (_ranking, _load_kernels),
    "sfs": (partial(_sequential, True, False), _load_kernels),
    "sbs": (partial(_sequential, False, False), _load_kernels),
    "sffs": (partial(_sequential, True, True), _load_kernels),
    "sfbs": (partial(_sequential, False, True), _load_kernels),
    "jmi": (_jmi, _load_kernels),
    "l1svc": (_l1svc, partial(import_module, "sklearn.svm")),
    "tree": (_tree, partial(import_module, "sklearn.tree")),
    "all_columns": (_all_columns, lambda: None),
    "true_sources": (_true_sources, lambda: None),
}
