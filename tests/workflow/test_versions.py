"""Stored results are redone only when a version number changes, so it must when they do.

After raising a version, store the new outputs with `python tests/workflow/test_versions.py`.
"""

import hashlib
import json
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from twins.selections import score, select

from featforge import load_dataset
from featforge.augment.catalogue import AUDIT_VERSION, VARIANTS
from featforge.augment.variants import make_variant
from featforge.evaluation.audit import audit
from featforge.evaluation.entries import Entry
from featforge.problems.measures import SCORES_VERSION
from featforge.problems.splits import PROTOCOL_VERSION
from featforge.problems.splits.protocol import split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.selection.catalogue import BUILT_IN

STORED = Path(__file__).with_name("stored_outputs.json")
SEED = 0
# Their first digests were stored before they gave an order, so the order has a digest of its own.
ORDERED_LATER = ("sfs", "sbs", "tree")
# Which of two linear copies these put first depends on the CPU.
PARTED_BY_ROUNDING = ("anova", "lasso", "rfe", "hsic_lasso", "panel")


@cache
def data(task="classification"):
    X, y = load_dataset("wine")
    y = X.iloc[:, -1] if task == "regression" else y
    return X.iloc[::2, :7].reset_index(drop=True), y.iloc[::2].reset_index(drop=True)


@cache
def made(variant, engine="compiled"):
    X, y = data()
    budget = {"population_size": 32, "generations": 6, "n_trees": 3, "engine": engine}
    train = split_rows(y, SEED)[0]
    return make_variant(variant, X, y, seed=SEED, leftover="drop", train_rows=train, **budget)


def tables(variant="linear"):
    return {"original": VariantTable(data()[0]), variant: VariantTable(*made(variant))}


@cache
def selections(selector, task):
    entry = Entry.from_config(selector, repeats=2 if BUILT_IN[selector].default else 1)
    variant = "noise" if selector in PARTED_BY_ROUNDING else "linear"
    return select(entry, tables(variant), data(task)[1], SEED, task=task)


def as_text(frame):
    return frame.to_csv(index=False, float_format="%.9g")


def chosen(selector, task, order=True):
    records = selections(selector, task).values()
    assert {record["status"] for record in records} == {"ok"}
    runs = [run for record in records for run in record["repeats"]]
    return [[run["columns"], run["ranking"] if order else None] for run in runs]


def scores(task):
    records = {name: selections(name, task) for name in ("ranking", "tree")}
    frames = score(records, tables(), data(task)[1], SEED, task=task)
    return [as_text(frame.drop(columns="seconds", errors="ignore")) for frame in frames]


def split(task):
    return [rows.tolist() for rows in split_rows(data(task)[1], SEED, task)]


def numpy_arithmetic():
    """NumPy rounds these differently on different CPUs, and the gplearn engine follows it."""
    x = np.linspace(0.001, 40, 10_000)
    return [f(x).tolist() for f in (np.sin, np.tan, np.tanh, np.exp, np.log, lambda x: x**x)]


def algorithms():
    """Give each algorithm's versions, and a function for its output."""
    protocol, table = PROTOCOL_VERSION, VARIANTS["linear"].version
    found = {}
    for name, variant in VARIANTS.items():
        versions = [variant.version, protocol] if variant.reads_labels else [variant.version]
        found[name] = versions, lambda name=name: as_text(made(name)[0])
    for v in ("gpmvrfc", "gprfc"):
        found[f"{v} on gplearn"] = found[v][0], lambda v=v: as_text(made(v, "gplearn")[0])
    for task, suffix in (("classification", ""), ("regression", " in regression")):
        for name, selector in BUILT_IN.items():
            if task in selector.tasks and "real" in selector.problems:
                versions = [selector.version, protocol, table]
                found[name + suffix] = versions, partial(chosen, name, task)
        found["protocol" + suffix] = [protocol], partial(split, task)
        versions = [SCORES_VERSION, *found["ranking"][0], *found["tree"][0]]
        found["scores" + suffix] = versions, partial(scores, task)
    for name in ORDERED_LATER:
        versions, output = found[f"{name} with its order"] = found[name]
        found[name] = versions, partial(output, order=False)
    found["audit"] = (
        [AUDIT_VERSION, table],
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
