"""`featforge score-selections`."""

from pathlib import Path

import click

from featforge.commands import _benchmarking as shared
from featforge.commands._tables import check_output


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--name", help="What to call the selector. [default: the file's name]")
@shared.quick_option
@shared.output_option("results/benchmark")
def command(file: Path, name: str | None, quick: bool, output: Path) -> None:
    """Score what a selector chose on the problems of `featforge export-problems`.

    FILE is a table with the columns `problem` and `columns`, which holds names such as "x3 x17".
    A problem may have a row for each column instead. One that has no row, or NA, counts as failed
    and scores 0. A column `selector` tells several methods apart.
    """
    from featforge.benchmarking.exchange import score_selections
    from featforge.benchmarking.folder import check_folder

    check_folder(output)
    check_output(output / "scores.csv", file)
    result = score_selections(file, name or file.stem, quick=quick)
    shared.conclude(result, None, output)
