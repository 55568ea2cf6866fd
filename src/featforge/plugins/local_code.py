"""Finding the user's files behind a class, without running any of them."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

from featforge.plugins.search_path import added_folders


def split_target(target: str) -> tuple[str, str]:
    """Split ``FILE.py:Name``, ``module:Name`` or ``module.Name`` into its place and its name."""
    if target.endswith(".py"):
        return target, ""
    place, _, name = target.rpartition(":" if ":" in target else ".")
    return place, name


def local_files(target: str) -> list[Path]:
    """Return the file that defines `target` and those it imports, installed packages aside."""
    place, _ = split_target(target)
    roots = _local_roots()
    if place.endswith(".py"):
        file = Path(place).expanduser().resolve()
        roots.insert(0, file.parent)
        found = [file] if file.is_file() else []
    else:
        found = list(_module_files(place, roots))
    for path in found:  # grows as imports are met
        tree = _parse(path)
        roots += added_folders(tree, path) if tree else []
        for module, level in _imports(tree):
            folders = list(path.parents)[level - 1 : level] if level else roots
            found.extend(file for file in _module_files(module, folders) if file not in found)
    return found


def installed_versions(target: str) -> list[str]:
    """Return the version of the installed package that an import path leads into, if any."""
    place, _ = split_target(target)
    package = place.partition(".")[0]
    if place.endswith(".py") or package in ("", "featforge") or local_files(target):
        return []
    return sorted({metadata.version(name) for name in _distributions().get(package, [])})


@cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


def plain_code(path: Path) -> str:
    """Return a file's code without its comments and layout."""
    tree = _parse(path)
    return ast.unparse(tree) if tree else ""


def _local_roots() -> list[Path]:
    """The working folder, PYTHONPATH and editable installs."""
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    folders = (Path(entry).resolve() for entry in ("", *sys.path))
    return [
        folder
        for folder in folders
        if folder.name not in ("site-packages", "dist-packages")
        and not folder.is_relative_to(standard)
    ]


def _module_files(module: str, roots: list[Path]) -> Iterator[Path]:
    """Yield the files that importing `module` runs: its packages' and its own."""
    parts = module.split(".")
    if parts[0] == "featforge":  # covered by version numbers
        return
    for root in roots:
        stems = [root.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
        paths = [path for stem in stems for path in (stem / "__init__.py", Path(f"{stem}.py"))]
        files = [path for path in paths if path.is_file()]
        if files:
            yield from () if parts[0] in _installed_in(root) else files
            return


@cache
def _installed_in(folder: Path) -> set[str]:
    """Return the packages that pip put in a folder, as it does for one on PYTHONPATH.

    An editable install has its record elsewhere, so it stays the user's code.
    """
    records = (path.read_text(encoding="utf-8") for path in folder.glob("*.dist-info/RECORD"))
    return {re.split("[/.,]", line)[0] for text in records for line in text.splitlines()}


def _imports(tree: ast.Module | None) -> Iterator[tuple[str, int]]:
    """Yield each module that a file may import, with its number of leading dots."""
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from ((prefix + alias.name, node.level) for alias in node.names)


def _parse(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None  # loading the selector reports it
