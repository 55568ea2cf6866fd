# FORWARDER
from featforge.reporting import notes as context  # noqa: F401
