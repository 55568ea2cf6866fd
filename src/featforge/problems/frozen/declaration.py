# FORWARDER
from featforge.problems.frozen import Place, Suite, Track  # noqa: F401
