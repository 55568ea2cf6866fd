from featforge.data.reading import read_sheet
from featforge.data.sheet import naming_file
from featforge.data.values import to_frame


def read_frame(path):
    """Read a whole table, with no column set apart."""
    with naming_file(path):
        return to_frame(read_sheet(path))
