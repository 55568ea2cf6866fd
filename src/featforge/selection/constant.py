# FORWARDER
from featforge.selection.cut import constants_last  # noqa: F401
