import pandas as pd
import pytest
from twins.combined import as_claimed, store

from featforge.papers.bratu_potolea import combined_table_files
from featforge.papers.bratu_potolea import section as combined
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.bratu_potolea.section import worths_figure
from featforge.reporting.style import Style


def gain(protocol, learner, subset, place):
    return (3 if protocol == "paper" else -2) + (learner == "dst")


@pytest.fixture
def folder(tmp_path):
    store(tmp_path, gain, as_claimed, names=["heart", "pima"])
    return tmp_path


def test_tables_put_the_papers_value_beside_ours(folder):
    combined.write_tables(folder)
    combined.draw_worths(folder, Style(formats=["png"], dpi=50))
    assert (folder / "figures/combined_worths.png").stat().st_size > 1000

    def row(name, *cell):
        return pd.read_csv(folder / f"tables/combined_{name}.csv", index_col=[0, 1]).loc[cell]

    assert list(row("table1", "heart", "gsb")) == pytest.approx([73, 80.19, 6, 7], abs=0.02)
    assert list(row("table4", "pima", "gsf")) == pytest.approx([74, 70.68, 1, 3], abs=0.02)
    assert list(row("nested", "pima", "combination")[:4]) == pytest.approx(
        [73, 3, 68, -2], abs=0.02
    )
    sixth = (folder / "tables/combined_table6.md").read_text()
    assert "| Heart | 8 (13) | 3 (4) |" in " ".join(sixth.split())
    assert "seed 7" in sixth
    assert "gap from the paper is 5.7" in sixth  # the mean of 10.19 and 1.26


def test_tables_that_have_lost_their_results_are_removed(folder):
    combined.write_tables(folder)
    store(folder, gain, as_claimed, names=["heart", "pima"], learners=["c45"], nested=False)
    combined.write_tables(folder)
    left = sorted(path.relative_to(folder).as_posix() for path in folder.glob("tables/*"))
    assert left == sorted(combined_table_files(["c45"], nested=False))
    assert {name.split(".")[0][-6:] for name in left} == {"table1", "table6"}


def test_the_heat_map_shows_worths_and_kept_columns(folder):
    panel = worths_figure(CombinedResults.load(folder), Style()).axes[0]
    cells, dots = panel.collections
    gsf = [label.get_text() for label in panel.get_yticklabels()].index("gsf")
    assert list(cells.get_array()[gsf]) == [0.5] + [0] * 7
    assert [x for x, y in dots.get_offsets() if y == gsf] == [1]


def test_the_report_has_a_section_only_with_results(folder):
    assert combined.chapter(folder).sections[0].title == "The second paper's tables"
    assert combined.chapter(folder / "empty").sections == ()
    combined.write_tables(folder / "empty")
    combined.draw_worths(folder / "empty", Style())
    assert not (folder / "empty").exists()
