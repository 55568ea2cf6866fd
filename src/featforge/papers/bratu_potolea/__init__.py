"""Bratu and Potolea: the parts of their experiment, and the files that it writes.

Planning a run reads this, so it imports nothing heavy.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from featforge.reporting.outputs import TABLE_FORMATS, files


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
# Of the folds and the accuracies. The selector's version is in its catalogue entry.
VALIDATION_VERSION = 1
FORMAT = 1


WORTHS = "figures/combined_worths"


def worths_files(formats: Iterable[str]) -> list[str]:
    """Return what `draw_worths` writes."""
    return files([WORTHS], formats)


def combined_table_files(learners: Collection[str], nested: bool) -> list[str]:
    """Return what `write_tables` writes for a run with these learners."""
    names = [f"table{place}" for place, name in enumerate(LEARNERS, start=1) if name in learners]
    names += ["table6", "nested", "stability"] if nested else ["table6"]
    return files([f"tables/combined_{name}" for name in names], TABLE_FORMATS)
