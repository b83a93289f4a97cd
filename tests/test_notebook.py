"""A real Jupyter kernel, in which DuckDB behaves differently."""

import nbformat
from nbclient import NotebookClient

from tests.tables import base_table

CELLS = [
    "import explanet; result = explanet.explain('rows.csv', 'y'); result",
    "result.drivers",
    "result.intervene(1, by='y > 5')",
    "explanet.Workspace('workspace').sql('SELECT 6 * 7 AS answer').answer[0]",
]


def test_a_result_shows_in_a_notebook(tmp_path):
    base_table().to_csv(tmp_path / "rows.csv", index=False)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    result, drivers, removal, answer = (cell.outputs[-1].data for cell in notebook.cells)
    assert "g = 'a'" in result["text/plain"]
    assert "<iframe" in result["text/html"]
    assert "<th>effect</th>" in drivers["text/html"]
    assert removal["text/plain"].endswith("explained away: 100%")
    assert "42" in answer["text/plain"]
