# FORWARDER
from featforge.benchmarking.result import verdict_text  # noqa: F401
