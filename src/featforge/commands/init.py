"""`featforge init`."""

import shlex
from pathlib import Path

import click

from featforge._errors import InputError
from featforge._files import write_text


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a small config.yaml into DIR, which runs as it is and is meant to be edited."""
    from featforge.experiment.schema import workflow_folder

    config = folder / "config.yaml"
    if config.exists():
        raise InputError(f"{config} already exists, and was left as it is")
    starter = workflow_folder() / "workflow" / "presets" / "starter.yaml"
    write_text(config, starter.read_text(encoding="utf-8"))
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    click.echo(f"Wrote {config}. Add your table and selector to it, then: {enter}featforge run")
