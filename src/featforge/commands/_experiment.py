"""What `run`, `plan` and `status` share: starting Snakemake on the workflow, in this process."""

import getpass
import io
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click
from platformdirs import user_cache_path

from featforge._errors import InputError

if TYPE_CHECKING:
    from featforge.experiment.flow import Flow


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


def call_snakemake(arguments: Sequence[str]) -> int:
    """Run Snakemake, and return its exit code. Bad input ends the program with its message."""
    _stand_in_for_an_account()
    from snakemake.cli import main

    from featforge.experiment.schema import workflow_folder

    sys.argv = ["snakemake", f"--snakefile={workflow_folder() / 'Snakefile'}", *arguments]
    try:
        main()
    except SystemExit as end:
        if isinstance(end.code, str):
            raise
        return end.code or 0
    return 0


def _stand_in_for_an_account() -> None:
    """Give Snakemake a user's name, a home and a writable cache, which a container may lack."""
    try:
        getpass.getuser()
    except (KeyError, OSError):
        os.environ["USER"] = str(os.getuid())
    spare = str(Path(".snakemake", "home").absolute())  # here, where a cluster's nodes see it too
    if not os.path.isabs(os.path.expanduser("~")):
        os.environ["HOME"] = spare
    try:
        tempfile.TemporaryFile(dir=user_cache_path("snakemake", ensure_exists=True)).close()
    except OSError:
        os.environ["XDG_CACHE_HOME"] = os.path.join(spare, ".cache")


def dry_run(targets: Sequence[str], files: Sequence[Path], settings: Sequence[str]) -> "Flow":
    """Have Snakemake work out the targets' jobs."""
    from featforge.experiment.flow import Flow

    # As in `--config seeds=5 repeats=2`.
    settings = [*settings, *(target for target in targets if "=" in target)]
    arguments = [target for target in targets if "=" not in target]
    arguments += ["--dry-run", "--quiet", "rules", "progress", "--configfile", *map(str, files)]
    with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
        code = call_snakemake(arguments + (["--config", *settings] if settings else []))
    if code or Flow.latest is None:
        raise InputError(printed.getvalue().strip())
    return Flow.latest
