"""How well a model does on the test rows with some of the columns."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.plugins.loading import build
from featforge.problems.splits.protocol import Prepared
from featforge.problems.tasks import Task, find_task
from featforge.selection import knn_predict as knn
from featforge.selection.cut import Subset

Classifier = str | Mapping[str, Any]  # a built-in name, or {class, params}


def check_scoring(task: Task, classifier: Classifier | None, metric: str | None) -> None:
    """Refuse a model or a metric that the task doesn't have. None is the task's default."""
    if metric not in (None, *task.metrics):
        raise InputError(
            f"unknown metric {metric!r} for {task.name}; choose from {', '.join(task.metrics)}"
        )
    own = isinstance(classifier, Mapping) and "class" in classifier
    if not own and classifier not in (None, *task.models):
        raise InputError(
            f"unknown classifier {classifier!r} for {task.name}; choose from "
            f"{', '.join(task.models)}, or give `class` and `params`"
        )


class Performance:
    """Test scores on one prepared table, under one model and metric."""

    def __init__(
        self,
        data: Prepared,
        classifier: Classifier | None,
        metric: str | None,
        seed: int,
        task: str = "classification",
        gaps: tuple[np.ndarray, np.ndarray] | None = None,
        unordered: np.ndarray | None = None,
    ) -> None:
        """`gaps` flags the filled cells of the training and the test rows."""
        self._gaps, self._unordered = gaps, unordered
        self._data, self._task = data, find_task(task)
        check_scoring(self._task, classifier, metric)
        self._model = classifier or self._task.default_model
        self._metric = metric or self._task.default_metric
        self._seed = derive_seed(seed, "classifier")
        self._predicted: dict[Subset, np.ndarray] = {}
        self._scores: dict[tuple[Subset, str], float] = {}
        self._curves: dict[tuple[str, Subset], list[float]] = {}

    def of_subset(self, subset: Subset, metric: str | None = None) -> float:
        """Score the model on these columns. With none, it predicts the task's constant."""
        if subset not in self._predicted:
            self._predicted[subset] = self._predict(self._model, subset)
        key = (subset, metric or self._metric)
        if key not in self._scores:
            self._scores[key] = self.of_predictions(self._predicted[subset], metric)
        return self._scores[key]

    def of_predictions(self, predictions: ArrayLike, metric: str | None = None) -> float:
        """Score predictions of the test rows. ROC AUC also takes a column for each class."""
        # scikit-learn warns of a rare class that is predicted but absent from the test rows.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return float(_score(metric or self._metric, self._data.y_test, np.asarray(predictions)))

    def curve(self, model: str, ranking: Sequence[int]) -> list[float]:
        """Score a built-in model on the top n columns, for every n from 1."""
        key = (model, tuple(ranking))
        if key not in self._curves:
            self._curves[key] = list(map(self.of_predictions, self._along(model, ranking)))
        return self._curves[key]

    def _along(self, model: str, ranking: Sequence[int]) -> list[np.ndarray]:
        if model != "knn" or self._metric == "roc_auc":
            tops = (tuple(sorted(ranking[: n + 1])) for n in range(len(ranking)))
            return [self._predict(model, top) for top in tops]
        X_train, y_train, X_test, _ = self._data
        X_train, X_test = X_train[:, list(ranking)], X_test[:, list(ranking)]
        return list(knn.predict_along(X_train, y_train, X_test, task=self._task.name))

    def _predict(self, model: Classifier, subset: Subset) -> np.ndarray:
        y_train, graded = self._data.y_train, self._metric == "roc_auc"
        X_train, X_test = self._data.X_train[:, subset], self._data.X_test[:, subset]
        # Constant columns are scaled to 0, and naive Bayes would divide by their variance.
        if not subset or (model == "naive_bayes" and not X_train.any()):
            amounts = self._task.name == "regression"
            return np.full(
                len(X_test), y_train.mean() if amounts else np.bincount(y_train).argmax()
            )
        if model == "knn" and graded:
            return knn.means(X_train, np.eye(y_train.max() + 1)[y_train], X_test, 3)
        if model == "knn":
            return knn.predict(X_train, y_train, X_test, task=self._task.name)
        if isinstance(model, str):
            estimator = build(self._task.models[model], {}, self._seed)
        else:
            estimator = build(model["class"], model.get("params") or {}, self._seed)
        rows = self._fixed_order(X_train, y_train)
        if model == "blend" and self._unordered is not None:
            estimator.set_params(categories=np.flatnonzero(self._unordered[list(subset)]).tolist())
        if model == "blend" and self._gaps is not None:
            X_train[self._gaps[0][:, subset]] = X_test[self._gaps[1][:, subset]] = np.nan
        estimator.fit(X_train[rows], y_train[rows])
        if graded and hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(X_test)
        if graded and hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(X_test)
            return margins if margins.ndim == 2 else np.column_stack([-margins, margins])
        # Some regressors answer with a column, which would be broadcast against the truth.
        return np.ravel(estimator.predict(X_test))

    def _fixed_order(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Shuffle the rows from an order that their values decide, since models depend on it."""
        rows = np.ascontiguousarray(np.column_stack([X, y]))
        by_value = rows.view(f"S{rows[0].nbytes}").ravel().argsort()
        return np.random.default_rng(derive_seed(self._seed, "rows")).permutation(by_value)


def _score(metric: str, truth: np.ndarray, predictions: np.ndarray) -> float:
    """Return a metric, or NaN if it is R2 or ROC AUC and the truth is constant."""
    if metric == "accuracy":
        return np.mean(predictions == truth)
    if metric == "rmse":
        return np.sqrt(np.mean((predictions - truth) ** 2))
    if metric in ("r2", "roc_auc") and np.ptp(truth) == 0:
        return np.nan
    if metric == "r2":
        return 1 - np.mean((predictions - truth) ** 2) / np.var(truth)
    from sklearn import metrics

    if metric == "roc_auc":
        labels = np.arange(max(truth.max(), predictions.max()) + 1)
        merit = predictions if predictions.ndim == 2 else predictions[:, None] == labels
        # A class that no training row has comes last, and has no column.
        merit = np.pad(merit, [(0, 0), (0, truth.max())])
        return np.mean([metrics.roc_auc_score(truth == c, merit[:, c]) for c in np.unique(truth)])
    if metric == "f1_macro":
        return metrics.f1_score(truth, predictions, average="macro")
    if metric == "balanced_accuracy":
        return metrics.balanced_accuracy_score(truth, predictions)
    return metrics.matthews_corrcoef(truth, predictions)
