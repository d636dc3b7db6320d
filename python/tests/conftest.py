import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def command():
    """Runs the program, and gives its JSON."""

    def run(words):
        program = os.environ.get("ASHLAB", ROOT / "target" / "debug" / "ashlab")
        return json.loads(subprocess.check_output([program, *words.split(), "--json"]))

    return run
