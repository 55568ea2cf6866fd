"""`featforge check-selector`."""

import tempfile
from pathlib import Path
from typing import Any

import click
import yaml

from featforge._errors import InputError

_DATASET = "wine"


@click.command()
@click.argument("selector")
@click.option(
    "--param",
    "-p",
    "params",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter, with its value written as in the config. May be repeated.",
)
@click.option("--k", type=click.IntRange(min=1), help="Cut a ranking at this many columns.")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=30,
    show_default=True,
    help="Seconds allowed for one fit.",
)
@click.option(
    "--log", type=click.Path(dir_okay=False), help="Append its output and traceback here."
)
def command(
    selector: str, params: tuple[str, ...], k: int | None, time_limit: float, log: str | None
) -> None:
    """Try a selector on Wine, just as a run would call it.

    SELECTOR is a class or function, as FILE.py:Name or an import path, or a built-in's name.
    """
    from featforge.data.datasets import load_dataset
    from featforge.evaluation.runner.entries import Entry
    from featforge.evaluation.runner.isolation import Worker
    from featforge.evaluation.selecting import select
    from featforge.problems.splits.problem import SplitProblem
    from featforge.problems.splits.truth import VariantTable

    block = {"params": dict(map(_parameter, params)), "k": k, "time_limit": time_limit}
    entry = Entry.from_config(selector, block, repeats=1)
    X, y = load_dataset(_DATASET)
    # A run has tables of several widths, with redundant columns.
    doubled = X.join(X.add_suffix(" (copy)"))
    trials = {"Wine": VariantTable(X), "Wine with every column twice": VariantTable(doubled)}
    runs = {}
    with tempfile.TemporaryDirectory() as folder, Worker() as worker:
        output = str(Path(log or Path(folder, "log")).absolute())
        for trial, variant in (trials | {"Wine again": trials["Wine"]}).items():
            record = select(entry, SplitProblem(variant, y, 0), log=output, worker=worker)
            if record["status"] != "ok":
                hint = f"Its output is in {log}." if log else "--log FILE keeps its output."
                raise InputError(f"{selector} failed on {trial}: {record['message']}\n{hint}")
            runs[trial] = record["repeats"][0]

    for trial, variant in trials.items():
        run, width = runs[trial], len(variant.columns)
        verb = "ranked the columns and kept" if run["ranking"] else "chose"
        click.echo(f"{trial}: {verb} {len(run['columns'])} of {width} in {run['seconds']:.2f} s")
    if source := runs["Wine"].get("read_from"):
        click.echo(f"Its answer was read from {source}.")
    if not runs["Wine"]["columns"]:
        click.echo("Warning: it chose nothing, which scores as the majority class.", err=True)
    if runs["Wine"]["columns"] != runs["Wine again"]["columns"]:
        click.echo(
            "Warning: the same seed gave another selection, so its results can't be reproduced. "
            "Give it a random_state parameter and draw from that.",
            err=True,
        )
    click.echo(f"{selector} is sound.")


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param takes NAME=VALUE, not {text!r}")
    try:
        return name.strip(), yaml.safe_load(value)
    except yaml.YAMLError as error:
        raise InputError(f"the value of --param {name} is not valid YAML: {value}") from error
