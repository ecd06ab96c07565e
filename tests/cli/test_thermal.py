import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import castwell as package
from castwell.concrete.mix_file import read_mix
from castwell.learning import archive
from castwell.thermal import check, load_model, simulate

ROOT = Path(__file__).parents[2]
EXAMPLE, READINGS = ROOT / "examples" / "demo", Path(package.__file__).parent / "site" / "example" / "thermal"


@pytest.fixture
def job(tmp_path):
    folder = Path(shutil.copytree(READINGS, tmp_path / "a job", ignore=shutil.ignore_patterns("[AW]*")))
    for name in ("P101", "P102", "P103", "P104"):
        (folder / f"{name}.toml").write_text(re.sub(r"\.\./.*/", "", (EXAMPLE / f"{name}.toml").read_text()))
    return folder


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_folder_gives_what_was_put_in_and_its_reports(castwell, job, tmp_path):
    status, out, _ = castwell("thermal", "check", job, "--out", tmp_path)
    assert status == 0
    verdicts = re.findall(r"(P10\d) +(\w+)", out)
    assert verdicts == [("P101", "clear"), ("P102", "anomaly"), ("P103", "anomaly"), ("P104", "inconclusive")]
    page = (tmp_path / "P102-thermal.html").read_text(encoding="utf-8")
    assert page.index("Anomaly") < page.index("<img")
    assert page.count("data:image/png;base64,") == page.count("src=") == 6
    assert all(words in page for words in ("inclusion", "neck", "simulated piles only", load_model().identifier))


def test_a_check_loads_no_slow_package_that_it_does_not_use():
    slow = {"scipy.optimize", "scipy.interpolate", "scipy.special", "scipy.ndimage", "matplotlib"}
    script = "import sys; from castwell import thermal; thermal.check(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, EXAMPLE / "P102.toml"], text=True).split()
    assert slow & set(loaded) == set()


def test_json_has_the_fixed_keys_and_matches_the_library(castwell):
    status, out, _ = castwell("thermal", "check", EXAMPLE / "P102.toml", "--json", "--until", "1 day")
    (result,) = json.loads(out)
    assert status == 0
    assert result == check(EXAMPLE / "P102.toml", until_h=24).model_dump(mode="json")
    assert {"kind", "top_m", "bottom_m", "probability", "loss", "loss_interval", "azimuth_deg"} < set(
        result["defects"][0]
    )


def test_a_bare_readings_file_takes_its_pile_from_options(castwell):
    pile = ["--diameter", "59 in", "--length", "13.5 m", "--cover", "10 cm", "--cast", "2026-03-02T15:30"]
    status, out, _ = castwell("thermal", "check", READINGS / "P102.csv", *pile, "--json")
    assert (status, [defect["kind"] for defect in json.loads(out)[0]["defects"]]) == (0, ["inclusion", "neck"])


def test_one_bad_pile_does_not_stop_the_others(castwell, job):
    (job / "P102.csv").write_text("wire,depth_m,time,temperature_c\n1,0.15,2026-03-02T16:00:00,warm\n")
    edit(job / "P103.toml", '"1200 mm"', "1200")
    (job / "mix.toml").write_text('q_max = "300 kJ/kg"')
    status, out, err = castwell("thermal", "check", job, "--json")
    assert (status, [result["pile"] for result in json.loads(out)]) == (2, ["P101", "P104"])
    assert re.search(r"P102\.csv, line 2", err)
    assert re.search(r"P103\.toml, diameter: 1200 has no unit", err)
    assert "mix.toml" not in err


def test_two_piles_of_one_name_never_share_a_report(castwell, job):
    edit(job / "P102.toml", 'name = "P102"', 'name = "P101"')
    status, _, err = castwell("thermal", "check", job)
    assert (status, 'has the name "P101" too' in err) == (2, True)


