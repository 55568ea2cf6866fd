"""Print the figures of docs/performance.md. All parts take about an hour on a quiet machine."""

from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import experiment, scaling, search, weka, wrappers

PARTS = ("speed", "quality", "experiment", "wrappers", "weka", "threads", "compilation", "rows")
# These run on tables of their own, so naming a dataset or a method leaves them out.
_NO_DATASET = {"wrappers", "weka", "threads", "compilation", "rows"}
_NO_METHOD = {"wrappers", "weka"}


def _wrappers() -> Iterator[pd.DataFrame]:
    yield pd.DataFrame.from_dict(wrappers.measure()["searches"], orient="index")


def _weka() -> Iterator[pd.DataFrame]:
    found = weka.measure()
    if "skipped" in found:
        click.echo(f"Skipped: {found['skipped']}")
    else:
        yield pd.DataFrame.from_dict(found, orient="index").drop(columns="searches")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--dataset", "datasets", multiple=True, type=click.Choice(search.DATASETS))
@click.option("--method", "methods", multiple=True, type=click.Choice(list(search.METHODS)))
@click.option(
    "--results",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Read the experiment's cost from this finished run, in place of running a seed.",
)
def main(parts, datasets, methods, results):
    left_out = (_NO_DATASET if datasets else set()) | (_NO_METHOD if methods else set())
    parts = parts or [part for part in PARTS if part not in left_out]
    datasets, methods = datasets or search.DATASETS, methods or tuple(search.METHODS)
    # Each is a generator, so only the chosen ones run.
    tables = {
        "speed": search.speed(datasets, methods),
        "quality": search.quality(datasets, methods),
        "experiment": experiment.of_results(results, methods)
        if results
        else experiment.one_seed(datasets, methods),
        "wrappers": _wrappers(),
        "weka": _weka(),
        "threads": scaling.threads(methods),
        "compilation": scaling.compilation(methods),
        "rows": scaling.rows(methods),
    }
    with threadpool_limits(1):
        for part in parts:
            click.echo(f"\n## {part}\n")
            for table in tables[part]:
                click.echo(table.to_string(float_format=_figure, na_rep="") + "\n")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    main()
