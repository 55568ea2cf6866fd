"""The `featforge` command. Its subcommands are in `commands/`."""

import atexit
import gc
from pkgutil import resolve_name
from typing import Any

import click

from featforge import __version__
from featforge._errors import InputError

_COMMANDS = {
    "apply": "augment:apply",
    "audit": "augment:audit_table",
    "augment": "augment:augment",
    "benchmark": "benchmark:benchmark",
    "check-selector": "check_selector:command",
    "export-problems": "benchmark:export_problems",
    "init": "workflow:init",
    "merge": "benchmark:merge",
    "plan": "workflow:plan",
    "run": "workflow:run",
    "score-selections": "benchmark:score_selections",
    "select": "select:command",
    "status": "workflow:status",
}


class _Commands(click.Group):
    """Imports a subcommand only when it is used, and reports bad input without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return resolve_name(f"featforge.commands.{_COMMANDS[cmd_name]}")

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
    # Collecting the libraries' objects, as they load and again at the exit, would take a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
