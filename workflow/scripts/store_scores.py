"""Gather the rows of a dataset, or of a track of the suite, into its store."""

import json

from featforge._cache import package_versions
from featforge._errors import InputError
from featforge.evaluation.needs import changed, joined
from featforge.experiment.rows import as_csv, needs_of
from featforge.experiment.running import run_script
from featforge.experiment.store import write_store

GENERATION = ("n_columns", "fitness", "seconds")


def main(call):
    record = call.settings["record"]
    part = record.get("dataset") or record["planted"]
    part["versions"] = package_versions() | part["versions"]
    generation = [("dataset", "variant", "seed", *GENERATION)]
    pieces = []
    for path in call.inputs:
        if path.is_relative_to(call.results):
            rows = json.loads(path.read_bytes())
            if path.name.startswith("seed-"):
                notes = map(rows["notes"].get, GENERATION)
                generation.append((record["name"], rows["variant"], rows["seed"], *notes))
            else:
                pieces += rows
    named = [(each["cached"], each["rows"]) for each in sorted(pieces, key=lambda p: p["place"])]
    if edited := changed(joined(needs_of(piece) for _, piece in named)):
        raise InputError(f"{edited[0]} changed during the run: start it again")
    if "dataset" in record:
        record["dataset"]["notes"] = call.job.dataset.record_notes()
        named.append(("", {"generation": as_csv(generation)}))
    write_store(call.outputs[0], record, named)


run_script(main)
