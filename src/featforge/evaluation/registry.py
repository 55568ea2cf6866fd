"""The built-in selectors, classifiers and metrics by name. Nothing heavy is imported here.

A version number goes up whenever the results that it covers change, so that stored ones are
made again.
"""

from typing import NamedTuple

PROTOCOL_VERSION = 1  # the split, encoding, shuffle, inner folds and seeds
SCORES_VERSION = 1  # the classifiers, curves and measures
AUDIT_VERSION = 1  # the measures of hardness, and their forests

CLASSIFIERS = ("knn", "naive_bayes", "tree")
METRICS = ("accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef")


class BuiltIn(NamedTuple):
    """A built-in selector. A stochastic one is repeated; a default one is in "every selector"."""

    title: str
    version: int
    stochastic: bool = False
    default: bool = True


BUILT_IN = {
    "ranking": BuiltIn("Information gain", version=1),
    "sfs": BuiltIn("SFS", version=1),
    "sbs": BuiltIn("SBS", version=1),
    "sffs": BuiltIn("SFFS", version=1),
    "sfbs": BuiltIn("SFBS", version=1),
    "jmi": BuiltIn("JMI", version=1),
    "l1svc": BuiltIn("l1SVC", version=1, stochastic=True),
    "tree": BuiltIn("Decision tree", version=1, stochastic=True),
    "all_columns": BuiltIn("All columns", version=1),
    "true_sources": BuiltIn("True sources", version=1),
    "combined": BuiltIn("Combined", version=1, default=False),
}
RANKERS = ("ranking", "jmi")  # the built-ins that take `k`
