"""`featforge apply`."""

from pathlib import Path

import click

from featforge._errors import list_names
from featforge.commands import _tables


@click.command()
@click.argument("recipe_path", metavar="RECIPE", type=click.Path(path_type=Path))
@click.argument("table", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="NEW.csv",
    help="The table to write.",
)
@_tables.missing_option
def command(recipe_path: Path, table: str, output: Path, missing: tuple[str, ...]) -> None:
    """Add a recipe's created columns to a table, without evolving.

    INPUT is a file or a bundled dataset: the table that RECIPE was made from, or new rows with the
    same sources in any order.
    """
    from featforge.augment.recipe import Recipe, apply_to_file

    path, _ = _tables.locate(table)
    _tables.check_output(output, path, recipe_path)
    _tables.check_csv_name(output)
    recipe = Recipe.load(recipe_path)
    sheet, replay = apply_to_file(recipe, path, output, missing)

    lines = [
        _tables.describe_table(output, recipe, replay),
        f"Held {_tables.count(replay.sources_held, 'source value')} to the fitted range.",
        _tables.describe_repairs(replay),
        *_tables.describe_gaps(recipe, replay),
    ]
    if dropped := [name for name in recipe.dropped if name in sheet.names]:
        lines.append(f"Dropped, as the recipe says: {list_names(dropped, 30)}.")
    if replay.differing is None:
        lines.append("These rows differ from the recipe's own, so its checksums don't apply.")
    elif not replay.differing:
        lines.append("This is the recipe's own table, and every column matches its checksum.")
    _tables.say([*lines, *sheet.notes])
    if replay.differing:
        click.echo(
            f"Warning: this is the recipe's own table, but {list_names(replay.differing)} don't "
            "match their checksums. Another CPU or maths library can round differently.",
            err=True,
        )
