"""The parts of the second paper's experiment, and their versions. This imports nothing heavy."""

from typing import NamedTuple


class Learner(NamedTuple):
    """A validating classifier. Its version rises whenever its predictions change."""

    title: str
    class_name: str
    version: int


# In the order of Tables 1 to 5.
LEARNERS = {
    "c45": Learner("C4.5", "C45Classifier", 1),
    "naive_bayes": Learner("naive Bayes", "NaiveBayes", 1),
    "adaboost": Learner("AdaBoost.M1", "AdaBoostM1", 1),
    "dst": Learner("DST", "DSTClassifier", 1),
    "pane": Learner("PANE", "PANEClassifier", 1),
}
SEARCHES = ("bfs", "gsb", "gsf", "bfs_bid")
METHODS = (*SEARCHES, "combination")
FOLDS = 10
# Of the folds and the accuracies. The selector's version is in the registry.
VALIDATION_VERSION = 1
FORMAT = 1
