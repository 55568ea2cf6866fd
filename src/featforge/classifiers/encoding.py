# FORWARDER
from featforge.classifiers.table import as_array, encode, encode_new  # noqa: F401