def test_a_name_stays_text(castwell, job, tmp_path):
    edit(job / "P104.toml", 'name = "P104"', 'name = "../<b>[red]$x$"')
    status, out, _ = castwell("thermal", "check", job / "P104.toml", "--out", tmp_path / "out")
    (page,) = tmp_path.rglob("*.html")
    assert (status, page.parent.name, "../<b>[red]$x$" in out) == (0, "out", True)
    assert "&lt;b&gt;[red]$x$" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check"], "a schedule, a pile file"),
        (["check", "nowhere"], "no such file"),
        (["check", READINGS / "P101.csv"], "--diameter and --length"),
        (["check", EXAMPLE / "P101.toml", "--until", "24"], "--until: 24 has no unit"),
        (["check", EXAMPLE / "P101.toml", "--cover", "440 mm"], "cage doesn't fit"),
        (["check", EXAMPLE / "P101.toml", "--wires", "3"], "wires = 3"),
        (["check", EXAMPLE / "P101.toml", "--model", READINGS / "P101.csv"], "not a pile model"),
        (["check", "--no-such-option"], "no-such-option"),
        (["simulate", EXAMPLE / "P101.toml"], "may hold real readings"),
        (["plan", "--diameter", "5 m"], "knows a diameter of 150 to 4000 mm"),
        (["plan", "--width", "2.8 m"], "width and thickness"),
        (["plan", "--diameter", "2 m", "--cover", "250 mm"], "knows a cover of"),
        (["plan", "--diameter", "1 m", "--probe", "5 h"], "--probe"),
        (["fit-mix", EXAMPLE / "P104.toml", "--out", "unwritten.toml"], "no mix can be fitted"),
        (["train", EXAMPLE, "--out", "unwritten"], "not a folder that"),
        (["study", "--out", "unwritten", "--count", "10"], "500 to"),
    ],
)
def test_refusals_name_their_cause(castwell, arguments, cause):
    status, _, err = castwell("thermal", *arguments)
    assert (status, cause in err) == (2, True)


def test_the_examples_readings_are_what_simulate_writes(castwell, tmp_path):
    assert castwell("thermal", "simulate", EXAMPLE / "P103.toml", "--out", tmp_path / "new.csv")[0] == 0
    new, old = (path.read_text().splitlines() for path in (tmp_path / "new.csv", READINGS / "P103.csv"))
    assert [line.rpartition(",")[0] for line in new] == [line.rpartition(",")[0] for line in old]
    assert [float(line.rpartition(",")[2]) for line in new[1:]] == pytest.approx(
        [float(line.rpartition(",")[2]) for line in old[1:]], abs=0.15
    )


def test_a_mix_saved_from_a_pile_simulates_that_pile(castwell, job):
    assert castwell("thermal", "fit-mix", job / "P101.toml", "--out", job / "mix.toml")[0] == 0
    assert read_mix(job / "mix.toml").tau_h == pytest.approx(15, rel=0.15)
    logged = simulate(job / "P101.toml").temperature_c
    edit(job / "P101.toml", "[concrete]", '[concrete]\nmix = "mix.toml"')
    assert 0 < abs(simulate(job / "P101.toml").temperature_c - logged).mean() < 1.5
    assert check(job / "P101.toml").verdict == "clear"


def test_a_plan_finds_more_with_more_wires(castwell):
    status, out, _ = castwell("thermal", "plan", "--diameter", "2 m", "--json")
    plan = json.loads(out)
    smallest = {(each["wires"], each["central"]): each["smallest_loss"] for each in plan["detection"]}
    assert status == 0
    assert smallest[8, False]["edge"] <= smallest[4, False]["edge"] < 0.1 < smallest[4, False]["core"]
    assert smallest[6, True]["core"] < smallest[6, False]["core"] / 2
    assert 40 < plan["wire_peak_c"] < plan["core_peak_c"] < 20 + 380 * 0.35 / 2.35
    assert plan["best_time_h"]["edge"] < plan["best_time_h"]["core"]


@pytest.fixture
def planned(castwell, monkeypatch):
    """A plan from a few inclusions of two sizes."""
    monkeypatch.setattr("castwell.thermal.planning._PILES_PER_LOSS", 1)
    monkeypatch.setattr("castwell.thermal.planning.LOSSES", np.array([0.07, 0.28]))
    return lambda *options: json.loads(castwell("thermal", "plan", *options, "--json")[1])


def test_a_plans_peak_follows_the_mix_and_the_ground(planned, tmp_path):
    def peak(*options):
        return planned("--diameter", "250 mm", "--cement", "700 kg/m3", *options)["core_peak_c"]

    (tmp_path / "mix.toml").write_text('q_max = "450 kJ/kg"\n', "utf-8")
    warmer = {
        "--mix": tmp_path / "mix.toml",
        "--placing-temperature": "26 degC",
        "--ground-temperature": "20 degC",
        "--soil-conductivity": "1 W/m/K",
        "--soil-heat-capacity": "1.6 MJ/m3/K",
    }
    usual = peak()
    assert [option for option, value in warmer.items() if peak(option, value) < usual + 0.3] == []
    assert planned("--diameter", "250 mm")["core_peak_c"] < usual - 3


