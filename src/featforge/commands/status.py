"""`featforge status`."""

from pathlib import Path

import click

from featforge.commands._experiment import config_options, jobs_of


@click.command()
@config_options
def command(targets: tuple[str, ...], files: tuple[Path, ...], settings: tuple[str, ...]) -> None:
    """Print how much of a run is done and what has failed. It is safe while the run goes on."""
    from featforge.experiment.progress import describe_status

    click.echo("\n".join(describe_status(jobs_of(targets, files, settings))))
