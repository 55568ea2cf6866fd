# FORWARDER
from featforge.selection.estimators import encoded, task_of  # noqa: F401
