import importlib.util
import json
import os
import threading
import time
import tracemalloc
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.learning import archive, campaign
from castwell.learning.campaign import Campaign
from castwell.thermal.sections import problem
from castwell.thermal.sections.dataset import DATASET

NOISE = Campaign("noise", count=23, seed=4, shard_size=5)


@contextmanager
def refused(code):
    with pytest.raises(InputError) as caught:
        yield
    assert caught.value.code == f"learning.{code}"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def noise(rng, count, width=3):
    return {"values": rng.random((count, width))}


def test_a_killed_campaign_resumes_to_the_same_bytes(tmp_path):
    calls = []

    def fragile(rng, count):
        calls.append(count)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return noise(rng, count)

    campaign.run(NOISE, noise, tmp_path / "whole", jobs=1)
    with pytest.raises(KeyboardInterrupt):
        campaign.run(NOISE, fragile, tmp_path / "killed", jobs=1)
    with refused("unfinished"):
        list(campaign.shards(tmp_path / "killed", "noise"))
    campaign.run(NOISE, fragile, tmp_path / "killed", jobs=1)
    assert calls == [5, 5, 5, 5, 5, 3]
    assert contents(tmp_path / "killed") == contents(tmp_path / "whole")
    assert len(np.unique(np.vstack([shard["values"] for shard in campaign.shards(tmp_path / "whole", "noise")]))) == 69


def test_another_campaign_is_never_mixed_in(tmp_path):
    campaign.run(NOISE, noise, tmp_path, jobs=1)
    with refused("other_campaign"):
        campaign.run(Campaign("noise", 23, 5, 5), noise, tmp_path, jobs=1)
    with refused("other_dataset"):
        list(campaign.shards(tmp_path, "piles"))


@pytest.mark.parametrize("digested", [True, False], ids=["version 2", "version 1"])
def test_cases_of_another_prior_are_never_reused(tmp_path, monkeypatch, digested):
    dataset = replace(DATASET, shard_size=2, first_ranges=dict(problem.RANGES))
    dataset.write(tmp_path, 4, 1, jobs=1)
    whole = contents(tmp_path)
    (tmp_path / "shard-000001.safetensors").unlink()
    if not digested:
        manifest = {"name": "sections", "count": 4, "seed": 1, "shard_size": 2, "version": 1}
        (tmp_path / "campaign.json").write_text(json.dumps(manifest))
    with monkeypatch.context() as edited:
        edited.setitem(problem.RANGES, "radius_m", (0.3, 2.0))
        with refused("other_prior"):
            dataset.write(tmp_path, 4, 1, jobs=1)
        assert tuple(dataset.open(tmp_path, 4).ranges["radius_m"]) == (0.3, 1.2)
    dataset.write(tmp_path, 4, 1, jobs=1)
    assert contents(tmp_path) == whole


def test_a_change_to_a_priors_code_counts_and_a_comment_does_not(tmp_path):
    def write(name, code):
        (path := tmp_path / f"{name}.py").write_text(f"RANGES = {{}}\n{code}\n")
        spec = importlib.util.spec_from_file_location(name, path)
        spec.loader.exec_module(prior := importlib.util.module_from_spec(spec))
        campaign.Dataset("noise", noise, 5, [prior], {}).write(tmp_path / "data", 5, 1, jobs=1)

    write("first", "SHARE = 0.2")
    write("remarked", "SHARE = 0.20  # a fifth")
    with refused("other_prior"):
        write("changed", "SHARE = 0.3")


def test_memory_does_not_grow_with_the_campaign(tmp_path):
    peaks = []
    for count in (4, 40):
        tracemalloc.start()
        campaign.run(Campaign("noise", count, 1, 1), partial(noise, width=100_000), tmp_path / str(count), jobs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_ragged_cases_survive_packing():
    cases = [{"a": np.arange(2 * n).reshape(n, 2), "b": np.ones(3 - n)} for n in (2, 0, 3)]
    for before, after in zip(cases, campaign.unpack(campaign.pack(cases)), strict=True):
        assert all(np.array_equal(before[name], after[name]) for name in before)


def test_an_archive_of_another_kind_or_version_is_refused(tmp_path):
    path = tmp_path / "file"
    archive.save(path, {"a": np.ones(2)}, {"note": "kept"}, kind="shard", version=2)
    archive.record_scores(path, "a command", {"accuracy": 0.5})
    assert archive.load(path, kind="shard", version=2)[1]["scores"] == {"a command": {"accuracy": 0.5}}
    for kind, version, code in (("model", 2, "other_kind"), ("shard", 1, "other_version")):
        with refused(code):
            archive.load(path, kind=kind, version=version)
    path.write_bytes(path.read_bytes()[:-3])
    with refused("damaged"):
        archive.load(path, kind="shard", version=2)


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_data(tmp_path):
    distributed = pytest.importorskip("distributed")
    DATASET.write(tmp_path / "local", 60, 3, jobs=1)
    many, killed = Campaign("noise", count=60, seed=4, shard_size=5), []
    campaign.run(many, noise, tmp_path / "whole", jobs=1)

    def slow(rng, count):
        time.sleep(0.2)
        return {"values": rng.random((count, 3))}

    def kill_midway(worker):
        while len(list((tmp_path / "shaken").glob("shard*"))) < 3:
            time.sleep(0.01)
        os.kill(worker, 9)
        killed.append(len(list((tmp_path / "shaken").glob("shard*"))))

    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster:
        DATASET.write(tmp_path / "remote", 60, 3, scheduler=cluster.scheduler_address)
        threading.Thread(target=kill_midway, args=[cluster.workers[0].pid], daemon=True).start()
        campaign.run(many, slow, tmp_path / "shaken", scheduler=cluster.scheduler_address)
    assert 3 <= killed[0] < len(many.shards)
    assert contents(tmp_path / "shaken") == contents(tmp_path / "whole")
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")
