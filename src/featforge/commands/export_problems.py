"""`featforge export-problems`."""

from pathlib import Path

import click

from featforge.commands import _benchmarking as shared


@click.command()
@shared.suite_option
@shared.track_option
@shared.quick_option
@shared.draw_option
@shared.output_option("problems")
def command(suite: str, track: str, quick: bool, draw: int, output: Path) -> None:
    """Write the suite's problems as CSV, without their answers, for a selector in another language.

    problems.csv lists each problem's file and k. `featforge score-selections` scores your choices.
    """
    from featforge import problems
    from featforge.benchmarking.exchange import export_problems

    count = export_problems(problems.suite(suite, track, draw=draw, quick=quick), output)
    click.echo(f"Wrote {count} problems, which {output / 'problems.csv'} lists.")
