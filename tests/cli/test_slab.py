import json
from pathlib import Path

import pandas as pd
import pytest

from castwell.cli import main
from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import write_mix
from castwell.slab import heat_limit

EXAMPLES = Path(__file__).parents[2] / "examples"
RAFT, TABLE = EXAMPLES / "slab-raft.toml", EXAMPLES / "slab-table.csv"
SLAB = ["--thickness", "1.5 m", "--placing", "18 degC", "--air", "20 degC", "--strength", "30 MPa"]


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["slab", *map(str, arguments)])
        return stopped.value.code, *capsys.readouterr()

    return command


def test_limit_from_options(run):
    status, out, _ = run("limit", *SLAB)
    assert status == 0
    for words in (
        "allowed 28-day heat",
        "kg/m³",
        "governed by",
        "published limit",
        "placing temperature",
        "published curve",
    ):
        assert words in " ".join(out.split())


@pytest.mark.parametrize("method", ["default", "published"])
def test_a_table_gives_what_the_library_does(run, tmp_path, method):
    status, out, _ = run("limit", TABLE, "--method", method, "--json", "--out", tmp_path / "limits.csv")
    expected = heat_limit(pd.read_csv(TABLE), method)
    assert status == 0
    assert [row["heat_mj_m3"] for row in json.loads(out)] == pytest.approx(expected, abs=0.2)
    assert pd.read_csv(tmp_path / "limits.csv").heat_mj_m3.tolist() == pytest.approx(expected, abs=0.2)


def test_a_bad_row_does_not_stop_the_others(run, tmp_path):
    text = "Name;Thickness (ft);Air (°F);Insulation (m2 K/W)\n=A1;5,0;68;0,5\nB;50;68;\n"
    (tmp_path / "slabs.csv").write_text(text, encoding="cp1252")
    options = ["--placing", "60 degF", "--strength", "4000 psi", "--method", "published"]
    status, _, err = run("limit", tmp_path / "slabs.csv", *options, "--out", tmp_path / "out.csv")
    assert status == 2 and "slabs.csv, line 3: thickness: 15.24 m is outside" in err
    assert pd.read_csv(tmp_path / "out.csv").name.tolist() == ["'=A1"]


def test_a_heading_can_say_percent(run, tmp_path):
    (tmp_path / "slabs.csv").write_text("Fly ash (%),Cracking probability [%],slag\n25,1,0.1\n")
    (row,) = json.loads(run("limit", tmp_path / "slabs.csv", *SLAB, "--json", "--no-sensitivity")[1])
    options = ["--fly-ash", "0.25", "--slag", "10 %", "--probability", "0.01", "--name", "line 2"]
    assert [row] == json.loads(run("limit", *SLAB, *options, "--json", "--no-sensitivity")[1])


def test_check_writes_the_plan(run, tmp_path):
    (tmp_path / "log.csv").write_text("time_h,core_c,top_c\n0,16,16\n5,18,17\n10,22,19\n15,27,21\n")
    options = ["--name", "<b>$A", "--units", "us", "--readings", tmp_path / "log.csv", "--out", tmp_path]
    status, out, _ = run("check", RAFT, *options)
    page = next(tmp_path.glob("*-plan.html")).read_text(encoding="utf-8")
    assert status == 0 and "<b>$A: PASS" in out and "<b>" not in page
    for words in ("158.0 °F", "Placing temperature", "Blanket on the top", "Sensors", "Control ends", "Measured"):
        assert words in page


def test_options_override_the_file(run):
    _, out, _ = run("check", RAFT, "--air", "15 degC", "--strip", "3 days", "--json")
    (result,) = json.loads(out)
    assert result["verdict"] == "fail" and (
        min(result["series"]["air_c"]),
        max(result["series"]["air_c"]),
    ) == pytest.approx((10, 20), abs=0.1)
    assert result["earliest_strip_day"] > 3 and all(change["strip_day"] > 3 for change in result["changes"])


def test_a_mix_file_sets_the_heat(run, tmp_path):
    mix = Mix(cement_kg_m3=250, q_max_kj_kg=300)
    write_mix(tmp_path / "mix.toml", mix, "a test")
    (result,) = json.loads(run("check", *SLAB, "--mix", tmp_path / "mix.toml", "--json")[1])
    assert result["heat_mj_m3"] == pytest.approx(0.25 * mix.released_kj_kg(672), abs=0.01)
    assert "mix.toml" in result["provenance"]["inputs"]


def test_a_mix_file_without_its_cement_needs_the_binder(run, tmp_path):
    write_mix(tmp_path / "mix.toml", Mix(), "a calorimeter", ["q_max_kj_kg", "tau_h", "beta"])
    status, _, err = run("check", *SLAB, "--mix", tmp_path / "mix.toml")
    assert status == 2 and "give the binder content" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["limit"], "--thickness"),
        (["limit", *SLAB, "--shape", "wall"], "a wall needs its height"),
        (["limit", *SLAB, "--wind", "5"], "has no unit"),
        (["limit", *SLAB, "--formwork", "plywood"], "meets the air only at its top"),
        (["limit", *SLAB, "--strip", "3 days"], "nothing to strip"),
        (["limit", *SLAB, "--probability", "5"], "not between 0 and 1"),
        (["limit", *SLAB, "--probability", "1"], '"100 %" to accept cracks'),
        (["limit", *SLAB, "--ground", "-40 degC"], "-40 degC is outside"),
        (["limit", EXAMPLES / "slab-raft-log.csv"], "no column or option gives the thickness"),
        (["limit", TABLE, "--out", TABLE], "this is an input"),
        (["check", *SLAB], "give the binder content"),
        (["check", RAFT, "--strip", "2 h"], "slab-raft.toml, cover 1: this cover goes on at 22 h"),
        (["check", "absent.toml"], "absent.toml: there is no such file"),
        (["study", "folder", "--trials", "0"], "--trials"),
    ],
)
def test_refusals(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "") and message in err


def test_an_unknown_switch_is_not_said_to_be_a_known_option(castwell):
    status, _, said = castwell("slab", "check", "raft.toml", "--jsn")
    assert status == 2
    assert "--jsn" in said and "no such option" in said
