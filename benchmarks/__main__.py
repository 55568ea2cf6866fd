"""Print most figures of docs/performance.md. All parts take about an hour on a quiet machine."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import (
    costs,
    experiment,
    filters,
    l1svc,
    panel,
    reading,
    scaling,
    search,
    study,
    weka,
    wrappers,
)


def _experiment(datasets, methods, results) -> Iterator[pd.DataFrame]:
    if results:
        return experiment.of_results(results, methods)
    return experiment.one_seed(datasets, methods)


def _wrappers() -> Iterator[pd.DataFrame]:
    for task in ("classification", "regression"):
        found = wrappers.measure(task=task)["searches"]
        yield pd.DataFrame.from_dict(found, orient="index").rename_axis(task)


def _versus(datasets, methods, python) -> Iterator[pd.DataFrame]:
    if python:
        yield from search.versus(datasets, methods, python)
    else:
        click.echo("Skipped: it needs --python")


def _study(python) -> Iterator[pd.DataFrame]:
    if python:
        yield from study.small_study(python)
    else:
        click.echo("Skipped: it needs --python")


def _weka() -> Iterator[pd.DataFrame]:
    found = weka.measure()
    if "skipped" in found:
        click.echo(f"Skipped: {found['skipped']}")
    else:
        yield pd.DataFrame.from_dict(found, orient="index").drop(columns="searches")


# Each part is a generator of tables, and is given those of the options that it names.
PARTS = {
    "speed": search.speed,
    "versus": _versus,
    "study": _study,
    "quality": search.quality,
    "experiment": _experiment,
    "wrappers": _wrappers,
    "filters": filters.measure,
    "l1svc": l1svc.measure,
    "panel": panel.measure,
    "costs": costs.declared,
    "weka": _weka,
    "reading": reading.limits,
    "threads": scaling.threads,
    "compilation": scaling.compilation,
    "rows": scaling.rows,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--dataset", "datasets", multiple=True, type=click.Choice(search.DATASETS))
@click.option("--method", "methods", multiple=True, type=click.Choice(list(search.METHODS)))
@click.option(
    "--results",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Read the experiment's cost from this finished run, in place of running a seed.",
)
@click.option("--python", help="For `versus` and `study`: a Python with another featforge.")
def main(parts, datasets, methods, results, python):
    reads = {part: set(inspect.signature(measure).parameters) for part, measure in PARTS.items()}
    # Naming a dataset or a method leaves out the parts that have no use for it.
    named = {name for name, value in (("datasets", datasets), ("methods", methods)) if value}
    options = {
        "datasets": datasets or search.DATASETS,
        "methods": methods or tuple(search.METHODS),
        "results": results,
        "python": python,
    }
    with threadpool_limits(1):
        for part in parts or [part for part in PARTS if named <= reads[part]]:
            click.echo(f"\n## {part}\n")
            for table in PARTS[part](**{k: v for k, v in options.items() if k in reads[part]}):
                click.echo(table.to_string(float_format=_figure, na_rep="") + "\n")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    main()
