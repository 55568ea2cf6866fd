"""`featforge benchmark --real` on tables as users have them."""

import json
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from featforge.cli import main

CASES = Path(__file__).parents[1] / "problems" / "cases"


def test_a_users_groups_beside_a_bundled_table(tmp_path):
    tables = ["--table", str(CASES / "visits.csv"), "--table", "iris", "--target", "label"]
    call = ["benchmark", "anova", "--real", *tables, "--k", "1:2", "-j1", "-o", str(tmp_path)]
    refused = CliRunner().invoke(main, call)
    assert refused.exit_code and "'person'" in refused.output and "--group" in refused.output

    done = CliRunner().invoke(main, [*call, "--group", "person"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    rows = pd.read_csv(tmp_path / "scores.csv").query("selector == 'anova'")
    means = rows.groupby("dataset").score.mean()
    assert 0.4 < means["visits"] < 0.6 and means["Iris"] > 0.9
    assert set(rows.query("dataset == 'Iris' and k == 1")["columns"]) <= {
        "petal_length",
        "petal_width",
    }
    note = "visits: Each of the 40 groups stays on one side of every split."
    assert note in json.loads((tmp_path / "benchmark.json").read_text())["notes"]
    assert note in (tmp_path / "report.html").read_text()
