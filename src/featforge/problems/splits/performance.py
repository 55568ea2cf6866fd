"""How well a classifier does on the test rows with some of the columns."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.evaluation.registry import CLASSIFIERS, METRICS
from featforge.plugins.loading import build
from featforge.problems.splits.protocol import Prepared
from featforge.selection.knn import neighbours as knn
from featforge.selection.search import Subset

Classifier = str | Mapping[str, Any]  # a built-in name, or {class, params}

_CLASSES = {
    "naive_bayes": "sklearn.naive_bayes.GaussianNB",
    "tree": "sklearn.tree.DecisionTreeClassifier",
}


class Performance:
    """Test scores on one prepared table, under one classifier and metric."""

    def __init__(self, data: Prepared, classifier: Classifier, metric: str, seed: int) -> None:
        if metric not in METRICS:
            raise InputError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")
        if not (
            "class" in classifier if isinstance(classifier, Mapping) else classifier in CLASSIFIERS
        ):
            raise InputError(
                f"unknown classifier {classifier!r}; choose from {', '.join(CLASSIFIERS)}, "
                "or give `class` and `params`"
            )
        self._data, self._classifier, self._metric = data, classifier, metric
        self._seed = derive_seed(seed, "classifier")
        self._known: dict[Subset, float] = {}

    def of_subset(self, subset: Subset) -> float:
        """Score the classifier on these columns. With none, it predicts the majority class."""
        if subset not in self._known:
            self._known[subset] = self.of_predictions(self._predict(self._classifier, subset))
        return self._known[subset]

    def of_predictions(self, predictions: np.ndarray) -> float:
        """Score the given classes of the test rows."""
        truth = self._data.y_test
        if self._metric == "accuracy":
            return float(np.mean(predictions == truth))
        from sklearn import metrics

        # They warn of a rare class that is predicted but absent from the test rows.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if self._metric == "balanced_accuracy":
                return float(metrics.balanced_accuracy_score(truth, predictions))
            if self._metric == "f1_macro":
                return float(metrics.f1_score(truth, predictions, average="macro"))
            return float(metrics.matthews_corrcoef(truth, predictions))

    def curve(self, classifier: str, ranking: Sequence[int]) -> list[float]:
        """Score a built-in classifier on the top n columns, for every n from 1."""
        tops = [tuple(sorted(ranking[:n])) for n in range(len(ranking) + 1)]
        if classifier != "knn":
            return [self.of_predictions(self._predict(classifier, top)) for top in tops[1:]]
        X_train, y_train, X_test, _ = self._data
        rows = np.arange(len(X_train) + len(X_test))
        labels = np.concatenate([y_train, np.zeros(len(X_test), dtype=int)])
        split = (rows[: len(X_train)], rows[len(X_train) :])
        neighbours = knn.Neighbours(np.vstack([X_train, X_test]), labels, [split])
        return [
            self.of_predictions(neighbours.predict(top, [column], add=True)[0][:, 0])
            for top, column in zip(tops, ranking, strict=False)
        ]

    def _predict(self, classifier: Classifier, subset: Subset) -> np.ndarray:
        y_train = self._data.y_train
        X_train, X_test = self._data.X_train[:, subset], self._data.X_test[:, subset]
        # Constant columns are scaled to 0, and naive Bayes would divide by their variance.
        if not subset or (classifier == "naive_bayes" and not X_train.any()):
            return np.full(len(X_test), np.bincount(y_train).argmax())
        if classifier == "knn":
            return knn.predict(X_train, y_train, X_test)
        if isinstance(classifier, str):
            model = build(_CLASSES[classifier], {}, self._seed)
        else:
            model = build(classifier["class"], classifier.get("params") or {}, self._seed)
        model.fit(X_train, y_train.copy())
        return np.asarray(model.predict(X_test))
