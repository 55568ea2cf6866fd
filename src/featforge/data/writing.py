# FORWARDER
from featforge.data.reading import keep_as_text, with_users_text, write_table  # noqa: F401
