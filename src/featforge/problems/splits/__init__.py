"""Problems with real labels: a table's rows, split for training and testing."""

# Raise it when the split, the scaling, the shuffle, the inner folds or the seeds change.
PROTOCOL_VERSION = 2
