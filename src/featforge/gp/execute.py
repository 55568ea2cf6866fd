# FORWARDER
from featforge.gp.primitives import execute  # noqa: F401
