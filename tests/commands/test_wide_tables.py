"""`audit` and `apply`, on an augmented table that is past the usual limits."""

import pandas as pd
from click.testing import CliRunner

from featforge import load_dataset
from featforge.augment.variants import make_variant
from featforge.cli import main
from featforge.data import sheet


def test_what_was_written_can_be_read_past_the_limits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sheet, "MAX_COLUMNS", 5)
    monkeypatch.setattr(sheet, "MAX_CELLS", 750)
    X, y = load_dataset("iris")
    for name in ("linear", "noise"):
        options = {"seed": 0, "leftover": "keep", "train_rows": X.index, "max_groups": 1}
        make_variant(name, X, y, n_trees=3, **options)[1].save(f"{name}.recipe.json")
    for command in (
        "apply linear.recipe.json iris -o linear.csv",
        "apply noise.recipe.json linear.csv -o both.csv",
        "audit linear.csv --max-rows 30",
    ):
        done = CliRunner().invoke(main, command.split())
        assert done.exit_code == 0, done.output
    assert pd.read_csv("both.csv").shape == (150, 11)
    assert len(pd.read_csv("linear.audit.csv")) == 3
