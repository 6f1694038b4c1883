import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["extractive", "model"])
def test_the_notebook_runs_in_a_real_kernel(repository, tmp_path, request, monkeypatch, engine):
    if engine == "model":
        request.getfixturevalue("bedrock")
    # A kernel that the developer has registered as "python3" may be another environment's.
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    shutil.copytree(repository / "examples", tmp_path, dirs_exist_ok=True)
    notebook = nbformat.read(repository / "examples/quickstart.ipynb", as_version=4)
    notebook.cells[1].source = notebook.cells[1].source.replace('"extractive"', repr(engine))

    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert re.findall(r"(\w+): (?:complete|partial), with [1-9]", printed) == ["invoke", "ainvoke"]
    assert re.search(r"sq_001 found [1-9]", printed)
    assert "'Revenue': 101600000" in printed
    assert "$698,000 should be $968,000" in printed
    report, grid, audit = (output.data["text/html"] for output in outputs if "data" in output)
    assert "service quality" in report
    assert "$101.6 million" in grid
    assert "$968,000" in audit
    assert "service quality" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "peers.xlsx").exists()
    assert "$968,000" in (tmp_path / "checked.html").read_text()
