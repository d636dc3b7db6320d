import re
import subprocess
import sys

import nbclient
import nbformat
import pytest


@pytest.mark.parametrize("name", ["tour", "p2life", "epidemic"])
def test_a_notebook_runs_and_shows_pictures(name, root):
    notebook = nbformat.read(root / "examples" / f"{name}.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600).execute()
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})}
    assert {"image/png", "text/html"} <= shown


def test_the_examples_of_the_manual_run(root):
    examples = re.findall(r"```python\n(.*?)```", (root / "docs" / "python.md").read_text(), re.DOTALL)
    assert len(examples) > 4
    subprocess.run([sys.executable, "-c", "\n".join(examples)], check=True)


def test_importing_loads_nothing_heavy():
    script = "import ashlab, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"tqdm", "pandas", "scipy", "networkx", "dask", "pettingzoo", "concurrent.futures"} & set(loaded)
