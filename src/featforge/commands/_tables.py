"""What commands share: their options, finding the input and guarding the output."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featforge._errors import InputError, list_names
from featforge.data.catalogue import DATASETS

if TYPE_CHECKING:
    import pandas as pd

SHOW_DEFAULTS = {"show_default": True}


def locate(table: str) -> tuple[Path, bool]:
    """Return the file that INPUT means, and whether it is bundled. A file wins over a name."""
    path = Path(table).expanduser()
    if not path.is_file() and table.lower() in DATASETS:
        return DATASETS[table.lower()].path, True
    if not path.exists():
        hint = "" if path.suffix else f"; the bundled datasets are {', '.join(DATASETS)}"
        raise InputError(f"{table}: there is no such file{hint}")
    return path, False


missing_option = click.option(
    "--missing", multiple=True, metavar="CODE", help="A value that means no data, such as -999."
)


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options that say what a table's columns are."""
    repeated: dict[str, Any] = {"multiple": True, "metavar": "COL"}
    options = (
        click.option("--target", metavar="COL", help="The column to predict."),
        click.option(
            "--task",
            type=click.Choice(["classification", "regression"], case_sensitive=False),
            help="[default: regression if the target's numbers are amounts]",
        ),
        click.option("--group", "groups", metavar="COL", help="Rows of one value stay together."),
        click.option("--hide", **repeated, help="A column never to choose, such as an identifier."),
        click.option(
            "--as-feature", "as_features", **repeated, help="A real feature that was refused."
        ),
        click.option(
            "--category", "categories", **repeated, help="A column of categories, such as codes."
        ),
        missing_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def read_input(
    table: str,
    target: str | None,
    *,
    needs_target: bool = False,
    categories: Sequence[str] = (),
    missing: Sequence[str] = (),
    groups: str | None = None,
) -> "tuple[pd.DataFrame, pd.Series | None]":
    """Read a file or a bundled dataset. The target is never guessed, which could drop a feature.

    ``X.attrs`` holds a title, and the notes on what was skipped or assumed.
    """
    from featforge.data.reading import load_dataset, read_columns

    path, bundled = locate(table)
    if bundled:
        own = load_dataset(table)
        if target is None or target.casefold() == str(own[1].name).casefold():
            return own
    # The column of groups keeps its text, as one of categories does.
    X, y, _ = read_columns(path, target, [*categories, *([groups] if groups else [])], missing)
    X.attrs["title"] = path.name.partition(".")[0] or path.name
    if y is None and needs_target:
        raise InputError(
            f"{table}: name the column to predict with --target; from the last, the columns are "
            f"{list_names(list(X)[::-1])}"
        )
    if y is None:
        X.attrs["notes"].append("No --target was given, so no column was left out as the target.")
    return X, y


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any long work, an output that would destroy an input or can't be written."""
    # Resolving first sees through `new/../in.csv`; samefile sees through hard links.
    resolved = output.resolve()
    if resolved.exists():
        if any(path.exists() and resolved.samefile(path) for path in inputs):
            raise InputError(f"{output}: the output is the input; choose another name")
        if not resolved.is_file():
            raise InputError(f"{output}: this exists and is not an ordinary file")
    folder = next(parent for parent in resolved.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{output}: {folder} is not a folder that can be written to")
