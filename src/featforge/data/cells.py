# FORWARDER
from featforge.data.layout import is_word  # noqa: F401
