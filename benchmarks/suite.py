"""Make the files that the frozen suite ships with.

python -m benchmarks.suite freeze FOLDER       # populations and recipes; about 15 CPU minutes
python -m benchmarks.suite store planted.csv   # the built-ins' rows, from the `suite` preset
"""

import json
from pathlib import Path

import click

from featforge import load_dataset
from featforge._files import write_text
from featforge._seeds import derive_seed
from featforge.benchmarking.stored import TEXT, stored_path
from featforge.data.csv_text import parse_csv
from featforge.problems.frozen.design import SEED, SOURCES, TABLES, TRACKS, VARIANTS
from featforge.problems.frozen.suite import design, place_of
from featforge.problems.planting.bed import Bed
from featforge.problems.planting.population import Population
from featforge.problems.planting.problem import digest
from featforge.selection.catalogue import BUILT_IN

main = click.Group(help=__doc__)


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def freeze(folder):
    """Evolve the design into a new folder. v1's own files never change."""
    folder.mkdir(parents=True)
    for table in TABLES:
        seed = derive_seed(SEED, "suite", table)
        population = Population.fit(load_dataset(table)[0], seed, SOURCES)
        text = json.dumps(vars(population), default=lambda array: array.tolist())
        write_text(folder / table / "population.json", text)
        for variant in VARIANTS:
            recipe = Bed.evolve(table, variant, population, seed).recipe
            recipe.save(folder / table / f"{variant}.recipe.json")


@main.command()
def checksums():
    """Print the checksum of each problem, and then of its twin, as they come out here."""
    found = {}
    for track in TRACKS:
        problems = design(track)
        while problems:
            problem = problems.pop(0)
            found.setdefault(problem.name, []).append(digest(problem.X, problem.y))
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(own)}" for name, own in found.items())
    click.echo(f"{{\n{lines}\n}}")


@main.command()
@click.argument("file", type=click.Path(exists=True))
def store(file):
    """Put a run's rows into the package, for each track that it has."""
    rows = parse_csv(file, TEXT)
    rows["version"] = [BUILT_IN[name].version for name in rows["selector"]]
    rows["seconds"] = rows["seconds"].round(3)
    rows["order"] = rows["selector"].map(list(BUILT_IN).index)
    rows = rows.sort_values(["twin", "problem", "order"]).drop(columns="order")
    for track, own in rows.groupby(rows["problem"].map(lambda name: place_of(name)[0])):
        packing = {"method": "gzip", "mtime": 0}
        own.to_csv(stored_path(track), index=False, float_format="%.10g", compression=packing)


if __name__ == "__main__":
    main()
