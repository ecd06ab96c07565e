import os
from pathlib import Path

import pytest

from castwell.cli import main

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin, and the other test processes need the cores


@pytest.fixture
def shared_data():
    """Real files from instruments and laboratories, where the checkout has them beside it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data files are not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def firm_folder(tmp_path_factory, monkeypatch):
    """In place of the folder in which whoever runs the tests keeps their firm's files."""
    folder = tmp_path_factory.getbasetemp() / "no firm"
    monkeypatch.setenv("CASTWELL_HOME", str(folder))
    return folder


@pytest.fixture
def castwell(capsys):
    """Runs the command, and gives its exit status, its output and its messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
