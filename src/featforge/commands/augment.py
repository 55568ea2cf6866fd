"""`featforge augment`."""

from pathlib import Path
from typing import Any

import click

from featforge.augment.catalogue import OBJECTIVES
from featforge.augment.parameters import ENGINES

QUICK = {
    "gpmvrfc": {"population_size": 128, "generations": 20},
    "gprfc": {"population_size": 128, "generations": 10},
}
_PURPOSES = "; ".join(f"{o.name}, {o.purpose}" for o in OBJECTIVES.values())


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
    from featforge.commands._augmenting import augment_file

    given = {name: value for name, value in options.items() if value is not None}
    settings = {**(QUICK[method] if quick else {}), **given}
    settings |= {"random_state": seed, "max_rows": max_rows or None}
    augment_file(table, output, target, exclude, method, settings)
