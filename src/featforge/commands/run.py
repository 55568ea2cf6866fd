"""`featforge run`."""

import os
import sys
from pathlib import Path

import click

from featforge._errors import InputError


class _Passing(click.Command):
    """Hands on every argument as it was typed, `--` included."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args in (["-h"], ["--help"]) else ["--", *args])


@click.command(cls=_Passing)
@click.argument("arguments", metavar="[SNAKEMAKE ARGS]...", nargs=-1)
def command(arguments: tuple[str, ...]) -> None:
    """Run the workflow on config.yaml, in the current folder.

    The arguments go to Snakemake: targets first, then options. It uses every core unless --cores
    says otherwise.

    \b
      featforge run -n                     list the jobs
      featforge run wine --cores 4         one dataset, as far as its figures
      featforge run --configfile my.yaml   another config
      featforge run --profile slurm        on a cluster
    """
    from featforge.experiment.config import workflow_folder

    folder = workflow_folder()
    given = list(arguments)
    options = {argument.partition("=")[0] for argument in given}
    elsewhere = options & {"--configfile", "--configfiles", "--directory", "-d"}
    if not elsewhere and not Path("config.yaml").is_file():
        raise InputError("there is no config.yaml here. `featforge init .` writes one to edit")
    for place, argument in enumerate(given):
        if argument == "--profile=slurm" or given[place - 1 : place + 1] == ["--profile", "slurm"]:
            given[place] = argument.removesuffix("slurm") + str(folder / "profiles" / "slurm")
    # Of two values for an option, Snakemake takes the later.
    cores = [] if options & {"--profile", "--executor", "--jobs", "-j"} else ["--cores=all"]
    snakemake = [sys.executable, "-m", "snakemake", f"--snakefile={folder / 'Snakefile'}"]
    os.execv(sys.executable, [*snakemake, *cores, *given])
