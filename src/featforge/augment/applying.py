# FORWARDER
from featforge.augment.recipe import apply_to_file  # noqa: F401
