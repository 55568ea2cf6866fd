"""`featforge merge`."""

from pathlib import Path

import click

from featforge.commands import _benchmarking as shared
from featforge.commands._tables import check_output


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@shared.output_option("results/merged")
def command(folders: tuple[Path, ...], output: Path) -> None:
    """Join saved benchmarks on the same problems into one leaderboard."""
    from featforge.benchmarking.folder import check_folder
    from featforge.benchmarking.result import BenchmarkResult

    check_folder(output)
    first, *others = map(BenchmarkResult.load, folders)
    check_output(output / "scores.csv", *(folder / "scores.csv" for folder in folders))
    shared.conclude(first.merge(*others), None, output)
