"""`featforge benchmark`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from featforge._errors import InputError
from featforge.commands import _benchmarking as shared
from featforge.commands._tables import check_output, locate
from featforge.evaluation.runner.entries import Entry
from featforge.plugins.local_code import split_target
from featforge.problems.frozen import SUITES
from featforge.selection.catalogue import BUILT_IN

if TYPE_CHECKING:
    from featforge.problems.planting.sequence import PlantedProblems

_FOR_TABLE = ("target", "n", "variants", "seed", "population_size", "generations")
_FOR_SUITE = ("quick", "draw")
_POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@shared.track_option
@shared.quick_option
@shared.draw_option
@click.option("--table", metavar="FILE", help="Plant the problems in this table, not the suite's.")
@click.option("--target", metavar="COL", help="Its target, which is left out. [default: the last]")
@click.option(
    "--problems", "n", type=_POSITIVE, default=60, show_default=True, help="How many to plant."
)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    default=["gpmvrfc"],
    show_default=True,
    help="The kind of redundancy to add to the table. May be repeated.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the table's problems.")
@click.option("--population-size", type=_POSITIVE, help="Of the evolution. [default: 1024]")
@click.option("--generations", type=_POSITIVE, help="Of the evolution. [default: the paper's]")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=3600,
    show_default=True,
    help="Seconds for your selector on one problem.",
)
@click.option("--jobs", "-j", type=_POSITIVE, help="Problems at a time. [default: one a core]")
@shared.output_option("results/benchmark")
def command(
    selectors: tuple[str, ...],
    track: str,
    quick: bool,
    draw: int,
    table: str | None,
    time_limit: float,
    jobs: int | None,
    output: Path,
    **planting: Any,
) -> None:
    """Place selectors among the built-in ones, on problems whose answer is known.

    A SELECTOR is FILE.py:Name, an import path or a built-in's name. NAME=SELECTOR renames it.

    On the frozen suite only your selectors run. With --table or --draw, the first paper's eight
    run too, unless you name built-ins. If it is stopped, the same command goes on where it was.
    """
    from joblib import cpu_count

    from featforge.benchmarking.resumable import check_loads, run_resumably
    from featforge.problems.frozen.suite import suite

    _refuse_unread(_FOR_SUITE if table else _FOR_TABLE, "without" if table else "with")
    entries = [_entry(text, time_limit) for text in selectors]
    names = [entry.name for entry in entries]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two selectors are called {name!r}: name one with NAME=SELECTOR")
    check_output(output / "scores.csv", *([Path(table)] if table else []))
    check_loads(entries)
    jobs = jobs or cpu_count()
    problems = (
        _planted(table, track, jobs, **planting)
        if table
        else suite("v1", track, draw=draw, quick=quick)
    )
    rivals = _rivals(entries, track) if table or draw else []
    result = run_resumably([*entries, *rivals], problems, output, jobs)
    shared.conclude(result, [entry.name for entry in entries if entry.role != "baseline"], output)
    for entry in entries:
        if not (result.scores.loc[result.scores["selector"] == entry.name, "status"] == "ok").any():
            raise InputError(
                f"{entry.name} failed on every problem: see {output / 'selectors.log'}"
            )


def _refuse_unread(options: tuple[str, ...], when: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if given and option.name in options:
            raise click.UsageError(f"{option.opts[0]} only has a meaning {when} --table")


def _entry(text: str, time_limit: float) -> Entry:
    named = re.fullmatch(r"([^=/\\:]+)=(.+)", text)
    name, target = named.groups() if named else ("", text)
    name = name or (target if target in BUILT_IN else split_target(target)[1]) or target
    return Entry.from_config(name, {"class": target, "time_limit": time_limit})


def _rivals(entries: list[Entry], track: str) -> list[Entry]:
    from featforge.benchmarking.stored import beside

    if any(entry.role == "built-in" for entry in entries):
        return []
    usual = [each.name for each in BUILT_IN.values() if each.default and not each.baseline]
    return [
        Entry(beside(n, entries), n)
        for n in usual
        if n not in SUITES["v1"].tracks[track].too_costly
    ]


def _planted(
    table: str,
    track: str,
    jobs: int,
    *,
    target: str | None,
    n: int,
    variants: tuple[str, ...],
    seed: int,
    **budget: int | None,
) -> "PlantedProblems":
    from featforge.data.tables import naming_file, read_table
    from featforge.problems.planting.sequence import planted

    path, _ = locate(table)
    X, _ = read_table(path, target)
    X.attrs["title"] = path.name.partition(".")[0] or path.name
    settings: dict[str, Any] = {name: value for name, value in budget.items() if value}
    task, wide = SUITES["v1"].tracks[track].task, track == "wide"
    with naming_file(path):
        return planted(
            X, n, task, variants, seed, wide=wide, twins=True, n_jobs=jobs, verbose=True, **settings
        )
