"""Trees as flat prefix lists, and their formulas as text."""

import re
from collections.abc import Sequence

from featforge._errors import InputError

# Table 1's functions under gplearn's names, by arity. A function's code is its position.
FUNCTIONS = (
    *("sqrt", "square", "cube", "neg", "exp", "log", "sin", "tan", "tanh"),
    *("add", "mul", "pow", "min", "max"),
    "if",
)
SQRT, SQUARE, CUBE, NEG, EXP, LOG, SIN, TAN, TANH, ADD, MUL, POW, MIN, MAX, IF = range(15)
# The code FIRST_SOURCE + i is a leaf that reads source i.
FIRST_SOURCE = len(FUNCTIONS)
# Outputs are scaled to [0, 1] and rounded to 5 decimals: a whole number of levels up to this.
LEVELS = 100_000

Tree = tuple[int, ...]


def arity(code: int) -> int:
    """Return the number of children of a node."""
    if code >= FIRST_SOURCE:
        return 0
    return 1 if code < ADD else 2 if code < IF else 3


def sources_read(tree: Tree) -> list[int]:
    """Return the sources that appear in a tree, by position in the group."""
    return sorted({code - FIRST_SOURCE for code in tree if code >= FIRST_SOURCE})


def format_tree(tree: Tree, names: Sequence[str] | None = None) -> str:
    """Return a formula such as `add(X0, sin(X1))`, or the same with the sources' `names`."""
    stack: list[str] = []
    for code in reversed(tree):
        if code >= FIRST_SOURCE:
            source = code - FIRST_SOURCE
            stack.append(f"X{source}" if names is None else names[source])
        else:
            children = ", ".join([stack.pop() for _ in range(arity(code))])
            stack.append(f"{FUNCTIONS[code]}({children})")
    return stack.pop()


def parse_tree(formula: str, n_sources: int) -> Tree:
    """Read what `format_tree` writes without names. Nothing in the text is executed."""
    codes = {name: code for code, name in enumerate(FUNCTIONS)}
    codes |= {f"X{source}": FIRST_SOURCE + source for source in range(n_sources)}
    try:
        tree = tuple(codes[word] for word in re.findall(r"\w+", formula))
        if format_tree(tree).replace(" ", "") == formula.replace(" ", ""):
            return tree
    except KeyError as word:
        raise InputError(f"{word} is not a function or a source of this group") from None
    except IndexError:
        pass
    raise InputError(f"{formula[:60]!r} is not a whole formula")