def test_a_plan_of_a_panel_finds_less_by_a_late_probe(planned):
    panel = "--width", "2 m", "--thickness", "600 mm"
    logged, probed = (planned(*panel, *more)["detection"] for more in ((), ("--probe", "96 h")))
    assert [(each["wires"], each["central"]) for each in logged] == [(6, False), (8, False)]
    assert logged[0]["smallest_loss"]["joint"] < (probed[0]["smallest_loss"]["joint"] or 1)


@pytest.mark.parametrize(("kind", "count", "figure"), [("piles", 40, "piles"), ("sections", 300, "8 probes: accuracy")])
def test_a_model_can_be_made_and_scored_from_the_command_line(castwell, tmp_path, monkeypatch, kind, count, figure):
    monkeypatch.setattr("castwell.thermal.training.batches._WIRES", (20,))  # one shape compiles once
    monkeypatch.setattr("castwell.thermal.training.batches._LEVELS", (56,))
    data, model = tmp_path / "data", tmp_path / "model.safetensors"
    assert castwell("thermal", "dataset", data, "--kind", kind, "--count", count, "--jobs", 1)[0] == 0
    assert castwell("thermal", "train", data, "--out", model, "--epochs", 2, "--steps", 3)[0] == 0
    scoring = ["--kind", kind, "--model", model, "--count", 4, "--jobs", 1, "--record", "--json"]
    status, out, _ = castwell("thermal", "evaluate", *scoring)
    card = archive.load(model, kind=f"{kind[:-1]} model", version=1)[1]
    assert (status, figure in json.loads(out)) == (0, True)
    assert list(card["scores"].values()) == [json.loads(out)]
    assert f"--count {count}" in card["commands"][0]
    assert [path.name for path in tmp_path.glob("model*")] == ["model.safetensors"]


@pytest.mark.slow
def test_the_shipped_model_reads_piles_unlike_its_training(castwell):
    figures = json.loads(
        castwell("thermal", "evaluate", "--world", "unfamiliar", "--count", 20, "--jobs", 1, "--json")[1]
    )
    assert figures["defects found"] >= 0.85
    assert figures["sound piles called anomaly"] <= 0.1


@pytest.mark.slow
def test_the_study_runs_at_a_small_scale(castwell, tmp_path):
    scale = ["--count", 3000, "--probes", 9, "--epochs", 12, "--folds", 2, "--sizes", "8", "--sizes", "200-50"]
    status, out, _ = castwell("thermal", "study", "--out", tmp_path, *scale, "--json")
    figures, page = json.loads(out), (tmp_path / "study.html").read_text(encoding="utf-8")
    assert status == 0
    assert 0.7 < figures["9 probes, reproduced: accuracy"] < 0.98 < figures["9 probes, castwell: accuracy"]
    assert (page.count("<img"), "200-50" in page, "90th" in page) == (6, True, True)


def imported(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "castwell", *arguments], capture_output=True)
    assert done.returncode == 0
    return set(re.findall(r"\| +(\w+)\r?$", done.stderr.decode(), re.MULTILINE))


def test_help_imports_nothing_heavy_and_a_check_needs_no_jax():
    assert not imported("--help") & {"numpy", "pydantic", "pandas"}
    assert imported("thermal", "check", EXAMPLE / "P101.toml") & {"jax", "matplotlib", "numba"} == {"numba"}


def test_a_plan_and_a_mix_can_be_in_us_units(castwell, job, monkeypatch):
    monkeypatch.setattr("castwell.thermal.planning._PILES_PER_LOSS", 1)
    plan = castwell("thermal", "plan", "--diameter", "30 in", "--until", "24 h", "--units", "us")[1]
    mix = castwell("thermal", "fit-mix", job / "P101.toml", "--out", job / "mix.toml", "--units", "us")[1]
    assert ("°F at the wires" in plan, "3.3 ft tall" in plan, "Btu/lb" in mix) == (True, True, True)
    assert not re.search(r"\d (°C|K|m|kJ/kg)\b", plan + mix)
