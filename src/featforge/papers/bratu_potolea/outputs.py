# FORWARDER
from featforge.papers.bratu_potolea import combined_table_files, worths_files  # noqa: F401
