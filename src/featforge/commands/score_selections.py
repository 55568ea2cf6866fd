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
    A problem may have several rows. A problem that has none counts as failed, and scores 0.
    """
    from featforge.benchmarking.exchange import score_selections

    check_output(output / "scores.csv", file)
    name = name or file.stem
    shared.conclude(score_selections(file, name, quick=quick), [name], output)
