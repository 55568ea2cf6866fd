"""Problems with real labels: a table's rows, split for training and testing."""

# Raise it when the split, the encoding, the shuffle, the inner folds or the seeds change.
PROTOCOL_VERSION = 2
# The values of `split`. The first keeps identical rows and groups together.
SPLITS = ("grouped", "random")
