"""Make and check the files that a frozen suite ships with."""

import gzip
import json
import math
from pathlib import Path
from pkgutil import resolve_name

import click
import pandas as pd
from tqdm import tqdm

from featforge import benchmark, load_dataset, problems
from featforge._files import whole_file, write_text
from featforge._seeds import derive_seed
from featforge.benchmarking.stored import TEXT, stored_path, stored_rows
from featforge.data.csv_text import parse_csv
from featforge.problems.designs import SOURCES, TABLES, V1_SEED, VARIANTS
from featforge.problems.frozen import SUITES, Place
from featforge.problems.planting.model import Copula, TableModel
from featforge.problems.problem import digest
from featforge.rivals import RIVALS
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Choice

PART = 24  # problems

main = click.Group(help=__doc__)
suite_argument = click.argument("suite", type=click.Choice(list(SUITES)))


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def evolve(folder):
    """Evolve v1's populations and recipes into a new folder, in about 15 CPU minutes."""
    folder.mkdir(parents=True)
    for table in TABLES:
        seed = derive_seed(V1_SEED, "suite", table)
        population = Copula.fit(load_dataset(table)[0], seed, SOURCES)
        text = json.dumps(vars(population), default=lambda array: array.tolist())
        write_text(folder / table / "population.json", text)
        for variant in VARIANTS:
            recipe = TableModel.evolve(table, variant, population, seed).recipe
            recipe.save(folder / table / f"{variant}.recipe.json")


@main.command()
@suite_argument
@click.argument("tracks", nargs=-1)
def checksums(suite, tracks):
    """Print the checksum of each problem, and then of its twin, as they come out here."""
    found = {}
    for track in tracks or SUITES[suite].tracks:
        made = resolve_name(SUITES[suite].design_of(track))(Place(suite, track))
        while made:
            problem = made.pop(0)
            found.setdefault(problem.name, []).append(digest(*problem.arrays))
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(own)}" for name, own in found.items())
    click.echo(f"{{\n{lines}\n}}")


@main.command()
@suite_argument
@click.argument("selectors", nargs=-1)
@click.option("--track", "tracks", multiple=True, help="[default: all]")
@click.option("--twins/--no-twins", default=True, help="A slow rival may skip them.")
@click.option("--jobs", "-j", default=1)
def store(suite, selectors, tracks, twins, jobs):
    """Run some selectors, and put their rows into the package. It goes on where it was stopped.

    Without SELECTORS, it adds new measures to the stored rows, and selects nothing.
    """
    for track in tracks or SUITES[suite].tracks:
        declared, tests = SUITES[suite].tracks[track], problems.suite(suite, track)
        tests = tests if twins else tests[: declared.size]
        names = [name for name in selectors if runs_on(name, declared)]
        if selectors and not names:
            continue
        folder = Path("results", f"suite-{suite}", track)
        scores = in_parts(names, tests, folder, jobs) if names else stored_rows(tests)
        ids = pd.DataFrame([{"id": problem.id, **problem.key()} for problem in tests])
        scores = ids[["id", "problem", "twin"]].merge(scores)
        for name, rows in scores.drop(columns=[*ids.columns[1:], "role"]).groupby("selector"):
            rows = rows.drop(columns="selector").round({"seconds": 3})
            rows.insert(2, "scorer", SUITES[suite].scorer)
            with whole_file(stored_path(suite, track, name)) as scratch:
                text = rows.to_csv(index=False, float_format="%.10g")
                scratch.write_bytes(gzip.compress(text.encode(), mtime=0))


def runs_on(name, track):
    known = BUILT_IN.get(name)
    fits = not known or (track.task in known.tasks and track.kind in known.problems)
    return fits and name not in track.too_costly


def in_parts(names, tests, folder, jobs):
    """Return some selectors' rows. Each part of the problems is kept in `folder` once it is done.

    Selectors that run together share each problem, and the score of a subset that several choose.
    """
    versions = {name: (BUILT_IN | RIVALS)[name].version for name in names}
    found = []
    for first in tqdm(range(0, len(tests), PART * jobs), folder.name, unit="part"):
        part = tests[first : first + PART * jobs]
        files = {
            n: folder / f"{n}-{v}" / f"{first}+{len(part)}.pickle" for n, v in versions.items()
        }
        if due := [name for name, file in files.items() if not file.exists()]:
            scores = benchmark(due, part, n_jobs=jobs, verbose=False).scores
            for name in due:
                with whole_file(files[name]) as scratch:
                    scores[scores["selector"] == name].to_pickle(scratch)
        found += map(pd.read_pickle, files.values())
    return pd.concat(found)


@main.command()
def picture():
    """Draw the README's leaderboards: v2's headline, and `varied` beside it."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 8.5), layout="constrained")
    for axes, track in zip(figure.subplots(1, 2), ("classification", "varied"), strict=True):
        benchmark({}, problems.suite("v2", track), verbose=False).plot(axes)
        axes.set_title(f"Suite v2, {track} track")
    axes.get_legend().remove()  # one serves both
    figure.savefig(Path(__file__).parents[1] / "docs/leaderboard.png", dpi=120)


@main.command()
@suite_argument
@click.argument("files", nargs=-1, type=click.Path(exists=True))
def rescore(suite, files):
    """Score every stored selection again, and those in FILES. It fails if any measure has moved."""
    checked = moved = 0
    for track in SUITES[suite].tracks:
        tests = problems.suite(suite, track)
        rows = pd.concat([stored_rows(tests), *(parse_csv(file, TEXT) for file in files)])
        by_problem = rows.groupby(["problem", "twin"])
        for problem in tests:
            for row in by_problem.get_group((problem.name, problem.twin)).to_dict("records"):
                again = problem.measure(Choice(list(map(int, row["columns"].split()))))
                checked += 1
                if any(abs(row.get(name, math.nan) - again[name]) > 1e-9 for name in again):
                    moved += 1
                    click.echo(f"{problem.id}, columns {row['columns']}: now {again}")
    click.echo(f"{moved} of {checked} rows have moved.")
    raise SystemExit(bool(moved))


if __name__ == "__main__":
    main()
