# FORWARDER
from featforge._errors import whole_number  # noqa: F401
