"""`featforge run`."""

import re
import sys
from pathlib import Path

import click

from featforge._errors import InputError
from featforge.commands._experiment import call_snakemake

_OWN_OUTPUT = "--snakemake-output"
# Whoever gives one of these is asking for what Snakemake prints.
_PRINTING = {_OWN_OUTPUT, "--verbose", "--printshellcmds", "-p", "--quiet", "-q", "--touch", "-t"}
_SETS_CORES = re.compile(r"-[a-zA-Z]*j|-e|--(jobs|profile|executor)\b")


class _Passing(click.Command):
    """Hands on every argument as it was typed, `--` included."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args in (["-h"], ["--help"]) else ["--", *args])


@click.command(cls=_Passing)
@click.argument("arguments", metavar="[SNAKEMAKE ARGS]...", nargs=-1)
def command(arguments: tuple[str, ...]) -> None:
    """Run the workflow on config.yaml, in the current folder.

    The arguments go to Snakemake: targets first, then options. It uses every core unless --cores
    says otherwise. It shows a progress bar, or with --snakemake-output, all that Snakemake prints.

    \b
      featforge run -n                     list the jobs
      featforge run wine --cores 4         one dataset, as far as its figures
      featforge run --configfile my.yaml   another config
      featforge run --profile slurm        on a cluster
    """
    from featforge.experiment.schema import workflow_folder

    folder = workflow_folder()
    given = [argument for argument in arguments if argument != _OWN_OUTPUT]
    options = {argument.partition("=")[0] for argument in arguments}
    elsewhere = options & {"--configfile", "--configfiles", "--directory", "-d"}
    if not elsewhere and not Path("config.yaml").is_file():
        raise InputError("there is no config.yaml here. `featforge init .` writes one to edit")
    for place, argument in enumerate(given):
        if argument == "--profile=slurm" or given[place - 1 : place + 1] == ["--profile", "slurm"]:
            given[place] = argument.removesuffix("slurm") + str(folder / "profiles" / "slurm")
    # Of two values for an option, Snakemake takes the later.
    given = given if any(map(_SETS_CORES.match, given)) else ["--cores=all", *given]
    if options & _PRINTING:
        sys.exit(call_snakemake(given))
    from featforge.commands._progress_bar import with_progress_bar

    sys.exit(with_progress_bar(lambda: call_snakemake(given)))
