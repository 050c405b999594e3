"""The notebooks run, and were committed with a clean run's outputs."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = sorted(Path(__file__).parent.parent.glob("notebooks/*.ipynb"))
pytestmark = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def assert_it_ran_cleanly(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert "error" not in {output.output_type for output in outputs}
    printed = "\n".join(output.get("text") or output.data.get("text/plain", "") for output in outputs)
    assert printed
    assert not re.findall(r".*(?:site-packages|:tensorflow:).*", printed)  # a library's warning or log
    return printed


def test_it_is_stored_small_and_with_its_outputs(path):
    printed = assert_it_ran_cleanly(nbformat.read(path, as_version=4))
    assert not re.findall(r"synthetic|(?<!\S)/\w+/", printed)  # a quick run, or its author's paths
    assert path.stat().st_size < 250_000


@pytest.mark.slow
def test_it_runs_offline(path, tmp_path, monkeypatch):
    monkeypatch.setenv("NMT_KERAS_QUICK", "1")
    monkeypatch.setenv("NMT_KERAS_DATA", str(tmp_path / "downloads"))
    client = nbclient.NotebookClient(
        nbformat.read(path, as_version=4), timeout=900, resources={"metadata": {"path": tmp_path}}
    )
    assert_it_ran_cleanly(client.execute())
    assert not list(tmp_path.glob("downloads/*"))
