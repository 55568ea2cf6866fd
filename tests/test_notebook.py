"""The example notebook runs in a real kernel, and ends in a paper's table, figure and citation."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[1] / "examples/paper.ipynb"


@pytest.mark.slow
def test_from_a_selector_to_a_papers_table(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {cell.id: cell.outputs[-1] for cell in notebook.cells if cell.get("outputs")}
    assert "Your selector correlated is in place" in shown["run"].data["text/html"]
    assert "image/png" in shown["plot"].data
    assert (tmp_path / "scores.pdf").stat().st_size
    assert shown["table"].text.count(r"\begin{table}") == 1
    assert "Not citable" in shown["table"].text
    assert "@misc{featforge" in shown["cite"].text
