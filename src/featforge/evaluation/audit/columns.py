# FORWARDER
from featforge.evaluation.audit import audit  # noqa: F401
