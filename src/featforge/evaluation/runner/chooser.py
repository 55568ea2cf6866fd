# FORWARDER
from featforge.evaluation.calling import chooser  # noqa: F401
