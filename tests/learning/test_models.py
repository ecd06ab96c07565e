import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import castwell as package
from castwell import echo, load, thermal
from castwell.core.errors import InputError
from castwell.echo.training import dataset, prior
from castwell.echo.training.train import train_model
from castwell.learning import archive
from castwell.learning.prior import Between, Either, Mostly, Prior, Sometimes, Spread

EXAMPLE = Path(package.__file__).parent / "site" / "example"
METHODS = {"thermal": thermal, "echo": echo, "load": load}


@pytest.fixture
def job(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "job")


def changed(model, **ranges):
    """Another model that answers alike."""
    return replace(
        model, weights=model.weights | {"spare": np.ones(1)}, card=model.card | {"prior": model.ranges | ranges}
    )


def test_each_law_has_its_mean():
    laws = {
        "between": Between(1, 3),
        "spread": Spread(1, np.e),
        "mostly": Mostly((0, 2), (0, 10), 0.75),
        "either": Either(0.25, Between(0, 2), Between(4, 6)),
        "sometimes": Sometimes(Between(4, 6), 0.2),
    }
    drawing = Prior(np.random.default_rng(0))
    means = np.mean([list(drawing.draw(laws).values()) for _ in range(8000)], axis=0)
    assert means == pytest.approx([2, np.e - 1, 2, 4, 1], abs=0.08)


@pytest.mark.parametrize("name", ["thermal", "echo"])
def test_a_pile_is_held_against_its_models_ranges_and_not_the_priors(castwell, job, monkeypatch, name):
    def verdict(*options):
        results = json.loads(castwell(name, "check", job, "--json", *options)[1])
        return next(result["verdict"] for result in results if result["pile"] == "P101")

    for file in job.glob(f"{name}/P10[2-9]*"):
        file.unlink()
    model = METHODS[name].load_model()
    diameters = {key: (2.0, 3.0) for key in model.ranges if key.endswith("diameter_m")}
    changed(model, **diameters).save(narrow := job.parent / "narrow.safetensors")
    assert verdict("--model", narrow) == "inconclusive"
    monkeypatch.setattr(f"castwell.{name}.training.prior.RANGES", {})
    assert verdict() == "clear"


def test_a_model_takes_the_ranges_of_its_data(tmp_path, monkeypatch):
    monkeypatch.setattr("castwell.learning.runs.train", lambda task, recipe, checkpoint: fake(checkpoint))

    def fake(checkpoint):
        checkpoint.touch()
        return echo.load_model().weights, [{}]

    dataset.DATASET.write(tmp_path / "data", 200, 1, jobs=1)
    drawn = prior.RANGES["diameter_m"]
    monkeypatch.setitem(prior.RANGES, "diameter_m", (0.1, 9.0))
    train_model(tmp_path / "data", tmp_path / "my.safetensors")
    assert echo.load_model(tmp_path / "my.safetensors").ranges["diameter_m"] == drawn


def test_a_job_names_its_own_models(castwell, job):
    def used(*command):
        piles = json.loads(castwell(*command, job, "--json")[1])
        results = [test for pile in piles for test in (pile["tests"].values() if "tests" in pile else [pile])]
        return {result["provenance"]["model"] for result in results} - {None}

    text, own = (job / "job.toml").read_text() + "\n[load]\n", set()
    for name, method in METHODS.items():
        (model := changed(method.load_model())).save(job / f"{name}.safetensors")
        text = text.replace(f"[{name}]\n", f'[{name}]\nmodel = "{name}.safetensors"\n')
        own.add(model.identifier)
    (job / "job.toml").write_text(text)
    assert used("check") == own
    assert "safetensors" not in castwell("check", job)[2]
    shipped = echo.load_model()
    assert used("echo", "check", "--model", shipped.SHIPPED) == {shipped.identifier}
    shipped.save(job / "echo.safetensors")
    assert used("check") - own == {shipped.identifier}


def test_a_model_is_read_once_until_its_file_changes(tmp_path):
    path, shipped = tmp_path / "my.safetensors", load.load_model()
    shipped.save(path)
    first = load.load_model(path)
    assert load.load_model(str(path)) is first
    archive.record_scores(path, "a command", {"r2": 0.5})
    assert (load.load_model(path).card["scores"]["a command"], first.identifier) == ({"r2": 0.5}, shipped.identifier)
    for method, file, code in ((echo, path, "other_kind"), (load, tmp_path / "lost", "no_file")):
        with pytest.raises(InputError) as caught:
            method.load_model(file)
        assert caught.value.code == f"learning.{code}"


def test_an_option_of_another_kind_of_model_is_refused(castwell):
    status, _, said = castwell("thermal", "evaluate", "--kind", "sections", "--until", "24 h")
    assert (status, "--until" in said) == (2, True)
