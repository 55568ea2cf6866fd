"""Tables as LaTeX that needs only booktabs, in floats that each fit a page of `article`.

Long text wraps. A table that is still too wide goes on in another float, which repeats its first
column, and so does one that is too long. Widths are in points, estimated from above.
"""

import math
import re
from collections.abc import Iterable, Iterator

from featforge.reporting.formats import ShownTable, one_line

_PAGE_WIDTH, _GAP = 345, 6
# Of \footnotesize, on a page. A line of a caption takes about this many characters' room.
_PAGE_LINES, _CAPTION_LINE = 50, 50
# Text isn't wrapped narrower than this, and a longer word than this may be broken.
_NARROWEST, _LONGEST_WORD = 75, 14
# LaTeX holds back only so many floats.
_FLOATS = 16
_WIDTHS = {
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789", 4.5),
    **dict.fromkeys("frt()-", 3.4),
    **dict.fromkeys("ijl.,:;[] ", 2.7),
    **dict.fromkeys("MW", 8.8),
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break or a rule, LaTeX would read these as arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\N{MINUS SIGN}": "$-$",
        "\N{PLUS-MINUS SIGN}": r"$\pm$",
        "\N{SUPERSCRIPT TWO}": "$^2$",
        "\N{MIDDLE DOT}": r"$\cdot$",
        # Stands for a place to break a long word. No cell holds a control character.
        "\0": r"\hspace{0pt}",
    }
)


def to_latex(tables: Iterable[ShownTable]) -> str:
    """Return a file to `\\input`."""
    lines = [r"% Needs \usepackage{booktabs}."]
    for place, part in enumerate((part for table in tables for part in _floats(table)), start=1):
        lines += [part, r"\clearpage"] if place % _FLOATS == 0 else [part]
    return "\n".join(lines) + "\n"


def _floats(table: ShownTable) -> Iterator[str]:
    headings, rows, numeric = table.full_headings(), table.cells(), table.numeric()
    widths = _fitted(headings, rows, numeric)
    caption = one_line(table.caption)

    def line(cells: list[str], columns: list[int], level: str) -> str:
        parts = (_cell(cells[i], widths[i], level, numeric[i]) for i in columns)
        return " & ".join(parts) + r" \\"

    def height(cells: list[str], columns: list[int]) -> int:
        return max(_lines(cells[i], widths[i]) for i in columns)

    spans = {i: widths[i] + _GAP for i in range(1, len(widths))}
    for others in _batches(spans, _PAGE_WIDTH - widths[0]):
        columns = [0, *others]
        room = _PAGE_LINES - height(headings, columns) - len(caption) / _CAPTION_LINE
        for batch in _batches({i: height(row, columns) for i, row in enumerate(rows)}, room):
            sides = "".join("r" if numeric[i] else "l" for i in columns)
            yield "\n".join(
                [
                    r"\begin{table*}[htbp]",
                    rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2:g}pt}}",
                    *([rf"\caption{{{_escape(_breakable(caption))}}}"] if caption else []),
                    rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}",
                    r"\toprule",
                    line(headings, columns, "b"),
                    r"\midrule",
                    *(line(rows[i], columns, "t") for i in batch),
                    r"\bottomrule",
                    r"\end{tabular}",
                    r"\end{table*}",
                ]
            )
            caption = "The table before, continued."


def _fitted(headings: list[str], rows: list[list[str]], numeric: list[bool]) -> list[int]:
    """Narrow the widest columns of text until the table fits, or they would be unreadable."""
    needed = [
        math.ceil(max([8, *(_width(row[i]) for row in rows), *map(_width, _words(heading))]))
        for i, heading in enumerate(headings)
    ]
    for cap in range(_PAGE_WIDTH, _NARROWEST - 1, -5):
        widths = [n if fixed else min(n, cap) for n, fixed in zip(needed, numeric, strict=True)]
        if sum(widths) + _GAP * (len(widths) - 1) <= _PAGE_WIDTH:
            break
    return widths


def _batches(sizes: dict[int, int], room: float) -> Iterator[list[int]]:
    """Share out the keys in order, so that the sizes in each batch fit the room."""
    batch: list[int] = []
    for key, size in sizes.items():
        if batch and sum(sizes[other] for other in batch) + size > room:
            yield batch
            batch = []
        batch.append(key)
    yield batch


def _cell(text: str, width: int, level: str, numeric: bool) -> str:
    if _width(text) <= width:
        return _escape(text)
    side = "raggedleft" if numeric else "raggedright"
    return rf"\parbox[{level}]{{{width}pt}}{{\{side}\strut {_escape(_breakable(text))}\strut}}"


def _lines(text: str, width: int) -> int:
    lines, used = 1, 0.0
    for piece in re.findall("[^\0 ]+ ?", _breakable(text)):
        if used and used + _width(piece.rstrip()) > width:
            lines, used = lines + 1, 0
        used += _width(piece)
    return lines


def _words(text: str) -> list[str]:
    return re.findall(rf"\S{{1,{_LONGEST_WORD}}}", text)


def _width(text: str) -> float:
    return sum(_WIDTHS.get(c, 7.0 if ord(c) < 0x2E80 else 8.8) for c in text)


def _breakable(text: str) -> str:
    def parted(word: re.Match[str]) -> str:
        long = len(word[0]) > _LONGEST_WORD or _width(word[0]) > _NARROWEST
        return "\0".join(re.findall(".{1,4}", word[0])) if long else word[0]

    return re.sub(r"\S+", parted, text)


def _escape(text: str) -> str:
    # Breaking these pairs stops them from turning into dashes and inverted marks.
    return re.sub(r"-(?=-)|[!?](?=`)", r"\g<0>{}", text.translate(_ESCAPES))
