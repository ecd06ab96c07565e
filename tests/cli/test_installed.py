"""The command on a machine unlike the developer's: without the extras, and with a Windows code page."""

import io
import json
import sys
from pathlib import Path

import pytest
from cyclopts import App

from castwell.cli import app, main
from castwell.core.errors import InputError, require_extra
from castwell.site.editing.new_job import EXAMPLE

EXAMPLES = Path(__file__).parents[2] / "examples"
LABELS = EXAMPLES / "echo" / "labels.csv"
SECTIONS = ["thermal", "dataset", "sections", "--kind", "sections", "--count", "200", "--jobs", "1"]


def commands(group: App, *names: str):
    yield names
    for name in (name for name in group if not name.startswith("-")):
        yield from commands(group[name], *names, name)


def on_code_page(monkeypatch, *arguments):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    console.seek(0)
    return stop.value.code, console.read()


@pytest.mark.parametrize("command", list(commands(app)), ids=" ".join)
def test_help_prints_on_a_windows_code_page(monkeypatch, command):
    status, text = on_code_page(monkeypatch, *command, "--help")
    assert status == 0 and "Usage: castwell" in text


def test_a_name_outside_the_code_page_does_not_stop_a_result(monkeypatch):
    status, text = on_code_page(monkeypatch, "slab", "check", EXAMPLES / "slab-raft.toml", "--name", "Płyta")
    assert status == 0 and "P?yta: PASS" in text


@pytest.mark.parametrize(
    ("module", "extra", "steps"),
    [
        ("catboost", "study", [["slab", "study", "study"]]),
        ("optuna", "study", [["slab", "study", "study"]]),
        ("catboost", "study", [["slab", "predict", "surrogate.safetensors"]]),
        ("jax", "train", [SECTIONS, ["thermal", "train", "sections", "--out", "model.safetensors"]]),
        ("distributed", "cluster", [[*SECTIONS, "--scheduler", "unused"]]),
        (
            "sklearn",
            "classifier",
            [["echo", "learn", EXAMPLES / "echo", "--labels", LABELS, "--out", "site.classifier"]],
        ),
        ("numba.cuda", "cuda", [[*SECTIONS, "--device", "cuda"]]),
        ("segyio", "segy", [["echo", "check", "E1.sgy", "--diameter", "0.6 m", "--length", "12 m"]]),
    ],
)
def test_a_missing_extra_is_named_with_its_install_command(castwell, monkeypatch, tmp_path, module, extra, steps):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    Path("E1.sgy").write_bytes(bytes(3225) + b"\5" + bytes(1000))
    status, _, err = [castwell(*step) for step in steps][-1]
    assert status == 2 and f'pip install ".[{extra}]"' in err


def test_a_pattern_that_the_shell_left_gives_each_of_its_piles(castwell):
    status, out, _ = castwell(
        "echo", "check", EXAMPLES / "echo" / "none*.toml", EXAMPLES / "echo" / "?01.toml", "--json"
    )
    assert status == 2 and [result["pile"] for result in json.loads(out)] == ["E01"]
    status, out, _ = castwell("echo", "check", EXAMPLE / "echo" / "P10?.csv", "--diameter", "0.9 m", "--json")
    assert status == 0 and [result["pile"] for result in json.loads(out)] == ["P101", "P102", "P105", "P106"]


def test_an_extra_that_is_too_old_to_import_is_named_too(monkeypatch, tmp_path):
    (tmp_path / "old_cuda.py").write_text("from numba import what_it_no_longer_has")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError) as refusal:
        require_extra("old_cuda", "cuda")
    assert refusal.value.code == "install.extra"
