"""`featforge plan`."""

from pathlib import Path

import click

from featforge.commands._experiment import config_options, jobs_of


@click.command()
@config_options
def command(targets: tuple[str, ...], files: tuple[Path, ...], settings: tuple[str, ...]) -> None:
    """Print the jobs that a run has left, with estimates of core-hours, memory and disk."""
    from featforge.experiment.progress import describe_plan

    click.echo("\n".join(describe_plan(jobs_of(targets, files, settings))))
