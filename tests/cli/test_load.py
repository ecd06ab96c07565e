import json
import re
import shutil
from functools import partial
from pathlib import Path

import pytest

from castwell.load import load_model
from castwell.load.study.experiment import simulate_piles
from castwell.load.training.table import write_tests


@pytest.fixture
def run(castwell):
    return partial(castwell, "load")


@pytest.fixture
def site(tmp_path):
    return shutil.copytree(Path(__file__).parents[2] / "examples" / "load", tmp_path / "site")


def test_the_examples_and_one_bad_pile(run, site, tmp_path):
    (site / "T4.toml").write_text('diameter = "600 mm"\nlength = "14 m"\n[load]\nreadings = "lost.csv"')
    status, out, err = run("check", site, "--json", "--units", "us", "--out", tmp_path / "out")
    results = json.loads(out)
    assert [result["verdict"] for result in results] == ["clear", "anomaly", "clear"]
    assert status == 2 and "lost.csv: there is no such file" in err
    assert results[1]["stiffness"]["stiffness_mn"] == pytest.approx(33930, rel=0.02)  # as simulated
    for name, heading in (("T1", "SPT formulas"), ("T2", "Transfer curves"), ("T3", "Equivalent top-down curve")):
        page = re.sub(
            r"<style>.*?</style>|<[^>]*>", " ", (tmp_path / "out" / f"{name}-load.html").read_text("utf-8"), flags=re.S
        )
        assert heading in page and not re.search(r"\d (kN|kPa|m|GN)\b", page)


def test_bare_readings(run, site):
    options = ["--diameter", "1.2 m", "--length", "48 m", "--proof-load", "1400 tonnes", "--fit-points", "10-16"]
    status, out, _ = run("check", site / "T1.csv", *options, "--spt", site / "BH1.csv", "--json")
    (result,) = json.loads(out)
    assert (status, result["verdict"], result["criteria"]["chin"]["points"][0]) == (0, "clear", 10)
    assert (result["criteria"]["davisson"]["load_kn"], result["criteria"]["davisson"]["status"]) == (
        None,
        "not_reached",
    )
    status, _, err = run("check", site / "T1.csv", *options, "--axial-stiffness", "36 MN")
    assert status == 2 and "modulus of 0.0318 GPa" in err


def test_simulate_keeps_readings_unless_told(run, site):
    before = (site / "T3.csv").read_text()
    assert run("simulate", site / "T3.toml")[0] == 2
    status, _, err = run("simulate", site / "T3.toml", "--overwrite")
    assert (
        status == 0 and "truly carried 263" in err and len((site / "T3.csv").read_text().split()) == len(before.split())
    )


def test_a_schedule_is_written_once(run, tmp_path):
    assert run("schedule", "quick", "--out", tmp_path / "ours.toml")[0] == 0
    assert run("schedule", "quick")[1] == (tmp_path / "ours.toml").read_text()
    assert run("schedule", "proof", "--out", tmp_path / "ours.toml")[0] == 2


def test_chart(run, tmp_path):
    options = ["--width", "2.8 m", "--thickness", "0.8 m", "--toe-n", "50", "--cell-depth", "50 m"]
    status, out, err = run("chart", "8 m", "20 m", "45 m", *options, "--json", "--out", tmp_path)
    near, far, outside = json.loads(out)
    assert status == 0 and "trained on simulations" in err and (tmp_path / "chart.html").exists()
    assert all(near[way]["mean_kpa"][-1] > far[way]["mean_kpa"][-1] for way in ("network", "load_transfer"))
    assert outside["network"] is None and "outside its range" in outside["refusal"]


def test_dataset_train_and_evaluate(run, tmp_path):
    model = tmp_path / "model.safetensors"
    assert run("dataset", tmp_path / "data", "--count", 300, "--jobs", 1)[0] == 0
    assert run("train", tmp_path / "data", "--out", model, "--epochs", 1, "--steps", 60)[0] == 0
    status, out, _ = run("evaluate", "--model", model, "--count", 8, "--record", "--json")
    assert status == 0 and json.loads(out)["fit_r2"] > 0.5 and json.loads(out)["network_coverage"] > 0.5
    assert list(load_model(model).card["scores"].values()) == [json.loads(out)]


def test_a_firms_own_tests(run, site, tmp_path):
    table, model = tmp_path / "tests.csv", tmp_path / "own.safetensors"
    write_tests(table, simulate_piles(1)[:14])
    status, out, _ = run("train", table, "--out", model, "--network", "paper", "--json")
    paper = json.loads(out)["paper"]
    assert status == 0 and paper["by_point"] > 0.9 > paper["by_pile"]
    network = json.loads(run("check", site / "T1.toml", "--model", model, "--json")[1])[0]["base"][-1]
    assert "trained on 14 of your own tests" in network["basis"]
    assert run("train", table, "--out", table)[0] == 2
    write_tests(table, simulate_piles(1)[:3])
    assert "needs at least 5" in run("train", table, "--out", model)[2]


def test_study(run, tmp_path):
    status, out, _ = run("study", "--splits", 20, "--loops", 20_000, "--json", "--out", tmp_path)
    figures = json.loads(out)
    assert (status, figures["piles"], figures["points"]) == (0, 86, 1137)
    assert figures["by_point_test_r2"] > figures["by_pile_test_r2"]
    assert sum(value for name, value in figures.items() if "importance" in name) == pytest.approx(1, abs=1e-3)
    assert "Design charts" in (tmp_path / "study.html").read_text("utf-8")
