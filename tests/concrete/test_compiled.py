"""The cache of compiled kernels, where the install or the user's folder can't be written to."""

import tempfile

import numba
import numpy as np
import pytest

from castwell.concrete import compiled as module


def double(values):
    values[0] *= 2


def run():
    values, kernel = np.ones(1), module.compiled(double, allocates=False)
    kernel(values)
    assert values[0] == 2
    return kernel.stats


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(module, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.delattr(tempfile, "TemporaryFile")  # on Windows, it never returns from a read-only folder
    return tmp_path / "cache"


def test_a_kernel_is_kept_in_the_users_folder_and_loaded_from_it(users_folder):
    assert not run().cache_hits
    assert run().cache_hits and list(users_folder.rglob("*.nbc"))


def test_a_kernel_runs_where_no_cache_can_be_written(users_folder):
    users_folder.write_text("a file, where the folder would be")
    assert not run().cache_hits and not run().cache_hits
