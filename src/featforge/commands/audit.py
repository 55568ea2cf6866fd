"""`featforge audit`."""

from pathlib import Path

import click


@click.command()
@click.argument("table", metavar="OUT.csv", type=click.Path(path_type=Path))
@click.option(
    "--recipe",
    "recipe_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The recipe that made the table.  [default: OUT.recipe.json]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="AUDIT.csv",
    help="The table to write. The plot goes to AUDIT.png.  [default: OUT.audit.csv]",
)
@click.option(
    "--seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="The seed of the folds and forests.",
)
@click.option(
    "--max-rows",
    type=click.IntRange(min=0),
    default=5000,
    show_default=True,
    metavar="N",
    help="Measure a seeded sample of a longer table. 0 takes every row.",
)
def command(
    table: Path, recipe_path: Path | None, output: Path | None, seed: int, max_rows: int
) -> None:
    """Measure how hard a table's created columns are to recognise as redundant.

    OUT.csv is a table that `featforge augment` or `featforge apply` wrote.
    """
    from featforge._errors import InputError
    from featforge._files import write_text
    from featforge.augment.catalogue import VARIANTS
    from featforge.augment.recipe import Recipe
    from featforge.commands import _tables
    from featforge.data.csv_text import compose_csv
    from featforge.data.reading import read_sheet
    from featforge.data.sheet import find_column, naming_file
    from featforge.data.values import to_frame
    from featforge.evaluation.audit import audit, caught, is_stealthy
    from featforge.reporting.audit import STEALTHY, audit_figure, column_table
    from featforge.reporting.style import Style, save

    with naming_file(table):
        sheet = read_sheet(table, augmented=True)
    recipe_path = recipe_path or table.with_name(f"{table.stem}.recipe.json")
    if not recipe_path.exists():
        raise InputError(f"{recipe_path}: there is no such recipe file; name it with --recipe")
    recipe = Recipe.load(recipe_path)
    if not recipe.created:
        raise InputError(f"{recipe_path}: the recipe creates no columns")
    output = output or table.with_name(f"{table.stem}.audit.csv")
    _tables.check_csv_name(output)
    stem = output.with_suffix("") if output.suffix.lower() == ".csv" else output
    for path in (output, Path(f"{stem}.png")):
        _tables.check_output(path, table, recipe_path)

    with naming_file(table):
        names = {find_column(sheet.names, s, "source"): s for s in recipe.sources}
        names |= {
            find_column(sheet.names, c.name, "created column"): c.name for c in recipe.created
        }
        frame = to_frame(sheet, numeric=list(names))[list(names)].rename(columns=names)
        audited = audit(frame, recipe, max_rows=max_rows or None, random_state=seed)

    objective, style = recipe.settings.get("objective"), Style(formats=("png",), dpi=200)
    variant = objective if objective in VARIANTS else recipe.method
    save(audit_figure({variant: audited}, table.name, style), stem, style)
    write_text(output, compose_csv(audited))

    shown = column_table(audited, "").frame
    catches = ", ".join(f"{n:,} at {cut_off}" for cut_off, n in caught(audited).items())
    lines = [
        shown.to_string(index=False, float_format="{:z.2f}".format, na_rep=""),
        "",
        f"Of {_tables.count(len(audited), 'created column')}, a filter on correlation with a "
        f"source would catch {catches}.",
        f"Stealthy: {is_stealthy(audited).sum():,}. {STEALTHY}",
        f"Wrote {output} and {stem}.png.",
    ]
    if 0 < max_rows < len(frame):
        lines.append(f"Each group was measured on a seeded sample of {max_rows:,} rows at most.")
    _tables.say([*lines, *sheet.notes])
