# FORWARDER
from featforge.papers.lensen.section import table2  # noqa: F401
