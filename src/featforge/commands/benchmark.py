"""`featforge benchmark`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from featforge._errors import InputError
from featforge.commands import _benchmarking as shared
from featforge.commands._selectors import entries_of
from featforge.commands._tables import check_output
from featforge.evaluation.entries import usual_selectors
from featforge.problems.frozen import find_track

if TYPE_CHECKING:
    from featforge.problems.problem import Problem

_POSITIVE = click.IntRange(min=1)
_EVOLVING = ("tables", "target", "variants", "population_size", "generations")
# The options that each kind of run reads, besides those that all do.
_READS = {
    "on the suite": ("suite", "track", "quick", "draw"),
    "with --table": (*_EVOLVING, "track", "n", "seed", "vary"),
    "with --real": (*_EVOLVING, "real", "k", "seeds", "task", "groups", "hide", "as_features"),
}


@click.command()
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@shared.suite_option
@shared.track_option
@shared.quick_option
@shared.draw_option
@click.option(
    "--table",
    "tables",
    metavar="FILE",
    multiple=True,
    help="Use this table, or the bundled one of that name, and not the suite. May be repeated.",
)
@click.option("--target", metavar="COL", help="Its target. Planting leaves that column out.")
@click.option(
    "--problems", "n", type=_POSITIVE, default=60, help="How many to plant. [default: 60]"
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the table's problems.")
@click.option(
    "--vary",
    metavar="DIAL=A,B,...",
    multiple=True,
    help="Set or sweep a dial of the table's problems, such as rows, columns, k, noise or decoys.",
)
@click.option("--real", is_flag=True, help="Score on the table's own labels, and plant nothing.")
@click.option(
    "--k", metavar="SIZES", help="With --real: how many to choose, as 5 or 2,4,8 or 1:20."
)
@click.option("--seeds", type=_POSITIVE, default=10, help="With --real: the splits. [default: 10]")
@click.option("--task", type=click.Choice(["classification", "regression"], case_sensitive=False))
@click.option("--group", "groups", metavar="COL", help="Rows that share its value stay together.")
@click.option("--hide", metavar="COL", multiple=True, help="A column that no selector sees.")
@click.option(
    "--as-feature",
    "as_features",
    metavar="COL",
    multiple=True,
    help="A column that looks like an identifier, and is a feature.",
)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    help="Redundant columns to add. May be repeated. [default: gpmvrfc, or with --real none]",
)
@click.option("--population-size", type=_POSITIVE, help="Of the evolution. [default: 1024]")
@click.option("--generations", type=_POSITIVE, help="Of the evolution. [default: the paper's]")
@click.option(
    "--param",
    "-p",
    "params",
    metavar="NAME=A,B,...",
    multiple=True,
    help="Set or sweep a parameter of your selectors.",
)
@click.option(
    "--repeats", type=_POSITIVE, help="Run each selector that you name with so many seeds."
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=3600,
    show_default=True,
    help="Seconds for your selector on one problem.",
)
@click.option("--force", is_flag=True, help="Select again, whatever the folder has kept.")
@click.option("--jobs", "-j", type=_POSITIVE, help="Problems at a time. [default: one a core]")
@shared.output_option("results/benchmark")
def command(
    selectors: tuple[str, ...],
    params: tuple[str, ...],
    repeats: int | None,
    time_limit: float,
    force: bool,
    jobs: int | None,
    output: Path,
    **options: Any,
) -> None:
    """Place selectors among the usual ones, on problems whose answer is known or on real labels.

    A SELECTOR is FILE.py:Name, an import path, or the name of a built-in or a rival. NAME=SELECTOR
    renames it.

    On a suite only your selectors run. With --table or --draw, the first paper's eight run too,
    unless you name others of ours. If it is stopped, the same command goes on where it was.
    """
    from joblib import cpu_count

    from featforge.benchmarking.folder import check_folder
    from featforge.benchmarking.run import Isolated, check_loads, run

    tables, real = options["tables"], options["real"]
    mode = "with --real" if real else "with --table" if tables else "on the suite"
    _refuse_unread(mode)
    # Planted problems are independent, so another is worth more than another repeat.
    usual_repeats = None if real else 1
    entries = entries_of(selectors, params, repeats or usual_repeats, time_limit)
    check_folder(output)
    check_output(output / "scores.csv", *map(Path, tables))
    check_loads(entries)
    jobs = jobs or cpu_count()
    problems, too_costly = _problems(jobs, **options)
    usual = usual_selectors(entries, too_costly, usual_repeats) if tables or options["draw"] else []
    isolated = Isolated(output, jobs, force)
    result = run([*entries, *usual], problems, isolated)
    if reused := isolated.counts["reused"]:
        click.echo(
            f"Reused {reused} of {isolated.counts.total()} rows from an earlier run in {output}. "
            "--force makes them again."
        )
    shared.conclude(result, [entry.name for entry in entries if entry.role != "baseline"], output)
    for entry in entries:
        if not (result.scores.loc[result.scores["selector"] == entry.name, "status"] == "ok").any():
            raise InputError(
                f"{entry.name} failed on every problem: see {output / 'selectors.log'}"
            )


def _refuse_unread(mode: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        modes = [each for each, names in _READS.items() if option.name in names]
        given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if given and modes and mode not in modes:
            raise click.UsageError(f"{option.opts[0]} only has a meaning {' or '.join(modes)}")


def _problems(jobs: int, **options: Any) -> tuple[Sequence["Problem"], Sequence[str]]:
    """Return the problems, and the selectors that would take too long on them."""
    from featforge import problems
    from featforge.commands._tables import locate, read_input

    track, real = options["track"], options["real"]
    if not options["tables"]:
        if real:
            raise click.UsageError("--real needs a --table: a file, or a bundled table's name")
        tests = problems.suite(
            options["suite"], track, draw=options["draw"], quick=options["quick"]
        )
        return tests, find_track(options["suite"], track).too_costly
    # Beside a user's files, the bundled tables have none of the columns that the options name.
    names = options["tables"]
    own = [name for name in names if not locate(name)[1]] or names
    if track == "real":
        raise click.UsageError("for a table's own labels, give --real in place of --track real")
    read = [
        read_input(n, options["target"] if n in own else None, needs_target=real) for n in names
    ]
    tables = {X.attrs["title"]: (X, y) for X, y in read}
    if len(tables) < len(read):
        raise InputError("two tables have the same name")
    budget = {name: options[name] for name in ("population_size", "generations") if options[name]}
    if real:
        titles = [title for title, name in zip(tables, names, strict=True) if name in own]
        roles = ("groups", "hide", "as_features")
        settings: dict[str, Any] = {r: dict.fromkeys(titles, options[r] or None) for r in roles}
        settings |= {"seeds": options["seeds"], "k": _sizes(options["k"]), "task": options["task"]}
        settings |= budget
        return problems.real(tables, variants=options["variants"], n_jobs=jobs, **settings), ()
    # A table's problems are narrow or wide as suite v1's are.
    like = find_track("v1", track)
    settings = budget | dict(map(shared.listed_setting, options["vary"]))
    return problems.planted(
        {title: X for title, (X, _) in tables.items()},
        options["n"],
        like.task,
        options["variants"] or ["gpmvrfc"],
        options["seed"],
        **{"wide": track == "wide", "twins": True, "n_jobs": jobs, "verbose": True} | settings,
    ), like.too_costly


def _sizes(text: str | None) -> list[int] | None:
    if text is None:
        return None
    spans = [re.fullmatch(r"\s*(\d{1,5})(?:[:-](\d{1,5}))?\s*", part) for part in text.split(",")]
    sizes = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else () for span in spans]
    if not all(sizes):
        raise InputError(f"--k takes sizes such as 5, or 2,4,8, or 1:20, and not {text!r}")
    return [size for span in sizes for size in span]
