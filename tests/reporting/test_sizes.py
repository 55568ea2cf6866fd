"""Real labels with a k: the curves, the stability and the tests across tables."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from twins.page import Page

from featforge import BenchmarkResult, InputError
from featforge.benchmarking.result import verdict_text
from featforge.reporting.real_labels import over_sizes


def rows_of(tables=2, sizes=(1, 2, 4), seeds=5):
    """`mine` gains 0.1 a column and always keeps the same. FCBF ignores k, and changes its mind."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"selector": name, "role": role, "dataset": f"t{table}", "variant": "original"}
        | {"seed": seed, "k": k, "task": "classification", "metric": "accuracy"}
        | {"classifier": "tree", "version": "1", "status": "ok", "message": ""}
        | {"own_size": name == "fcbf", "n_columns": 8, "n_selected": 1.0, "seconds": 0.1}
        | {"accuracy": 0.2 + 0.1 * k * (name == "mine") + 0.01 * table + rng.normal(0, 1e-4)}
        | {"accuracy_constant": 0.2, "columns": "x0" if name == "mine" else f"x{seed}"}
        for name, role in {"mine": "user", "fcbf": "built-in"}.items()
        for table in range(tables)
        for seed in range(seeds)
        for k in sizes
    )


def test_the_page_has_the_curves_the_stability_and_the_tests_across_tables(tmp_path):
    BenchmarkResult(rows_of(tables=6, sizes=(1, 2))).save(tmp_path)
    page = Page(tmp_path)
    assert page.dead_links() == []
    for text in ("Accuracy against k", "better than FCBF (own size)", "with decision tree on"):
        assert text in page.text
    curves = pd.read_csv(tmp_path / "tables/sizes.csv").query(
        "selector == 'mine' and panel == 't3'"
    )
    assert list(curves["score"]) == pytest.approx([0.33, 0.43], abs=1e-3)
    stability = pd.read_csv(tmp_path / "tables/stability.csv").groupby("selector")["stability"]
    # Five different columns of 8: 1 - (5/4 * 5 * 0.16 / 8) / (1/8 * 7/8).
    assert dict(stability.mean()) == pytest.approx({"mine": 1, "fcbf": -1 / 7}, abs=1e-4)
    across = pd.read_csv(tmp_path / "tables/across.csv").set_index("selector")
    assert across.at["mine", "p"] == pytest.approx(2 / 2**6)


def test_the_plot_goes_along_k_for_one_table_or_their_mean():
    result = BenchmarkResult(rows_of())
    for dataset, base in (("t1", 0.21), (None, 0.205)):
        ax = result.plot(Figure().subplots(), only="mine", dataset=dataset)
        expected = [(k, base + 0.1 * k) for k in (1, 2, 4)]
        assert ax.lines[0].get_xydata() == pytest.approx(np.array(expected), abs=1e-3)
        assert len(ax.collections) == 1


def test_the_console_and_the_table_say_who_kept_its_own_size():
    result = BenchmarkResult(rows_of())
    assert "mine is better than fcbf (own size)." in verdict_text(result, "mine")
    assert "FCBF (own size)" in result.to_latex()
    assert "5 splits of 2 tables, at 3 values of k" in result.to_latex()
    unsized = BenchmarkResult(rows_of(sizes=[1]).drop(columns="k"))
    assert "own size" not in verdict_text(unsized, "mine") + unsized.to_latex()


def test_a_result_names_what_it_lacks():
    result = BenchmarkResult(rows_of())
    assert (len(result.curves), list(result.across.ranks.index)) == (12, ["mine", "fcbf"])
    with pytest.raises(InputError, match="no challenges"):
        result.profile  # noqa: B018
    assert not hasattr(result, "profile")


def test_a_failure_at_one_k_is_not_averaged_away():
    rows = rows_of(tables=1, seeds=2)
    rows.loc[rows.eval("selector == 'mine' and seed == 1 and k == 4"), "status"] = "error"
    own = over_sizes(rows).query("selector == 'mine'")
    assert list(own["status"]) == ["ok", "error"]
    assert own["accuracy"].iloc[0] == pytest.approx(0.2 + 0.7 / 3, abs=1e-3)


def test_the_tables_notes_are_still_theirs_once_saved_and_loaded(tmp_path):
    record = {"notes": {"t0": ["Set `hide`."], "t1": ["Set `hide`."]}}
    BenchmarkResult(rows_of(sizes=[1]), ["t0: An old one."], record).save(tmp_path)
    loaded = BenchmarkResult.load(tmp_path)
    assert repr(loaded).endswith("t0: Set `hide`.\n\nt1: Set `hide`.\n\nt0: An old one.")
    assert "t1: Set <code>hide</code>." in loaded._repr_html_()
    assert "<li>Set <code>hide</code>.</li>\n<li>t0: An old one.</li>" in Page(tmp_path).html
