# FORWARDER
from featforge.evaluation.verdicts.comparisons import along, leaderboard, pairs, profile  # noqa: F401
from featforge.evaluation.verdicts.statistics import sign_flip_test  # noqa: F401
