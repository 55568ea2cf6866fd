"""`featforge augment`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featforge._errors import InputError, list_names
from featforge._files import whole_file
from featforge.augment.catalogue import OBJECTIVES, reads_labels
from featforge.augment.parameters import ENGINES, check_parameters
from featforge.commands import _tables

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


@click.command()
@click.argument("table", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT.csv",
    help="The table to write. Its recipe goes to OUT.recipe.json.",
)
@click.option("--target", metavar="COL", help="The class column: kept, and never a source.")
@click.option(
    "--exclude",
    multiple=True,
    metavar="COL",
    help="A column to keep but not use, such as an identifier. May be repeated.",
)
@_tables.missing_option
@click.option(
    "--method",
    type=click.Choice(list(QUICK), case_sensitive=False),
    default="gpmvrfc",
    show_default=True,
    help="Create columns from groups of sources, or from one source at a time.",
)
@click.option(
    "--objective",
    default="paper",
    show_default=True,
    metavar="NAME",
    help=f"How columns are evolved: {_PURPOSES}.",
)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The run's seed.")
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
    show_default=True,
    help="What to do with constant columns and those after the last full group.",
)
@click.option(
    "--max-rows",
    type=click.IntRange(min=0),
    default=5000,
    show_default=True,
    metavar="N",
    help="Evolve on a seeded sample of a longer table. 0 takes every row.",
)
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
    show_default=True,
    help="gplearn is the slow, plain twin.",
)
@click.option(
    "--jobs",
    "n_jobs",
    type=int,
    default=1,
    show_default=True,
    metavar="N",
    help="Groups to evolve at once; -1 for every core. The result is the same.",
)
def command(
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
    path, bundled = _tables.locate(table)
    _tables.check_csv_name(output)
    stem = output.stem if output.suffix.lower() == ".csv" else output.name
    recipe_path = output.with_name(f"{stem}.recipe.json")
    _tables.check_output(output, path)
    _tables.check_output(recipe_path, path)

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
    _tables.say([_tables.describe_table(output, recipe, replay)])
    _tables.say([f"Wrote {recipe_path}, with every formula.", *_summary(X, target, recipe, replay)])
    _tables.say(notes)


def _summary(
    X: "pd.DataFrame", target: str | None, recipe: "Recipe", replay: "Replay"
) -> Iterator[str]:
    from featforge.augment.sources import by_reason

    settings = recipe.settings
    yield (
        f"{recipe.method.upper()} ran with seed {recipe.seed}, objective {settings['objective']}, "
        f"{settings['population_size']:,} individuals and "
        f"{_tables.count(settings['generations'], 'generation')}."
    )
    if target is not None:
        yield f"Passed through as the target: {target!r}."
    if reads_labels(settings["objective"]):
        yield (
            "These columns were fitted to every row's class. Test a selector on other rows, "
            "which `featforge apply` can extend."
        )
    for reason, names in by_reason(
        {n: why for n, why in recipe.unused.items() if n != target}
    ).items():
        fate = "Dropped" if names[0] in recipe.dropped else "Passed through"
        yield f"{fate} as {_WORDING.get(reason, reason)}: {list_names(names, 30)}."
    yield from _tables.describe_gaps(recipe, replay)
    complete = max(len(X[list(group.sources)].dropna()) for group in recipe.groups)
    if complete > (settings["max_rows"] or complete):
        yield (
            f"Evolved on a seeded sample of {settings['max_rows']:,} rows, and applied the "
            f"formulas to all. {_tables.describe_repairs(replay)}"
        )
    if target is None:
        likely = [name for name in recipe.sources if name.lower() in _LIKELY_TARGETS]
        hint = (
            f" If {likely[0]!r} is the class, it has leaked into created columns." if likely else ""
        )
        yield f"No --target was given, so any numeric column could be a source.{hint}"
