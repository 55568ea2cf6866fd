from featforge.data.tables import naming_file, read_sheet
from featforge.data.values import to_frame


def read_frame(path):
    """Read a whole table, with no column set apart."""
    with naming_file(path):
        return to_frame(read_sheet(path))
