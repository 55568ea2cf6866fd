"""A table as Markdown."""

import re

from tabulate import tabulate

from featforge.reporting.formats import ShownTable, one_line

_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$]")


def to_markdown(table: ShownTable) -> str:
    """Return a caption and a pipe table."""
    body = tabulate(
        [[_escape(cell) for cell in row] for row in table.cells()],
        headers=[_escape(heading) for heading in table.full_headings()],
        tablefmt="pipe",
        disable_numparse=True,
        colalign=["right" if numeric else "left" for numeric in table.numeric()],
    )
    # The word in front keeps a caption that starts with a user's name from being a heading or list.
    caption = f"Table: {_escape(one_line(table.caption))}\n\n" if table.caption else ""
    return f"{caption}{body}\n"


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
