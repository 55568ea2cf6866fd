"""`featforge select`."""

from itertools import count
from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("table", metavar="TABLE")
@click.option("--target", metavar="COL", help="The column to predict.")
@click.option(
    "--k",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many columns to choose.  [default: as many as help]",
)
@click.option("--keep", multiple=True, metavar="COL", help="A column to keep. May be repeated.")
@click.option(
    "--costs",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A table headed column,cost. Gives the best choice at each budget.",
)
@click.option("--group", "groups", metavar="COL", help="Rows that share its value stay together.")
@click.option("--hide", multiple=True, metavar="COL", help="A column never to choose, as an ID.")
@click.option(
    "--as-feature",
    "as_features",
    multiple=True,
    metavar="COL",
    help="A real feature that looks like an identifier.",
)
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"], case_sensitive=False),
    help="[default: classification, unless the target is plainly continuous]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to save. Nothing is replaced.  [default: a new folder, TABLE-selection]",
)
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    default=4,
    show_default=True,
    metavar="N",
    help="Of the five-fold cross-validation.",
)
@click.option(
    "--max-rows",
    type=click.IntRange(min=0),
    default=5000,
    show_default=True,
    metavar="N",
    help="Work on a seeded sample of a longer table. 0 takes every row.",
)
@click.option(
    "--seed",
    "random_state",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    metavar="N",
    help="The seed of the folds and searches.",
)
def command(
    table: str,
    target: str | None,
    costs: Path | None,
    output: Path | None,
    max_rows: int,
    **options: Any,
) -> None:
    """Say which columns of a table to keep, and what to expect of them on new rows.

    TABLE is a CSV, TSV, ARFF, xlsx, Parquet, MATLAB or KEEL file, or a bundled dataset such as
    wine. It may have text and missing values.
    """
    from featforge.advice.costs_file import read_costs
    from featforge.advice.result import REDUCED, REPORT, SELECTION, check_folder
    from featforge.advice.run import select
    from featforge.commands._tables import read_input
    from featforge.data.tables import naming_file

    X, y = read_input(table, target, needs_target=True)
    assert y is not None
    check_folder(output.expanduser() if output else _new_folder(table))
    if costs:
        options["costs"], notes = read_costs(costs, [*X.columns, str(y.name)])
        options["costs"].pop(y.name, None)
        X.attrs["notes"] = [*X.attrs.get("notes", ()), *notes]
    with naming_file(table):
        advice = select(X, y, max_rows=max_rows or None, **options)
    click.echo(f"{advice!r}\n")
    folder = output or _new_folder(table)
    advice.save(folder)
    reduced = f", {REDUCED}" if advice.columns else ""
    click.echo(f"Wrote {REPORT}{reduced} and {SELECTION} in {folder}.")


def _new_folder(table: str) -> Path:
    name = f"{Path(table).name.partition('.')[0] or 'table'}-selection"
    folders = (Path(name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not (folder.exists() or folder.is_symlink()))
