# FORWARDER
from featforge.data.reading import PathLike, read_columns, read_sheet, read_table  # noqa: F401
from featforge.data.sheet import naming_file  # noqa: F401
