"""What the commands that benchmark share."""

import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import yaml

from featforge._errors import InputError
from featforge.problems.frozen import DEFAULT_SUITE, SUITES

if TYPE_CHECKING:
    from featforge.benchmarking.result import BenchmarkResult

_TRACKS = dict.fromkeys(track for suite in SUITES.values() for track in suite.tracks)

suite_option = click.option(
    "--suite",
    type=str.lower,
    metavar="|".join(SUITES),
    default=DEFAULT_SUITE,
    show_default=True,
    help="The frozen problems to use.",
)
track_option = click.option(
    "--track",
    type=str.lower,
    metavar="|".join(_TRACKS),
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


def listed_setting(text: str) -> tuple[str, Any]:
    """Read NAME=VALUE, or NAME=A,B,C as a list. Each value is written as in the config."""
    name, _, values = text.partition("=")
    try:
        listed = yaml.safe_load(f"[{values}]")
    except yaml.YAMLError:
        listed = None
    if not listed or not name.strip():
        raise InputError(f"expected NAME=VALUE or NAME=A,B,C, not {text!r}")
    # A value that is itself a list stays one value.
    return name.strip(), listed if len(listed) > 1 or isinstance(listed[0], list) else listed[0]


def conclude(result: "BenchmarkResult", selectors: Iterable[str] | None, folder: Path) -> None:
    """Print the leaderboard and some selectors' verdicts, or the user's, and write the report."""
    from featforge.benchmarking.console import verdict_text

    click.echo(f"\n{result!r}\n")
    board = result.leaderboard
    for selector in board.index[board["role"] == "user"] if selectors is None else selectors:
        if text := verdict_text(result, selector):
            click.echo(f"{text}\n")
    result._record["command"] = shlex.join(["featforge", *sys.argv[1:]])
    result.save(folder)
    click.echo(f"The report is {folder / 'report.html'}")
