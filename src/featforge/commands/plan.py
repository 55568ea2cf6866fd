"""`featforge plan`."""

from pathlib import Path

import click

from featforge.commands._experiment import config_options, dry_run


@click.command()
@config_options
def command(targets: tuple[str, ...], files: tuple[Path, ...], settings: tuple[str, ...]) -> None:
    """Print the jobs that a run has left, with estimates of core-hours, memory and disk."""
    from featforge.experiment.progress import describe_plan

    flow = dry_run(targets, files, settings)
    jobs = flow.scheduled()
    cache = flow.experiment.cache({job.shelf for job in jobs})
    click.echo("\n".join([*flow.experiment.notes(jobs), *describe_plan(jobs, cache)]))
