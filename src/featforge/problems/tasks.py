"""What a table's target asks for, each task declared once. Nothing heavy is imported here."""

import math
from typing import NamedTuple

from featforge._errors import InputError


class Metric(NamedTuple):
    """A score of predictions on the test rows."""

    title: str
    better: str = "higher"  # or "lower"
    bounds: tuple[float, float] = (0.0, 1.0)


class Task(NamedTuple):
    """A kind of target. Its first model and its first metric are the defaults."""

    name: str
    #: The best prediction that reads no column.
    constant_title: str
    #: The scikit-learn class of each built-in `classifier`. KNN has none, since it is compiled.
    models: dict[str, str]
    metrics: dict[str, Metric]

    @property
    def default_metric(self) -> str:
        """The metric of a config that names none."""
        return next(iter(self.metrics))

    @property
    def default_model(self) -> str:
        """The model of a config that names none."""
        return next(iter(self.models))


MODEL_TITLES = {
    "knn": "KNN",
    "naive_bayes": "naive Bayes",
    "tree": "decision tree",
    "blend": "boosted trees with kernel ridge",
}
_CLASSIFIERS = {
    "knn": "",
    "naive_bayes": "sklearn.naive_bayes.GaussianNB",
    "tree": "sklearn.tree.DecisionTreeClassifier",
    "blend": "featforge.problems.learner.BlendClassifier",
}
_REGRESSORS = {
    "knn": "",
    "tree": "sklearn.tree.DecisionTreeRegressor",
    "blend": "featforge.problems.learner.BlendRegressor",
}
_OF_CLASSES = {
    "accuracy": Metric("accuracy"),
    "balanced_accuracy": Metric("balanced accuracy"),
    "f1_macro": Metric("macro F1"),
    "matthews_corrcoef": Metric("MCC", bounds=(-1.0, 1.0)),
    "roc_auc": Metric("ROC AUC"),
}
_OF_NUMBERS = {
    "r2": Metric("R²", bounds=(-math.inf, 1.0)),
    "rmse": Metric("RMSE", better="lower", bounds=(0.0, math.inf)),
}
METRICS = _OF_CLASSES | _OF_NUMBERS
TASKS = {
    "classification": Task("classification", "the majority class", _CLASSIFIERS, _OF_CLASSES),
    "regression": Task("regression", "the training mean", _REGRESSORS, _OF_NUMBERS),
}


def find_task(name: str) -> Task:
    """Return the task of this name, or refuse the name."""
    if name not in TASKS:
        raise InputError(f"no task is called {name!r}; choose from {', '.join(TASKS)}")
    return TASKS[name]
