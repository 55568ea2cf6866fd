"""What the commands on planted problems share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featforge.problems.frozen import SUITES

if TYPE_CHECKING:
    from featforge.benchmarking.result import BenchmarkResult

track_option = click.option(
    "--track",
    type=click.Choice(list(SUITES["v1"].tracks), case_sensitive=False),
    default="classification",
    show_default=True,
    help="The kind of problem.",
)
quick_option = click.option(
    "--quick", is_flag=True, help="A tenth of the suite, for a first look. It can't be cited."
)
draw_option = click.option(
    "--draw",
    type=click.IntRange(min=0),
    default=0,
    help="Fresh problems of the suite's design. 0 is the suite itself.",
)


def output_option(default: str) -> Callable[[Any], Any]:
    """Return the option that names the folder to write to."""
    kind = click.Path(file_okay=False, path_type=Path)
    return click.option(
        "--output", "-o", type=kind, default=default, show_default=True, help="A folder."
    )


def conclude(result: "BenchmarkResult", selectors: Iterable[str], folder: Path) -> None:
    """Print the leaderboard and some selectors' verdicts, and write the report."""
    from featforge.benchmarking.console import verdict_text

    click.echo(f"\n{result!r}\n")
    for selector in selectors:
        if text := verdict_text(result, selector):
            click.echo(f"{text}\n")
    result.save(folder)
    click.echo(f"The report is {folder / 'report.html'}")
