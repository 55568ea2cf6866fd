# FORWARDER
from featforge.problems.planting.model import ORIGINAL  # noqa: F401
