"""What `plan` and `status` share: naming a config and targets as Snakemake does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featforge._errors import InputError

if TYPE_CHECKING:
    from featforge.experiment.jobs import Job


def config_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the targets, --configfile and --config."""
    options = (
        click.argument("targets", nargs=-1),
        click.option(
            "--configfile",
            "files",
            multiple=True,
            default=["config.yaml"],
            show_default=True,
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="The config.",
        ),
        click.option(
            "--config", "settings", multiple=True, metavar="KEY=VALUE", help="Override a setting."
        ),
    )
    for option in reversed(options):
        function = option(function)
    return function


def jobs_of(targets: Sequence[str], files: Sequence[Path], settings: Sequence[str]) -> list["Job"]:
    """Return the targets' jobs, under the config that Snakemake would read."""
    from snakemake.cli import parse_config
    from snakemake.common.configfile import load_configfile
    from snakemake.exceptions import WorkflowError
    from snakemake.utils import update_config

    from featforge.experiment.config import resolve, retyped
    from featforge.experiment.graph import Experiment

    # As in `--config seeds=5 repeats=2`.
    settings = [*settings, *(target for target in targets if "=" in target)]
    config: dict[str, Any] = {}
    try:
        for layer in (*map(load_configfile, files), retyped(parse_config(settings))):
            update_config(config, layer)
    except (WorkflowError, ValueError) as error:
        raise InputError(str(error)) from error
    experiment = Experiment(resolve(config, files))
    names = [target for target in targets if "=" not in target] or ["all"]
    return [job for name in names for job in experiment.target(name)]
