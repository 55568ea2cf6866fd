"""What a table's target asks for, each task declared once. Nothing heavy is imported here."""

import math
from typing import NamedTuple

from featforge._errors import InputError


class Metric(NamedTuple):
    """A score of predictions on the test rows."""

    name: str
    title: str
    better: str = "higher"  # or "lower"
    bounds: tuple[float, float] = (0.0, 1.0)


class Model(NamedTuple):
    """A built-in value of the config's `classifier`."""

    name: str
    title: str
    #: A scikit-learn class. KNN has none, since it is compiled.
    estimator: str = ""


class Task(NamedTuple):
    """A kind of target. Its first model and its first metric are the defaults."""

    name: str
    #: The best prediction that reads no column.
    constant_title: str
    models: dict[str, Model]
    metrics: dict[str, Metric]

    @property
    def default_metric(self) -> str:
        """The metric of a config that names none."""
        return next(iter(self.metrics))

    @property
    def default_model(self) -> str:
        """The model of a config that names none."""
        return next(iter(self.models))


_KNN = Model("knn", "KNN")
_BLEND = "boosted trees with kernel ridge"
_CLASSIFIERS = (
    _KNN,
    Model("naive_bayes", "naive Bayes", "sklearn.naive_bayes.GaussianNB"),
    Model("tree", "decision tree", "sklearn.tree.DecisionTreeClassifier"),
    Model("blend", _BLEND, "featforge.problems.learner.BlendClassifier"),
)
_REGRESSORS = (
    _KNN,
    Model("tree", "decision tree", "sklearn.tree.DecisionTreeRegressor"),
    Model("blend", _BLEND, "featforge.problems.learner.BlendRegressor"),
)
_OF_CLASSES = (
    Metric("accuracy", "accuracy"),
    Metric("balanced_accuracy", "balanced accuracy"),
    Metric("f1_macro", "macro F1"),
    Metric("matthews_corrcoef", "MCC", bounds=(-1.0, 1.0)),
    Metric("roc_auc", "ROC AUC"),
)
_OF_NUMBERS = (
    Metric("r2", "R²", bounds=(-math.inf, 1.0)),
    Metric("rmse", "RMSE", better="lower", bounds=(0.0, math.inf)),
)

_TASKS = (
    Task(
        "classification",
        constant_title="the majority class",
        models={model.name: model for model in _CLASSIFIERS},
        metrics={metric.name: metric for metric in _OF_CLASSES},
    ),
    Task(
        "regression",
        constant_title="the training mean",
        models={model.name: model for model in _REGRESSORS},
        metrics={metric.name: metric for metric in _OF_NUMBERS},
    ),
)
TASKS = {task.name: task for task in _TASKS}
METRICS = {name: metric for task in _TASKS for name, metric in task.metrics.items()}
MODEL_TITLES = {name: model.title for task in _TASKS for name, model in task.models.items()}


def find_task(name: str) -> Task:
    """Return the task of this name, or refuse the name."""
    if name not in TASKS:
        raise InputError(f"no task is called {name!r}; choose from {', '.join(TASKS)}")
    return TASKS[name]
