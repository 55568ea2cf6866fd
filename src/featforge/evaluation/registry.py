"""The built-in classifiers and metrics by name. Nothing heavy is imported here.

A version number goes up whenever the results that it covers change, so that stored ones are
made again.
"""

PROTOCOL_VERSION = 1  # the split, encoding, shuffle, inner folds and seeds
SCORES_VERSION = 1  # the classifiers, curves and measures
AUDIT_VERSION = 1  # the measures of hardness, and their forests

CLASSIFIERS = ("knn", "naive_bayes", "tree")
METRICS = ("accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef")
