import json
import shutil
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile

from castwell.echo import load_model, read_recording
from castwell.site.record.entries import Outcome
from castwell.site.record.history import History


@pytest.fixture
def run(castwell):
    return partial(castwell, "echo")


@pytest.fixture
def site(run, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples" / "echo", tmp_path / "site")
    for pile in folder.glob("*.toml"):
        assert run("simulate", pile, "--overwrite")[0] == 0
    return folder


def test_the_example_site_and_one_bad_pile(run, site):
    (site / "E07.toml").write_text('diameter = "600 mm"\nlength = "14 m"\n[echo]\nreadings = "lost.csv"')
    status, out, err = run("check", site, "--json")
    verdicts = [result["verdict"] for result in json.loads(out)]
    assert verdicts == ["clear", "clear", "anomaly", "clear", "anomaly", "inconclusive"]
    assert status == 2 and "lost.csv: there is no such file" in err and "wave speed is 38" in err


def test_reports_change_no_result(run, site, tmp_path):
    piles = site / "E02.toml", site / "E06.toml"
    assert run("check", *piles, "--json", "--out", tmp_path / "out")[:2] == run("check", *piles, "--json")[:2]
    assert "Dynamic stiffness" in (tmp_path / "out" / "E02-echo.html").read_text()
    assert "Of 2 piles: 1 clear" in (tmp_path / "out" / "echo-site.html").read_text()


def test_bare_wav_files_under_one_name_with_no_length(run, site):
    blows = read_recording(site / "E01.csv").blows
    for number, blow in enumerate(blows / np.abs(blows).max() / 2):
        soundfile.write(site / f"{number}.wav", blow, 25_000)
    (result,) = json.loads(run("check", *site.glob("*.wav"), "--name", "W", "--diameter", "24 in", "--json")[1])
    assert (result["blows_used"], result["design_length_m"]) == (5, None)
    assert result["toe_ms"] == pytest.approx(28 / 3.86, rel=0.01)


def test_learning_a_site_pile_by_pile(run, site, tmp_path):
    labels, saved = tmp_path / "labels.csv", tmp_path / "site.classifier"
    labels.write_text("Pile;Class\nE01;Sound\nE02;sound\nE04;\n")
    assert run("learn", site, "--labels", labels, "--out", saved, "--reference", "E01", "--peaks", 3)[0] == 0
    assert json.loads(run("classify", site / "E03.toml", "--classifier", saved, "--json")[1])[0]["status"] == "new"
    labels.write_text("pile,label\nE03,neck\n")
    assert "2 Sound, 1 neck" in run("learn", site, "--labels", labels, "--out", saved)[2]
    assert "neck" in run("classify", site / "E03.toml", "--classifier", saved)[1]


@pytest.mark.slow
def test_confirmed_piles_teach_the_classifier_and_the_network(run, site, tmp_path):
    pytest.importorskip("optax")
    history, found = History(site), {"source": "coring", "at": datetime(2026, 3, 2)}
    for pile, kind, top, bottom in [
        ("E01", None, None, None),
        ("E03", "neck", 5, 5.8),
        ("E04", None, 0, 3),
        ("E02", None, None, None),
    ]:
        with history.recording([pile]) as journal:
            journal.add(pile, "outcome", outcome=Outcome(pile=pile, kind=kind, top_m=top, bottom_m=bottom, **found))
    status, _, err = run("learn", "--confirmed", site, "--out", tmp_path / "site.classifier", "--peaks", 3)
    assert status == 0 and "2 sound, 1 neck" in err and "to be sound: E04" in err
    data, model = tmp_path / "data", tmp_path / "model.safetensors"
    assert run("dataset", data, "--count", 200, "--jobs", 1)[0] == 0
    status, _, err = run("train", data, "--out", model, "--confirmed", site, "--steps", 3)
    refined = load_model(model)
    assert status == 0 and refined.card["confirmed"]["piles"] == ["E01", "E02", "E03", "E04"]
    assert refined.card["commands"][:-2] == load_model().card["commands"] and "confirmed" in refined.card["last_epoch"]
    (result,) = json.loads(run("check", site / "E03.toml", "--model", model, "--json")[1])
    assert (result["verdict"], result["provenance"]["model"]) == ("anomaly", refined.identifier)


@pytest.mark.slow
def test_the_study(run, tmp_path):
    lines = json.loads(run("study", "--sites", 1, "--json", "--out", tmp_path)[1])
    best = {
        line["validated"]: line["fine_knn"]
        for line in lines
        if (line["classes"], line["features"]) == ("defect", "bands")
    }
    assert len(lines) == 24 and best["paper"] == 93.3 and best["by blow"] > best["by pile"]
    assert "Accuracy by pile" in (tmp_path / "study.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "a pile file"),
        (["check", "E01.csv"], "needs --diameter"),
        (["check", "E01.toml", "--wave-speed", "4 m/s"], "outside 2000 to 6000"),
        (["check", "E01.toml", "--model", "E01.csv"], "damaged"),
        (["simulate", "E01.toml"], "--overwrite"),
        (["train", ".", "--out", "m"], "not a folder that"),
        (["train", ".", "--out", "m", "--confirmed", "."], "castwell confirm"),
        (["learn", ".", "--out", "c"], "--labels"),
        (["evaluate", "--count", "0"], "--count"),
        (["dataset", "d", "--jobs", "0"], "--jobs"),
        (["study", "--seed", "-1"], "--seed"),
        (["study", "--scatter", "nan"], "--scatter"),
        (["learn", ".", "--labels", "E01.csv", "--out", "c"], "header"),
    ],
)
def test_refusals(run, site, monkeypatch, arguments, message):
    monkeypatch.chdir(site)
    status, _, err = run(*arguments)
    assert status == 2 and message in err
