"""`featforge augment`, and the commands that apply and audit the recipe that it writes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featforge._errors import InputError, list_names
from featforge._files import whole_file, write_text
from featforge.augment.catalogue import OBJECTIVES, VARIANTS, reads_labels
from featforge.augment.parameters import ENGINES, check_parameters
from featforge.commands._tables import SHOW_DEFAULTS, check_output, locate, missing_option

if TYPE_CHECKING:
    import pandas as pd

    from featforge.augment.recipe import Recipe, Replay

QUICK = {
    "gpmvrfc": {"population_size": 128, "generations": 20},
    "gprfc": {"population_size": 128, "generations": 10},
}
_PURPOSES = "; ".join(f"{o.name}, {o.purpose}" for o in OBJECTIVES.values())
_LIKELY_TARGETS = ("class", "label", "target", "y", "outcome")
_WORDING = {
    "not numeric": "text, dates or nominal",
    "left over": "left over after the last full group",
    "not chosen": "not among the groups that --max-groups chose",
}
_OTHER_FORMATS = {".arff", ".json", ".mat", ".parquet", ".pq", ".tsv", ".xls", ".xlsx"}
_OTHER_FORMATS |= {".bz2", ".gz", ".xz", ".zip"}


def _output_option(metavar: str, help: str, required: bool = True) -> Callable[[Any], Any]:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option("-o", "--output", required=required, type=kind, metavar=metavar, help=help)


def _max_rows_option(doing: str) -> Callable[[Any], Any]:
    help = f"{doing} a seeded sample of a longer table. 0 takes every row."
    return click.option("--max-rows", type=click.IntRange(0), default=5000, metavar="N", help=help)


@click.command(context_settings=SHOW_DEFAULTS)
@click.argument("table", metavar="INPUT")
@_output_option("OUT.csv", "The table to write. Its recipe goes to OUT.recipe.json.")
@click.option("--target", metavar="COL", help="The class column: kept, and never a source.")
@click.option(
    "--exclude",
    multiple=True,
    metavar="COL",
    help="A column to keep but not use, such as an identifier. May be repeated.",
)
@missing_option
@click.option(
    "--method",
    type=click.Choice(list(QUICK), case_sensitive=False),
    default="gpmvrfc",
    help="Create columns from groups of sources, or from one source at a time.",
)
@click.option(
    "--objective", default="paper", metavar="NAME", help=f"How columns are evolved: {_PURPOSES}."
)
@click.option("--seed", type=int, default=0, metavar="N", help="The run's seed.")
@click.option(
    "--population",
    "population_size",
    type=click.IntRange(min=2),
    metavar="N",
    help="Individuals per generation.  [default: 1024]",
)
@click.option(
    "--generations",
    type=click.IntRange(min=1),
    metavar="N",
    help="Generations per group.  [default: 200; gprfc: 100]",
)
@click.option(
    "--quick", is_flag=True, help="A small budget: 128 individuals, 20 generations (gprfc: 10)."
)
@click.option(
    "--leftover",
    type=click.Choice(["keep", "drop"], case_sensitive=False),
    default="keep",
    help="What to do with constant columns and those after the last full group.",
)
@_max_rows_option("Evolve on")
@click.option(
    "--sample-rows",
    type=int,
    metavar="N",
    help="Speed up GPMVRFC on a long table, by averaging mutual information over N rows. Try 128.",
)
@click.option(
    "--max-groups",
    type=click.IntRange(min=1),
    metavar="N",
    help="Evolve only this many groups, chosen by the seed. The other columns pass through.",
)
@click.option(
    "--engine",
    type=click.Choice(ENGINES, case_sensitive=False),
    default="compiled",
    help="gplearn is the slow, plain twin.",
)
@click.option(
    "--jobs",
    "n_jobs",
    type=int,
    default=1,
    metavar="N",
    help="Groups to evolve at once; -1 for every core. The result is the same.",
)
def augment(
    table: str,
    output: Path,
    target: str | None,
    exclude: tuple[str, ...],
    missing: tuple[str, ...],
    method: str,
    seed: int,
    quick: bool,
    max_rows: int,
    **options: Any,
) -> None:
    """Add evolved redundant columns to a table.

    INPUT is a CSV, TSV, ARFF, xlsx, Parquet, MATLAB or KEEL file, perhaps compressed, or a
    bundled dataset such as wine. It needs at least 10 rows.
    """
    from featforge.augment.estimators import GPMVRFC, GPRFC
    from featforge.data import reading
    from featforge.data.layout import refuse_transposed
    from featforge.data.roles import row_labels
    from featforge.data.sheet import find_column, naming_file
    from featforge.data.values import to_frame

    given = {name: value for name, value in options.items() if value is not None}
    settings = {**(QUICK[method] if quick else {}), **given}
    settings |= {"random_state": seed, "max_rows": max_rows or None}
    check_parameters(settings, method)
    path, bundled = locate(table)
    _check_table(output, path)
    check_output(recipe_path := Path(f"{_stem(output)}.recipe.json"), path)

    with naming_file(table):
        sheet = reading.read_sheet(path)
        refuse_transposed(sheet, target)
        if target is not None:
            target = find_column(sheet.names, target, "target")
        elif bundled:
            target = sheet.names[-1]
        excluded = {find_column(sheet.names, name, "excluded column") for name in exclude}
        excluded |= {*row_labels(sheet), *([] if target is None else [target])}
        reading.keep_as_text(sheet, excluded)
        X = to_frame(sheet, missing=missing)
        reading.add_warnings(sheet, X, target)
        notes = sheet.cautions()

        gp = (GPRFC if method == "gprfc" else GPMVRFC)(exclude=excluded, verbose=True, **settings)
        try:
            recipe = gp.fit(X, None if target is None else X[target]).recipe_
        except InputError as error:
            raise InputError("\n".join([str(error), *notes[:5]])) from None
    replay = recipe.replay(X)
    # Neither file takes its name until both are written.
    with whole_file(output) as scratch:
        reading.write_table(sheet, replay.table, scratch)
        recipe.save(recipe_path)
    lines = [_describe_table(output, recipe, replay), f"Wrote {recipe_path}, with every formula."]
    click.echo("\n".join([*lines, *_summary(X, target, recipe, replay), *notes]))


@click.command(context_settings=SHOW_DEFAULTS)
@click.argument("recipe_path", metavar="RECIPE", type=click.Path(path_type=Path))
@click.argument("table", metavar="INPUT")
@_output_option("NEW.csv", "The table to write.")
@missing_option
def apply(recipe_path: Path, table: str, output: Path, missing: tuple[str, ...]) -> None:
    """Add a recipe's created columns to a table, without evolving.

    INPUT is a file or a bundled dataset: the table that RECIPE was made from, or new rows with the
    same sources in any order.
    """
    from featforge.augment.recipe import Recipe, apply_to_file

    path, _ = locate(table)
    _check_table(output, path, recipe_path)
    recipe = Recipe.load(recipe_path)
    sheet, replay = apply_to_file(recipe, path, output, missing)

    lines = [
        _describe_table(output, recipe, replay),
        f"Held {_count(replay.sources_held, 'source value')} to the fitted range.",
        _describe_repairs(replay),
        *_describe_gaps(recipe, replay),
    ]
    if dropped := [name for name in recipe.dropped if name in sheet.names]:
        lines.append(f"Dropped, as the recipe says: {list_names(dropped, 30)}.")
    if replay.differing is None:
        lines.append("These rows differ from the recipe's own, so its checksums don't apply.")
    elif not replay.differing:
        lines.append("This is the recipe's own table, and every column matches its checksum.")
    click.echo("\n".join([*lines, *sheet.notes]))
    if replay.differing:
        click.echo(
            f"Warning: this is the recipe's own table, but {list_names(replay.differing)} don't "
            "match their checksums. Another CPU or maths library can round differently.",
            err=True,
        )


@click.command(context_settings=SHOW_DEFAULTS)
@click.argument("table", metavar="OUT.csv", type=click.Path(path_type=Path))
@click.option(
    "--recipe",
    "recipe_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The recipe that made the table.  [default: OUT.recipe.json]",
)
@_output_option(
    "AUDIT.csv",
    "The table to write. The plot goes to AUDIT.png.  [default: OUT.audit.csv]",
    required=False,
)
@click.option("--seed", type=int, default=0, metavar="N", help="The seed of the folds and forests.")
@_max_rows_option("Measure")
def audit_table(
    table: Path, recipe_path: Path | None, output: Path | None, seed: int, max_rows: int
) -> None:
    """Measure how hard a table's created columns are to recognise as redundant.

    OUT.csv is a table that `featforge augment` or `featforge apply` wrote.
    """
    from featforge.augment.recipe import Recipe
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
    _check_table(output, table, recipe_path)
    stem = _stem(output)
    check_output(Path(f"{stem}.png"), table, recipe_path)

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
        f"Of {_count(len(audited), 'created column')}, a filter on correlation with a "
        f"source would catch {catches}.",
        f"Stealthy: {is_stealthy(audited).sum():,}. {STEALTHY}",
        f"Wrote {output} and {stem}.png.",
    ]
    if 0 < max_rows < len(frame):
        lines.append(f"Each group was measured on a seeded sample of {max_rows:,} rows at most.")
    click.echo("\n".join([*lines, *sheet.notes]))


def _check_table(output: Path, *inputs: Path) -> None:
    check_output(output, *inputs)
    if output.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{output}: the output is a comma file, so give it a name ending in .csv")


def _stem(output: Path) -> Path:
    """Return what the names of the files beside an output begin with."""
    return output.with_suffix("") if output.suffix.lower() == ".csv" else output


def _summary(
    X: "pd.DataFrame", target: str | None, recipe: "Recipe", replay: "Replay"
) -> Iterator[str]:
    from featforge.augment.sources import by_reason

    settings = recipe.settings
    yield (
        f"{recipe.method.upper()} ran with seed {recipe.seed}, objective {settings['objective']}, "
        f"{settings['population_size']:,} individuals and "
        f"{_count(settings['generations'], 'generation')}."
    )
    if target is not None:
        yield f"Passed through as the target: {target!r}."
    if reads_labels(settings["objective"]):
        yield (
            "These columns were fitted to every row's class. Test a selector on other rows, "
            "which `featforge apply` can extend."
        )
    unused = {name: why for name, why in recipe.unused.items() if name != target}
    for reason, names in by_reason(unused).items():
        fate = "Dropped" if names[0] in recipe.dropped else "Passed through"
        yield f"{fate} as {_WORDING.get(reason, reason)}: {list_names(names, 30)}."
    yield from _describe_gaps(recipe, replay)
    complete = max(len(X[list(group.sources)].dropna()) for group in recipe.groups)
    if complete > (settings["max_rows"] or complete):
        yield (
            f"Evolved on a seeded sample of {settings['max_rows']:,} rows, and applied the "
            f"formulas to all. {_describe_repairs(replay)}"
        )
    if target is None:
        likely = [name for name in recipe.sources if name.lower() in _LIKELY_TARGETS]
        hint = (
            f" If {likely[0]!r} is the class, it has leaked into created columns." if likely else ""
        )
        yield f"No --target was given, so any numeric column could be a source.{hint}"


def _count(number: int, noun: str) -> str:
    """Return `1 row` or `2 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _describe_table(output: Path, recipe: "Recipe", replay: "Replay") -> str:
    """Say what was written."""
    (rows, columns), created = replay.table.shape, len(recipe.created)
    return (
        f"Wrote {output}: {_count(rows, 'row')}, {columns - created:,} of your columns and "
        f"{created:,} created from {_count(len(recipe.sources), 'source')} in "
        f"{_count(len(recipe.groups), 'group')}."
    )


def _describe_gaps(recipe: "Recipe", replay: "Replay") -> Iterator[str]:
    """Say how many rows have missing created values, if any do."""
    gaps = replay.table[[column.name for column in recipe.created]].isna().any(axis=1).sum()
    if gaps:
        yield f"{_count(gaps, 'row')} lacked a source, and got missing values from its group."


def _describe_repairs(replay: "Replay") -> str:
    """Say how many created values were held or replaced."""
    return (
        f"Held {_count(replay.created_held, 'created value')} to [0, 1], and replaced "
        f"{replay.created_replaced:,} for which a formula had no finite result."
    )
