"""Stored results are redone only when a version number changes, so it must when they do.

After raising a version, store the new outputs with `python tests/workflow/test_versions.py`.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from featforge import load_dataset
from featforge.augment.variants import make_variant
from featforge.augment.versions import VERSIONS
from featforge.evaluation import records as selecting
from featforge.evaluation import registry
from featforge.evaluation.audit.columns import audit
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.scoring import score
from featforge.problems.splits.protocol import split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.selection.catalogue import BUILT_IN

STORED = Path(__file__).with_name("stored_outputs.json")
SEED = 0


@cache
def data():
    X, y = load_dataset("wine")
    return X.iloc[::2, :7].reset_index(drop=True), y.iloc[::2].reset_index(drop=True)


@cache
def made(variant, engine="compiled"):
    X, y = data()
    budget = {"population_size": 32, "generations": 6, "n_trees": 3, "engine": engine}
    train = split_rows(y, SEED)[0]
    return make_variant(variant, X, y, seed=SEED, leftover="drop", train_rows=train, **budget)


def tables():
    return {"original": VariantTable(data()[0]), "linear": VariantTable(*made("linear"))}


@cache
def selections():
    with selecting.Worker() as worker:
        entries = (Entry.from_config(name, repeats=2) for name in BUILT_IN)
        return {
            e.name: selecting.select(e, tables(), data()[1], SEED, worker=worker) for e in entries
        }


def as_text(frame):
    return frame.to_csv(index=False, float_format="%.9g")


def chosen(selector):
    records = selections()[selector].values()
    assert {record["status"] for record in records} == {"ok"}
    return [[run["columns"], run["ranking"]] for record in records for run in record["repeats"]]


def scores():
    records = {name: selections()[name] for name in ("ranking", "tree")}
    frames = score(records, tables(), data()[1], SEED)
    return [as_text(frame.drop(columns="seconds", errors="ignore")) for frame in frames]


def numpy_arithmetic():
    """NumPy rounds these differently on different CPUs, and the gplearn engine follows it."""
    x = np.linspace(0.001, 40, 10_000)
    return [f(x).tolist() for f in (np.sin, np.tan, np.tanh, np.exp, np.log, lambda x: x**x)]


def algorithms():
    """Give each algorithm's versions, and a function for its output."""
    protocol, table = registry.PROTOCOL_VERSION, VERSIONS["linear"]
    found = {v: ([VERSIONS[v]], lambda v=v: as_text(made(v)[0])) for v in VERSIONS}
    found["adversarial"][0].append(protocol)
    for v in ("gpmvrfc", "gprfc"):
        found[f"{v} on gplearn"] = [VERSIONS[v]], lambda v=v: as_text(made(v, "gplearn")[0])
    for name, selector in BUILT_IN.items():
        found[name] = [selector.version, protocol, table], lambda name=name: chosen(name)
    found["protocol"] = [protocol], lambda: [rows.tolist() for rows in split_rows(data()[1], SEED)]
    found["scores"] = [registry.SCORES_VERSION, *found["ranking"][0], *found["tree"][0]], scores
    found["audit"] = (
        [registry.AUDIT_VERSION, table],
        lambda: as_text(audit(*made("linear"), random_state=SEED).round(6)),
    )
    return found


def digest(output):
    return hashlib.sha256(json.dumps(output).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", algorithms())
def test_results_change_only_with_the_version(name):
    stored = json.loads(STORED.read_text())
    if "gplearn" in name and stored["numpy"] != digest(numpy_arithmetic()):
        pytest.skip("the outputs were stored on a CPU that rounds differently")
    versions, output = algorithms()[name]
    assert stored[name]["versions"] == versions, "store the new version's outputs: see the top"
    assert stored[name]["output"] == digest(output()), "the results changed: raise the version"


if __name__ == "__main__":
    earlier = json.loads(STORED.read_text()) if STORED.exists() else {}
    outputs = {"numpy": digest(numpy_arithmetic())}
    for name, (versions, output) in algorithms().items():
        outputs[name] = {"versions": versions, "output": digest(output())}
        comparable = "gplearn" not in name or earlier.get("numpy") == outputs["numpy"]
        if comparable and earlier.get(name, {}).get("versions") == versions:
            assert earlier[name] == outputs[name], f"{name} changed: raise its version first"
    STORED.write_text(json.dumps(outputs, indent=1) + "\n")
