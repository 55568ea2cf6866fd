# FORWARDER
from featforge.data.encoding import typed_frame as cleaned_features  # noqa: F401
