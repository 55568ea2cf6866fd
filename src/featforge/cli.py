"""The `featforge` command. Each subcommand is the `command` of a module in `commands/`."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from featforge import __version__, commands
from featforge._errors import InputError


class _Commands(click.Group):
    """Imports a subcommand only when it is used, and reports bad input without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="featforge")
def main() -> None:
    """Evolve redundant columns, and benchmark feature selectors on them."""
