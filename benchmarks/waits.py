"""Time every command and exported class with its defaults, to find the longest wait.

    python -m benchmarks.waits TABLE... [--only NAME]

Each TABLE is a CSV file whose last column holds classes. Evolution has the quick budget, since
docs/performance.md times the full one. Real labels get one split. Run it twice, as the first run
compiles.
"""

import multiprocessing
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import pandas as pd
from threadpoolctl import threadpool_limits

from featforge import GPMVRFC, GPRFC, classifiers, mutual_information, read_table, selection

MINE = "def first(X, y, k):\n    return list(range(k))\n"
# Later commands read what earlier ones wrote.
ON_A_TABLE = {
    "select": "select {table} --target {target}",
    "augment": "augment {table} --target {target} --quick -o a.csv",
    "apply": "apply a.recipe.json {table} -o b.csv",
    "audit": "audit a.csv",
    "benchmark --real": "benchmark jmi --table {table} --target {target} --real --seeds 1 -o real",
    "benchmark --table": "benchmark jmi --table {table} --target {target} -o planted "
    "--population-size 128 --generations 20",
}
ON_THE_SUITE = {
    "benchmark": "benchmark mine.py:first {size} -o first",
    "export-problems": "export-problems {size}",
    "score-selections": "score-selections chosen.csv {size} -o second",
    "merge": "merge first second",
}
ONCE = {
    "check-selector": "check-selector mine.py:first",
    "init": "init .",
    "plan": "plan",
    "status": "status",
}


def in_python(table: Path) -> dict[str, Callable[[], object]]:
    X, y = read_table(table)
    numbers = X.select_dtypes("number").dropna()
    calls = {
        "read_table": partial(read_table, table),
        "mutual_information": partial(mutual_information, numbers.iloc[:, :3], numbers.iloc[:, -1]),
    }
    for kind in (GPMVRFC, GPRFC):
        calls[kind.__name__] = partial(kind(population_size=128, generations=20).fit_transform, X)
    for name in selection.__all__:
        calls[name] = partial(getattr(selection, name)().fit, X, y)
    for name in classifiers.__all__:
        calls[name] = lambda name=name: getattr(classifiers, name)().fit(X, y).predict(X)
    return calls


def seconds(call: Callable[[], object], limit: int) -> str:
    """Return the CPU time of a call and its subprocesses, in a process that ends at the limit."""

    def limited() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        call()

    process = multiprocessing.get_context("fork").Process(target=limited)
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    process.start()
    process.join()
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    stopped = ", stopped" if process.exitcode else ""
    return f"{used:.1f} CPU s, {time.perf_counter() - start:.1f} by the clock{stopped}"


def commands(lines: dict[str, str], **values: str) -> Iterator[tuple[str, Callable[[], object]]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(MINE)
        for name, line in lines.items():
            if (listed := Path(folder, "problems", "problems.csv")).exists():
                pd.read_csv(listed).assign(columns="x1 x2").to_csv(Path(folder, "chosen.csv"))
            words = [sys.executable, "-m", "featforge", *shlex.split(line.format(**values))]
            yield name, partial(run, words, folder)


def run(words: list[str], folder: str) -> None:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr[-300:] if done.returncode > 0 else 1)


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--only", multiple=True, metavar="NAME", help="A command or class.")
@click.option("--limit", default=60, help="CPU seconds, for each process.")
def main(tables: tuple[Path, ...], only: tuple[str, ...], limit: int) -> None:
    def report(title: str, calls) -> None:
        for name, call in calls:
            if name in only or not only:
                click.echo(f"{name}, {title}: {seconds(call, limit)}")

    with threadpool_limits(1):
        for table in tables:
            target = shlex.quote(pd.read_csv(table, nrows=0).columns[-1])
            report(table.name, in_python(table).items())
            report(table.name, commands(ON_A_TABLE, table=shlex.quote(str(table)), target=target))
        report("quick suite", commands(ON_THE_SUITE, size="--quick"))
        report("whole track", commands(ON_THE_SUITE, size=""))
        report("starter", commands(ONCE))


if __name__ == "__main__":
    main()
