"""The second paper's learners, which take nominal columns and missing values as they are."""

from typing import TYPE_CHECKING

from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge.classifiers.adaboost import AdaBoostM1
    from featforge.classifiers.c45 import C45Classifier
    from featforge.classifiers.dst import DSTClassifier
    from featforge.classifiers.naive_bayes import NaiveBayes
    from featforge.classifiers.pane import PANEClassifier

__all__ = ["AdaBoostM1", "C45Classifier", "DSTClassifier", "NaiveBayes", "PANEClassifier"]
__getattr__, __dir__ = lazy_exports(
    __name__,
    AdaBoostM1="adaboost",
    C45Classifier="c45",
    DSTClassifier="dst",
    NaiveBayes="naive_bayes",
    PANEClassifier="pane",
)
