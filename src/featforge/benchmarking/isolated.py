# FORWARDER
from featforge.benchmarking.run import Isolated  # noqa: F401
