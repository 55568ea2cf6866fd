"""Finding the folders that a file adds to `sys.path`, without running it."""

import ast
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

# All that an expression may use. None of it has an effect.
_FUNCTIONS = ("join", "dirname", "abspath", "realpath", "normpath", "expanduser", "expandvars")
_ATTRIBUTES = {
    *_FUNCTIONS,
    *("path", "Path", "parent", "parents", "resolve", "absolute", "joinpath", "with_name"),
    *("as_posix", "home", "cwd", "getcwd", "pardir", "curdir", "sep", "fspath"),
    *("environ", "get", "getenv"),
}
_MODULES = ("os", "os.path", "pathlib")
_ADDING = ("path.insert", "path.append", "path.extend", "addsitedir")


def added_folders(tree: ast.Module, file: Path) -> list[Path]:
    """Return those that are written out, or built with `os.path` or `pathlib`."""
    known: dict[str, Any] = {"__builtins__": {"str": str}, "__file__": str(file)}
    added: list[Any] = []
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    for node in sorted(statements, key=lambda node: node.lineno):
        match node:
            case ast.Import(names) | ast.ImportFrom(_, names, 0):
                module = getattr(node, "module", None)
                for alias in (each for each in names if (module or each.name) in _MODULES):
                    own = ast.ImportFrom(module, [alias], 0) if module else ast.Import([alias])
                    with suppress(ImportError):
                        exec(ast.unparse(own), {}, known)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                known[name] = _value(value, known)
            case ast.For(ast.Name(name), values):
                known[name] = _value(values, known)  # Each of them may be added.
            case ast.Expr(ast.Call(call, [*_, last])) if ast.unparse(call).endswith(_ADDING):
                added.append(_value(last, known))
            case ast.Assign([target], value) | ast.AugAssign(target, _, value):
                if ast.unparse(target).startswith("sys.path"):
                    lists = (each for each in ast.walk(value) if isinstance(each, ast.List))
                    added += [_value(item, known) for each in lists for item in each.elts]
    flat = (each for one in added for each in (one if isinstance(one, list | tuple) else [one]))
    return [Path(each).resolve() for each in flat if isinstance(each, str | os.PathLike)]


def _value(node: ast.expr | None, known: dict[str, Any]) -> Any:
    """Evaluate an expression that could only be a path, or return None."""
    if node is None:
        return None
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and part.attr not in _ATTRIBUTES:
            return None
        if isinstance(part, ast.operator) and not isinstance(part, ast.Add | ast.Div):
            return None
        named = known.get(part.id) if isinstance(part, ast.Name) else None
        if callable(named) and getattr(named, "__name__", "") not in _ATTRIBUTES:
            return None
    try:
        return eval(compile(ast.Expression(node), "", "eval"), dict(known))
    except Exception:  # It reads what only running the file would tell.
        return None
