"""`featforge status`."""

from pathlib import Path

import click

from featforge.commands._experiment import config_options, dry_run


@click.command()
@config_options
def command(targets: tuple[str, ...], files: tuple[Path, ...], settings: tuple[str, ...]) -> None:
    """Print how much of a run is done and what has failed. It is safe while the run goes on."""
    from featforge.experiment.progress import describe_status

    flow = dry_run(targets, files, settings)
    jobs = flow.scheduled()
    cache = flow.experiment.cache({job.shelf for job in jobs})
    left = {job: job.seconds_left(cache) for job in jobs}
    click.echo("\n".join(describe_status(flow.jobs.values(), left)))
