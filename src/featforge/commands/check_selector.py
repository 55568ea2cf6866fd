"""`featforge check-selector`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import yaml

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.commands._tables import SHOW_DEFAULTS

if TYPE_CHECKING:
    from featforge.selection.contract import Choice, Given

# The last column matters most, so that positions that count from 1 run past the end.
PARENTS = (4, 12)
_UNSEEDED = (
    "the same seed gave another selection, so its results can't be reproduced. "
    "Give it a random_state parameter and draw from that."
)
_MISSED = (
    "it missed both of the columns whose weighted sum is the target. "
    "Is its ranking the wrong way round, or are its positions those of another table?"
)


@click.command(context_settings=SHOW_DEFAULTS)
@click.argument("selector")
@click.option(
    "--param",
    "-p",
    "params",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter, with its value written as in the config. May be repeated.",
)
@click.option("--k", type=click.IntRange(min=1), help="How many columns to keep of Wine.")
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    default="classification",
    help="The task that it must do. A failure on the other is no error.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=30,
    help="Seconds allowed for one fit.",
)
@click.option(
    "--log", type=click.Path(dir_okay=False), help="Append its output and traceback here."
)
def command(
    selector: str,
    params: tuple[str, ...],
    k: int | None,
    task: str,
    time_limit: float,
    log: str | None,
) -> None:
    """Try a selector on a few small tables, just as a run would call it.

    SELECTOR is a class or function, as FILE.py:Name or an import path, or the name of a built-in
    or a rival.
    """
    from featforge.evaluation.entries import Entry
    from featforge.evaluation.worker import Failure, Worker

    block = {"params": dict(map(_parameter, params)), "k": k, "time_limit": time_limit}
    entry = Entry.from_config(selector, block, repeats=1)
    entry.check_installed()
    tables = [each for each in _trials().items() if task in ("classification", each[1].task)]
    choices: dict[str, Choice] = {}
    warnings = []
    with tempfile.TemporaryDirectory() as folder, Worker() as worker:
        output = str(Path(log or Path(folder, "log")).absolute())
        for name, given in [*tables, tables[0]]:
            answer = worker.run(entry, (given, [0]), output)
            if isinstance(answer, Failure):
                cause = f"failed on {name}: {answer.message}"
                if given.task != task:
                    warnings.append(f"it is fit for classes only, as it {cause}")
                    continue
                hint = f"Its output is in {log}." if log else "--log FILE keeps its output."
                raise InputError(f"{selector} {cause}\n{hint}")
            choice, seconds = answer[0]
            if name in choices:
                if set(choice.columns) != set(choices[name].columns):
                    warnings.append(_UNSEEDED)
                continue
            choices[name] = choice
            click.echo(f"{name}: {_described(choice, given)} in {seconds:.2f} s")
            if not choice.columns:
                warnings.append(f"it chose nothing on {name}, which scores as guessing.")
            elif given.k and not set(choice.columns) & set(PARENTS):
                warnings.append(f"on {name} {_MISSED}")

    if source := choices[tables[0][0]].read_from:
        click.echo(f"Its answer was read from {source}.")
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"{selector} {'runs, but see the warnings' if warnings else 'is sound'}.")


def _described(choice: "Choice", given: "Given") -> str:
    verb = "ranked the columns and kept" if choice.ranking else "chose"
    own = " (its own size)" if given.k and not choice.told_k else ""
    return f"{verb} {len(choice.columns)} of {given.X.shape[1]}{own}"


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param takes NAME=VALUE, not {text!r}")
    try:
        return name.strip(), yaml.safe_load(value)
    except yaml.YAMLError as error:
        raise InputError(f"the value of --param {name} is not valid YAML: {value}") from error


def _trials() -> dict[str, "Given"]:
    """Return each table by its name. Those with a k have a plain signal in `PARENTS`."""
    from featforge import load_dataset, problems

    X, y = load_dataset("wine")
    # A run has tables of several widths, with redundant columns.
    doubled = X.join(X.add_suffix(" (copy)"))
    return {
        "Wine": problems.real(X, y, [0], [])[0].given(),
        "Wine with every column twice": problems.real(doubled, y, [0], [])[0].given(),
        "Planted classes, k = 2": _planted("classification"),
        "Planted regression, k = 2": _planted("regression"),
    }


def _planted(task: str) -> "Given":
    import numpy as np

    from featforge.problems.splits.protocol import inner_folds
    from featforge.selection.contract import Given

    random = np.random.default_rng(derive_seed(0, "trial"))
    X = random.random((150, PARENTS[-1] + 1))
    y: np.ndarray = X[:, PARENTS] @ [2, 3] + random.normal(scale=0.1, size=len(X))
    if task == "classification":
        y = y.argsort().argsort() * 3 // len(y)
    return Given(X, y, inner_folds(y, 0, task=task), task, k=len(PARENTS), answer=PARENTS)
