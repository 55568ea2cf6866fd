"""`featforge select`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import click

from featforge.commands._tables import read_input, table_options


@click.command()
@click.argument("table", metavar="TABLE")
@table_options
@click.option("--time", metavar="COL", help="When each row was. Tests are then on later rows.")
@click.option(
    "--k",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many columns to choose.  [default: the fewest within the tolerance]",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1, max_open=True),
    metavar="X",
    help="The share of the gain over guessing that may be given up.  [default: 0.001]",
)
@click.option("--keep", multiple=True, metavar="COL", help="A column to keep. May be repeated.")
@click.option(
    "--costs",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A table headed column,cost. Gives the best choice at each budget.",
)
@click.option("--scoring", metavar="NAME", help="A scikit-learn scorer.  [default: roc_auc or r2]")
@click.option(
    "--learner",
    metavar="FILE.py:Name",
    help="Your model, its class or a function that makes it; or package.module.Class.",
)
@click.option("--encode/--no-encode", default=True, help="Give your model numbers, or raw columns.")
@click.option("--cv", metavar="N|FILE.py:Name", help="A number of folds, or a splitter.")
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    metavar="N",
    help="Of the cross-validation.  [default: 2 up to 500 rows, and then 1]",
)
@click.option(
    "--max-rows",
    type=click.IntRange(min=0),
    default=20_000,
    show_default=True,
    metavar="N",
    help="Work on a seeded sample of a longer table. 0 takes every row.",
)
@click.option(
    "-j", "--jobs", "n_jobs", default=-1, metavar="N", help="Cores to use.  [default: all]"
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
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to save. Nothing is replaced.  [default: a new folder, TABLE-selection]",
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
    from featforge.advice.inputs import read_costs
    from featforge.advice.report import REDUCED, REPORT, SELECTION, check_folder
    from featforge.advice.run import select
    from featforge.data.sheet import naming_file

    declared = {name: options[name] for name in ("categories", "missing", "groups")}
    X, y = read_input(table, target, needs_target=True, **declared)
    assert y is not None
    check_folder(output.expanduser() if output else next(_free_folders(table)))
    options = {name: value for name, value in options.items() if value is not None}
    if costs:
        options["costs"], notes = read_costs(costs, [*X.columns, str(y.name)])
        options["costs"].pop(y.name, None)
        X.attrs["notes"] = [*X.attrs.get("notes", ()), *notes]
    for name, method in (("learner", "fit"), ("cv", "split")):
        if name in options:
            options[name] = _named_object(options[name], method)
    with naming_file(table):
        advice = select(X, y, max_rows=max_rows or None, **options)
    # Saving comes first, so a closed pipe loses nothing. If it fails, the answer is still shown.
    try:
        folder = output or _new_folder(table)
        advice.save(folder, command=_as_typed(click.get_current_context()))
    finally:
        _say(f"{advice!r}\n")
    reduced = f", {REDUCED}" if advice.columns else ""
    _say(f"Wrote {REPORT}{reduced} and {SELECTION} in {folder}.")


def _named_object(text: str, method: str) -> Any:
    """Return a number, or the object with `method` that a user's class or function makes."""
    from featforge.plugins.loading import load

    if text.isdecimal():
        return int(text)
    try:
        found = load(text)
        makes = isinstance(found, type) or (callable(found) and not hasattr(found, method))
        return found() if makes else found
    except (ImportError, SyntaxError, TypeError) as error:
        raise click.ClickException(f"{text} can't be made: {error}") from error


def _free_folders(table: str) -> Iterator[Path]:
    name = f"{Path(table).name.partition('.')[0] or 'table'}-selection"
    folders = (Path(name if number == 1 else f"{name}-{number}") for number in count(1))
    return (folder for folder in folders if not (folder.exists() or folder.is_symlink()))


def _new_folder(table: str) -> Path:
    """Make a folder that no other run has, even one that ends at the same moment."""
    while True:
        folder = next(_free_folders(table))
        with suppress(FileExistsError):
            folder.mkdir()
            return folder


def _as_typed(context: click.Context) -> str:
    """Return a command line with the options that the user gave."""
    words = ["featforge", "select"]
    for option in context.command.params:
        name = str(option.name)
        value = context.params[name]
        if context.get_parameter_source(name) != click.core.ParameterSource.COMMANDLINE:
            continue
        if isinstance(value, bool):
            words.append((option.opts if value else option.secondary_opts)[0])
            continue
        flag = option.opts[-1:] if isinstance(option, click.Option) else []
        for each in value if option.multiple else [value]:
            words += [*flag, str(each)]
    return shlex.join(words)


def _say(text: str) -> None:
    """Print, with an escape for any letter that the console lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
