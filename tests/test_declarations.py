"""A new selector, variant, objective or measure is its own code and one entry in one list."""

import sys
from types import SimpleNamespace

import pytest
from twins.selections import score, select

from featforge import InputError
from featforge.augment.catalogue import OBJECTIVES, VARIANTS
from featforge.augment.variants import make_variant
from featforge.experiment.config import resolve
from featforge.experiment.datasets import Dataset
from featforge.problems.measures import MEASURES, Measure
from featforge.problems.splits.truth import VariantTable
from featforge.reporting.report import Report
from featforge.reporting.results import Results
from featforge.reporting.style import Style
from featforge.selection.catalogue import BUILT_IN, BuiltIn, Cost
from featforge.selection.contract import Choice

CONFIG = {
    "run": "x",
    "datasets": ["iris"],
    "seeds": 1,
    "selectors": ["first_two", "jmi", "all_columns"],
    "variants": ["gpmvrfc", "echo"],
    "objective": "homage",
    "population_size": 16,
    "generations": 2,
    "gp": {"n_trees": 2},
}


def register(monkeypatch):
    module = SimpleNamespace(
        first_two=lambda given, seed: Choice([0, 1]),
        left_out=lambda problem, outcome: len(problem.names) - len(outcome.subset),
    )
    monkeypatch.setitem(sys.modules, "additions", module)
    selector = BuiltIn("first_two", "The first two", "additions:first_two", Cost())
    measure = Measure(
        "left_out",
        "columns left out",
        "How many columns were not chosen.",
        module.left_out,
        better="higher",
        bounds=(0, float("inf")),
        verdict=True,
        leaderboard=True,
    )
    for declared, addition in (
        (BUILT_IN, selector),
        (VARIANTS, VARIANTS["linear"]._replace(name="echo", title="Echoed columns")),
        (OBJECTIVES, OBJECTIVES["paper"]._replace(name="homage", title="Homage")),
        (MEASURES, measure),
    ):
        monkeypatch.setitem(declared, addition.name, addition)


def test_each_addition_reaches_the_config_the_scores_and_the_report(monkeypatch, tmp_path):
    with pytest.raises(InputError, match=r"echo|homage"):
        resolve(CONFIG)
    register(monkeypatch)

    dataset = Dataset("iris", resolve(CONFIG))
    X, y = dataset.file.read()
    tables = {"original": VariantTable(X)}
    for name in dataset.variants:
        options = {"seed": 0, "leftover": "keep", "train_rows": X.index, **dataset.search(name)}
        tables[name] = VariantTable(*make_variant(name, X, y, **options))
    assert tables["gpmvrfc"].recipe.settings["objective"] == "homage"

    records = {entry.name: select(entry, tables, y, 0) for entry in dataset.entries}
    frames = score(records, tables, y, 0, **dataset.scoring())._asdict()
    left_out = frames["scores"].set_index(["selector", "variant"])["left_out"]
    assert left_out["first_two"].to_dict() == {"original": 2, "gpmvrfc": 6, "echo": 6}

    rows = {name: frame.assign(dataset="iris") for name, frame in frames.items()}
    results = Results({"datasets": {"iris": dataset.describe()}}, **rows)
    Report(results, "").write_page(tmp_path, Style(dpi=30))
    page = (tmp_path / "report.html").read_text(encoding="utf-8").lower()
    for words in ("the first two", "echoed columns", "homage objective", "columns left out"):
        assert words in page
