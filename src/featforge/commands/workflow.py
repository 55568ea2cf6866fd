"""`featforge run`, `plan`, `status` and `init`, which start Snakemake in this process."""

import getpass
import io
import logging
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click
from platformdirs import user_cache_path

from featforge._errors import InputError
from featforge._files import workflow_folder, write_text

if TYPE_CHECKING:
    from featforge.experiment.invocation import Invocation

_OWN_OUTPUT = "--snakemake-output"
# Whoever gives one of these is asking for what Snakemake prints.
_PRINTING = {_OWN_OUTPUT, "--verbose", "--printshellcmds", "-p", "--quiet", "-q", "--touch", "-t"}
_SETS_CORES = re.compile(r"-[a-zA-Z]*j|-e|--(jobs|profile|executor)\b")
_LAYOUT = "{percentage:3.0f}%|{bar}| {desc}, {elapsed} so far, {remaining} left"
_SHOWN = ("Creating conda environment",)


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


class _Passing(click.Command):
    """Hands on every argument as it was typed, `--` included."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args in (["-h"], ["--help"]) else ["--", *args])


@click.command(cls=_Passing)
@click.argument("arguments", metavar="[SNAKEMAKE ARGS]...", nargs=-1)
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow on config.yaml, in the current folder.

    The arguments go to Snakemake: targets first, then options. It uses every core unless --cores
    says otherwise. It shows a progress bar, or with --snakemake-output, all that Snakemake prints.

    \b
      featforge run -n                     list the jobs
      featforge run wine --cores 4         one dataset, as far as its figures
      featforge run --configfile my.yaml   another config
      featforge run --profile slurm        on a cluster
    """
    folder = workflow_folder()
    typed = shlex.join(["featforge", "run", *arguments])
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
        sys.exit(call_snakemake(given, typed))
    sys.exit(with_progress_bar(lambda: call_snakemake(given, typed)))


@click.command()
@config_options
def plan(targets: tuple[str, ...], files: tuple[Path, ...], settings: tuple[str, ...]) -> None:
    """Print the jobs that a run has left, with estimates of core-hours, memory and disk."""
    from featforge.experiment.progress import describe_plan

    invocation = dry_run(targets, files, settings)
    experiment, left = invocation.experiment, invocation.jobs(left=True)
    notes = experiment.notes({job.dataset for job in left})
    click.echo("\n".join([*notes, *describe_plan(experiment, left)]))


@click.command()
@config_options
def status(targets: tuple[str, ...], files: tuple[Path, ...], settings: tuple[str, ...]) -> None:
    """Print how much of a run is done and what has failed. It is safe while the run goes on."""
    from featforge.experiment.progress import describe_failures, describe_status

    invocation = dry_run(targets, files, settings)
    jobs, left = invocation.jobs(), invocation.jobs(left=True)
    failures = describe_failures(invocation.results, jobs)
    click.echo("\n".join([*describe_status(jobs, left), *failures]))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a small config.yaml into DIR, which runs as it is and is meant to be edited."""
    config = folder / "config.yaml"
    if config.exists():
        raise InputError(f"{config} already exists, and was left as it is")
    starter = workflow_folder() / "workflow" / "presets" / "starter.yaml"
    write_text(config, starter.read_text(encoding="utf-8"))
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    click.echo(f"Wrote {config}. Add your table and selector to it, then: {enter}featforge run")


def call_snakemake(arguments: Sequence[str], typed: str = "") -> int:
    """Run Snakemake, and return its exit code. Bad input ends the program with its message."""
    _stand_in_for_an_account()
    from snakemake.cli import main

    from featforge.experiment.invocation import Invocation

    Invocation.command = typed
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


def dry_run(targets: Sequence[str], files: Sequence[Path], settings: Sequence[str]) -> "Invocation":
    """Have Snakemake work out the targets' jobs."""
    from featforge.experiment.invocation import Invocation

    # As in `--config seeds=5 repeats=2`.
    settings = [*settings, *(target for target in targets if "=" in target)]
    arguments = [target for target in targets if "=" not in target]
    arguments += ["--dry-run", "--quiet", "rules", "progress", "--configfile", *map(str, files)]
    with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
        code = call_snakemake(arguments + (["--config", *settings] if settings else []))
    if code or Invocation.latest is None:
        raise InputError(printed.getvalue().strip())
    return Invocation.latest


def with_progress_bar(run: Callable[[], int]) -> int:
    """Call Snakemake and return its exit code. If it runs no job, it prints as it always does."""
    from snakemake.common import NOTHING_TO_BE_DONE_MSG
    from snakemake.logging import logger

    from featforge.experiment.invocation import Invocation

    bar, held_back = _ProgressBar(sys.stderr), io.StringIO()
    logger.addFilter(bar)
    try:
        with redirect_stderr(held_back):
            code = run()
    finally:
        bar.close()
    latest, text = Invocation.latest, held_back.getvalue()
    if latest and code == 0 and NOTHING_TO_BE_DONE_MSG in text:
        lines = ["Nothing to be done: the results are up to date.", *latest.closing(True)]
        text = "\n".join(lines) + "\n"
    elif latest and latest.left and (code == 0 or latest.errors):
        text = "Add --snakemake-output to see all that Snakemake prints.\n" if code else ""
    elif latest and latest.left:  # No job of ours is at fault, so Snakemake must say what is.
        text = "".join(text.splitlines(keepends=True)[-40:])
    sys.stderr.write(text)
    return code


class _ProgressBar(logging.Filter):
    """Moves the bar by each job's expected time as it finishes, and passes warnings on."""

    def __init__(self, terminal: TextIO) -> None:
        super().__init__()
        self._terminal = terminal
        self._bar: Any = None
        self._work: dict[int, float] = {}
        self._finished = 0

    def filter(self, record: logging.LogRecord) -> bool:
        from snakemake_interface_logger_plugins.common import LogEvent
        from tqdm import tqdm

        from featforge.experiment.invocation import Invocation

        event, work = getattr(record, "event", None), self._work
        left = Invocation.latest.left if Invocation.latest else []
        if event == LogEvent.JOB_STARTED and left and not work:
            work |= {planned.job.jobid: planned.seconds_left for planned in left}
            self._bar = tqdm(
                desc=f"0 of {len(work)} jobs",
                total=sum(work.values()) + 1e-6,
                file=self._terminal,
                bar_format=_LAYOUT,
                smoothing=0,
                miniters=0,
                mininterval=0 if self._terminal.isatty() else 30,
            )
        elif event == LogEvent.JOB_FINISHED and self._bar is not None:
            if (number := vars(record)["job_id"]) in work:
                self._finished += 1
                self._bar.set_description_str(f"{self._finished} of {len(work)} jobs", False)
                self._bar.update(work[number])
            if self._finished == len(work):
                self.close()
        elif (left and record.levelno == logging.WARNING) or str(record.msg).startswith(_SHOWN):
            tqdm.write(record.getMessage(), file=self._terminal)
        return True

    def close(self) -> None:
        """Leave the bar as it stands."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None
