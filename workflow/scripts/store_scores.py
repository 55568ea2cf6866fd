"""Gather the rows of a dataset, or of a suite's track, into its store, and pack its recipes."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from featforge._cache import package_versions
from featforge._errors import InputError
from featforge.evaluation.needs import changed, joined
from featforge.experiment.job import running
from featforge.experiment.planted import copula_of
from featforge.experiment.store import as_csv, needs_of, write_pack, write_store

GENERATION = ("n_columns", "fitness", "seconds")
files, output, record = snakemake.input, snakemake.output, snakemake.params.record


def read(file):
    try:
        return json.loads(Path(file).read_bytes())
    except ValueError:
        raise InputError(f"{file} is damaged: delete it, and run again") from None


def notes():
    """Return a sentence for all that was hidden, dropped or assumed, in planting too."""
    source = snakemake.params.table.source()
    found = list(source.notes)
    if "planted" in record:
        with suppress(InputError):  # The record's planted part says why there are no problems.
            found += copula_of(source, record["planted"]["settings"]["seed"]).notes
    return list(dict.fromkeys(found))


def pack_recipes():
    """Return the rows of generation.csv."""
    recipes, rows = map(Path, files.recipes), list(map(read, files.recipe_rows))
    texts = {f"{path.parent.name}/{path.name}": path.read_bytes().decode() for path in recipes}
    write_pack(Path(output.pack), texts, rows)
    generation = [
        (record["name"], row["variant"], row["seed"], *map(row["notes"].get, GENERATION))
        for row in rows
        if row.get("variant") in record["dataset"]["settings"]["variants"]
    ]
    return {"generation": as_csv([("dataset", "variant", "seed", *GENERATION), *generation])}


with running(snakemake):
    rows = [item for file in files.rows for item in read(file).items()]
    if edited := changed(joined(needs_of(each) for _, each in rows)):
        raise InputError(f"{edited[0]} changed during the run: start it again")
    if "dataset" in record:
        record["dataset"]["notes"] = notes()
        rows.append(("", pack_recipes()))
    part = record.get("dataset") or record["planted"]
    part["versions"] = package_versions() | part["versions"]
    record |= {"command": snakemake.config["command"], "finished": datetime.now(UTC).isoformat()}
    write_store(Path(output.store), record, rows)
