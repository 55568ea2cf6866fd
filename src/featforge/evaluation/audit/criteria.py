# FORWARDER
from featforge.evaluation.audit import *  # noqa: F403
