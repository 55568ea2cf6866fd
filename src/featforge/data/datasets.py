# FORWARDER
from featforge.data.reading import load_dataset  # noqa: F401
