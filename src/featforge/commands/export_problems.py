"""`featforge export-problems`."""

from pathlib import Path

import click

from featforge.commands import _benchmarking as shared


@click.command()
@shared.track_option
@shared.quick_option
@shared.draw_option
@shared.output_option("problems")
def command(track: str, quick: bool, draw: int, output: Path) -> None:
    """Write the suite's problems as CSV, without their answers, for a selector in another language.

    problems.csv lists each problem's file and k. `featforge score-selections` scores your choices.
    """
    from featforge.benchmarking.exchange import export_problems
    from featforge.problems.frozen.suite import suite

    count = export_problems(suite("v1", track, draw=draw, quick=quick), output)
    click.echo(f"Wrote {count} problems, which {output / 'problems.csv'} lists.")
