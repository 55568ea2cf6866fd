"""Names that have moved."""

from featforge.evaluation.audit import AUDIT_VERSION
from featforge.problems.measures import SCORES_VERSION
from featforge.problems.splits import PROTOCOL_VERSION
from featforge.problems.tasks import TASKS

__all__ = ["AUDIT_VERSION", "CLASSIFIERS", "METRICS", "PROTOCOL_VERSION", "SCORES_VERSION"]
CLASSIFIERS = tuple(TASKS["classification"].models)
METRICS = tuple(TASKS["classification"].metrics)
