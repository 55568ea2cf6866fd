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
    from featforge.benchmarking.result import BenchmarkResult

    first, *others = map(BenchmarkResult.load, folders)
    check_output(output / "scores.csv", *(folder / "scores.csv" for folder in folders))
    merged = first.merge(*others)
    board = merged.leaderboard
    shared.conclude(merged, board.index[board["role"] == "user"], output)
