"""The cache of compiled kernels: where it is, when it is stale, and where it can't be written."""

import runpy
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest

from castwell.concrete import compiled as module


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(module, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def probed(monkeypatch):
    """The folders that numba tries with a temporary file. On Windows, a read-only one would hang."""
    folders, real = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: folders.append(Path(dir)) or real(dir=dir))
    return folders


@pytest.fixture
def run(tmp_path):
    """Multiplies 1 by a factor that another file gives the kernel, and says whether the kernel was in the cache."""
    (install := tmp_path / "install").mkdir()
    (install / "kernel.py").write_text("def scale(values):\n    values[0] *= FACTOR\n")

    def scaled(factor):
        (install / "helper.py").write_text(f"FACTOR = {factor}\n")
        names = {"__name__": "builtins", "FACTOR": runpy.run_path(str(install / "helper.py"))["FACTOR"]}
        exec(compile((install / "kernel.py").read_text(), install / "kernel.py", "exec"), names)
        values, kernel = np.ones(1), module.compiled(names["scale"], allocates=False)
        kernel(values)
        return values[0], bool(kernel.stats.cache_hits)

    return scaled


@pytest.mark.parametrize("newest_checked", [module.NEWEST_CHECKED_NUMBA, (0, 0)])
def test_a_kernel_is_kept_in_the_users_folder_and_loaded_from_it(cache, probed, run, monkeypatch, newest_checked):
    monkeypatch.setattr(module, "NEWEST_CHECKED_NUMBA", newest_checked)
    assert [run(2), run(2)] == [(2, False), (2, True)]
    assert list(cache.rglob("*.nbc")) and all(cache in folder.parents for folder in probed)
    assert numba.config.CACHE_DIR == ""


def test_a_kernel_is_compiled_again_when_another_file_changes(cache, run):
    assert [run(2), run(3)] == [(2, False), (3, False)]


def test_a_kernel_runs_where_no_cache_can_be_written(cache, probed, run):
    cache.write_text("a file, where the folder would be")
    assert [run(2), run(2)] == [(2, False), (2, False)]
    assert not probed


def test_the_shortcuts_have_been_checked_with_the_installed_numba():
    """After an upgrade, raise the version. If the other tests of the solvers then pass, the shortcuts still work."""
    assert numba.version_info.short <= module.NEWEST_CHECKED_NUMBA
