# FORWARDER
from featforge.evaluation.worker import Worker  # noqa: F401
