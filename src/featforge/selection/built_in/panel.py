# FORWARDER
from featforge.selection.panel.selector import panel  # noqa: F401
