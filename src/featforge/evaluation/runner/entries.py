# FORWARDER
from featforge.evaluation.entries import Entry  # noqa: F401
