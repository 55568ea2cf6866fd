"""`featforge benchmark`, and the commands that exchange and merge its results."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import yaml
from click.core import ParameterSource

from featforge._errors import InputError
from featforge.commands._tables import (
    SHOW_DEFAULTS,
    check_output,
    locate,
    read_input,
    table_options,
)
from featforge.evaluation.entries import Entry, usual_selectors
from featforge.plugins.loading import split_target
from featforge.problems.frozen import DEFAULT_SUITE, SUITES, find_track
from featforge.problems.tasks import METRICS, MODEL_TITLES

if TYPE_CHECKING:
    from featforge.benchmarking.result import BenchmarkResult
    from featforge.problems.problem import Problem

_POSITIVE = click.IntRange(min=1)
_READING = ("tables", "target", "categories", "missing")
_EVOLVING = (*_READING, "variants", "population_size", "generations")
_ROLES = ("groups", "hide", "as_features", "categories", "missing")
# The options that each kind of run reads, besides those that all do.
_READS = {
    "on the suite": ("suite", "track", "quick", "draw"),
    "with --table": (*_EVOLVING, "track", "n", "seed", "vary"),
    "with --real": (*_EVOLVING, *_ROLES, "real", "k", "seeds", "task", "classifier", "metric"),
}
_TRACKS = dict.fromkeys(track for suite in SUITES.values() for track in suite.tracks)

_suite_option = click.option(
    "--suite",
    type=str.lower,
    metavar="|".join(SUITES),
    default=DEFAULT_SUITE,
    help="The frozen problems to use.",
)
_track_option = click.option(
    "--track",
    type=str.lower,
    metavar="|".join(_TRACKS),
    default="classification",
    help="The kind of problem.",
)
_quick_option = click.option(
    "--quick", is_flag=True, help="A tenth of the suite, for a first look. It can't be cited."
)
_draw_option = click.option(
    "--draw",
    type=click.IntRange(min=0),
    default=0,
    help="Fresh problems of the suite's design. 0 is the suite itself.",
)


def _output_option(default: str) -> Callable[[Any], Any]:
    """Return the option that names the folder to write to."""
    kind = click.Path(file_okay=False, path_type=Path)
    return click.option("--output", "-o", type=kind, default=default, help="A folder.")


@click.command(context_settings=SHOW_DEFAULTS)
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@_suite_option
@_track_option
@_quick_option
@_draw_option
@click.option(
    "--table",
    "tables",
    metavar="FILE",
    multiple=True,
    help="Use this table, or the bundled one of that name, and not the suite. May be repeated.",
)
@table_options
@click.option("--problems", "n", type=_POSITIVE, default=60, help="How many to plant.")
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
@click.option("--seeds", type=_POSITIVE, default=10, help="With --real: the splits.")
@click.option(
    "--classifier",
    type=click.Choice(list(MODEL_TITLES)),
    help="With --real: the model that scores each selection. [default: knn]",
)
@click.option(
    "--metric", type=click.Choice(list(METRICS)), help="With --real. [default: accuracy or r2]"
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
    help="Seconds for your selector on one problem.",
)
@click.option("--force", is_flag=True, help="Select again, whatever the folder has kept.")
@click.option("--jobs", "-j", type=_POSITIVE, help="Problems at a time. [default: one a core]")
@_output_option("results/benchmark")
def benchmark(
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

    from featforge.benchmarking.run import Isolated, check_loads, run

    tables, real = options["tables"], options["real"]
    mode = "with --real" if real else "with --table" if tables else "on the suite"
    _refuse_unread(mode)
    # Planted problems are independent, so another is worth more than another repeat.
    usual_repeats = None if real else 1
    entries = _entries_of(selectors, params, repeats or usual_repeats, time_limit)
    _check_folder(output, *map(Path, tables))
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
    _conclude(result, [entry.name for entry in entries if entry.role != "baseline"], output)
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
    # A table's problems are narrow or wide as suite v1's are.
    if not (like := SUITES["v1"].tracks.get(track)):
        raise click.UsageError(f"with --table, --track is one of {', '.join(SUITES['v1'].tracks)}")
    reading = {name: options[name] for name in ("categories", "missing", "groups")}
    read = [
        read_input(name, options["target"], needs_target=real, **reading)
        if name in own
        else read_input(name, None, needs_target=real)
        for name in names
    ]
    tables = {X.attrs["title"]: (X, y) for X, y in read}
    if len(tables) < len(read):
        raise InputError("two tables have the same name")
    budget = {name: options[name] for name in ("population_size", "generations") if options[name]}
    if real:
        titles = [title for title, name in zip(tables, names, strict=True) if name in own]
        settings: dict[str, Any] = {r: dict.fromkeys(titles, options[r] or None) for r in _ROLES}
        settings |= {"seeds": options["seeds"], "k": _sizes(options["k"])}
        settings |= {name: options[name] for name in ("task", "classifier", "metric")}
        settings |= budget
        return problems.real(tables, variants=options["variants"], n_jobs=jobs, **settings), ()
    settings = budget | dict(map(_listed_setting, options["vary"]))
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


@click.command(context_settings=SHOW_DEFAULTS)
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@_output_option("results/merged")
def merge(folders: tuple[Path, ...], output: Path) -> None:
    """Join saved benchmarks on the same problems into one leaderboard."""
    from featforge.benchmarking.result import BenchmarkResult

    _check_folder(output, *(folder / "scores.csv" for folder in folders))
    first, *others = map(BenchmarkResult.load, folders)
    _conclude(first.merge(*others), None, output)


@click.command("export-problems", context_settings=SHOW_DEFAULTS)
@_suite_option
@_track_option
@_quick_option
@_draw_option
@_output_option("problems")
def export_problems(suite: str, track: str, quick: bool, draw: int, output: Path) -> None:
    """Write the suite's problems as CSV, without their answers, for a selector in another language.

    problems.csv lists each problem's file and k. `featforge score-selections` scores your choices.
    """
    from featforge import problems
    from featforge.benchmarking import exchange

    count = exchange.export_problems(problems.suite(suite, track, draw=draw, quick=quick), output)
    click.echo(f"Wrote {count} problems, which {output / 'problems.csv'} lists.")


@click.command("score-selections", context_settings=SHOW_DEFAULTS)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--name", help="What to call the selector. [default: the file's name]")
@_quick_option
@_output_option("results/benchmark")
def score_selections(file: Path, name: str | None, quick: bool, output: Path) -> None:
    """Score what a selector chose on the problems of `featforge export-problems`.

    FILE is a table with the columns `problem` and `columns`, which holds names such as "x3 x17".
    A problem may have a row for each column instead. One that has no row, or NA, counts as failed
    and scores 0. A column `selector` tells several methods apart.
    """
    from featforge.benchmarking import exchange

    _check_folder(output, file)
    result = exchange.score_selections(file, name or file.stem, quick=quick)
    _conclude(result, None, output)


def _listed_setting(text: str) -> tuple[str, Any]:
    """Read NAME=VALUE, or NAME=A,B,C as a list. Each value is written as in the config."""
    name, _, values = text.partition("=")
    try:
        listed = yaml.safe_load(f"[{values}]")
    except yaml.YAMLError:
        listed = None
    if not listed or not name.strip():
        raise InputError(f"expected NAME=VALUE or NAME=A,B,C, not {text!r}")
    # A value that is itself a list stays one value.
    return name.strip(), listed if len(listed) > 1 or isinstance(listed[0], list) else listed[0]


def _check_folder(output: Path, *inputs: Path) -> None:
    from featforge.benchmarking.saved import check_folder

    check_folder(output)
    check_output(output / "scores.csv", *inputs)


def _conclude(result: "BenchmarkResult", selectors: Iterable[str] | None, folder: Path) -> None:
    """Print the leaderboard and some selectors' verdicts, or the user's, and write the report."""
    from featforge.benchmarking.result import verdict_text

    click.echo(f"\n{result!r}\n")
    board = result.leaderboard
    for selector in board.index[board["role"] == "user"] if selectors is None else selectors:
        if text := verdict_text(result, selector):
            click.echo(f"{text}\n")
    result._record["command"] = shlex.join(["featforge", *sys.argv[1:]])
    result.save(folder)
    click.echo(f"The report is {folder / 'report.html'}")


def _entries_of(
    selectors: Sequence[str], params: Sequence[str], repeats: int | None, time_limit: float
) -> list[Entry]:
    """Return an entry for each selector, and for each value of a parameter that is swept.

    The parameters are those of the user's own selectors, or of all if none is the user's.
    """
    named = [_entry(text, repeats=repeats, time_limit=time_limit) for text in selectors]
    settings = dict(map(_listed_setting, params))
    if settings and not named:
        raise InputError("--param needs a selector to set it on")
    owners = [entry for entry in named if entry.role == "user"] or named
    entries = [each for e in named for each in (_swept(e, settings) if e in owners else [e])]
    names = [entry.name for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two selectors are called {twice[0]!r}: name one with NAME=SELECTOR")
    return entries


def _entry(text: str, **block: Any) -> Entry:
    named = re.fullmatch(r"([^=/\\:]+)=(.+)", text)
    name, target = named.groups() if named else ("", text)
    return Entry.from_config(name or split_target(target)[1] or target, {"class": target, **block})


def _swept(entry: Entry, settings: dict[str, Any]) -> Iterator[Entry]:
    swept = {name: values for name, values in settings.items() if isinstance(values, list)}
    if settings and entry.role != "user" and not swept:  # It isn't the one whose rows are stored.
        swept = {name: [value] for name, value in settings.items()}
    for values in product(*swept.values()):
        point = dict(zip(swept, values, strict=True))
        label = ", ".join(f"{name}={value}" for name, value in point.items())
        cells = {
            "param_of": entry.name,
            "param": ", ".join(point),
            "param_value": ", ".join(map(str, values)),
        }
        own = replace(entry, params=settings | point)
        yield replace(own, name=f"{entry.name} ({label})", cells=cells) if point else own
