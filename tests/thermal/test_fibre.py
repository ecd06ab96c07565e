"""From a simulated pile, through an instrument's files and the suggested legs, to the verdict."""

import json
import tomllib
from datetime import datetime, timedelta

import numpy as np
import pytest

from castwell.core.pile import read_pile_file
from castwell.core.units import parse
from castwell.thermal import check
from castwell.thermal.processing.legs import suggest_legs
from castwell.thermal.simulation import Simulation
from tests.thermal.fibres import see_by_fibre, write_trace

CAST, HOURS = datetime(2026, 5, 11, 9), np.arange(1, 48, 1.5)
PILE = f"""
diameter = "1200 mm"
length = "12 m"
cast = {CAST.isoformat()}
simulate.defect = [DEFECT]
[thermal]
readings = "traces"
cover = "100 mm"
"""
INCLUSION = '{kind = "inclusion", top = "4 m", bottom = "5 m", azimuth = 100, diameter = "480 mm", distance = "340 mm"}'


def logged(folder, make, defect="", legs=4, **instrument):
    """Writes a pile file and its traces, and gives the true legs."""
    (folder / "traces").mkdir()
    (folder / "P1.toml").write_text(PILE.replace("DEFECT", defect))
    file = read_pile_file(folder / "P1.toml")
    built = file.section("simulate", Simulation).built(file.pile)

    def paths(depth):
        return np.outer(0.5 * np.exp(2j * np.pi * np.arange(legs) / legs), np.ones_like(depth))

    distance, traces, ends = see_by_fibre(built, paths, legs, HOURS, np.random.default_rng(1), **instrument)
    for hours, trace in zip(HOURS.tolist(), traces, strict=True):
        write_trace(make, folder / "traces", CAST + timedelta(hours=hours), distance, trace)
    return np.array(ends)


def add(folder, lines):
    with (folder / "P1.toml").open("a") as file:
        file.write(lines)


@pytest.mark.parametrize(
    ("make", "defect", "units"),
    [("silixa", "", "si"), ("sensornet", INCLUSION, "us"), ("apsensing", INCLUSION, "si"), ("sensortran", "", "si")],
)
def test_the_suggested_legs_lead_to_the_right_verdict(castwell, tmp_path, make, defect, units):
    ends = logged(tmp_path, make, defect)
    status, lines, _ = castwell("thermal", "fibre", tmp_path / "P1.toml", "--units", units)
    suggested = [[parse(leg[end], "m") for end in ("top", "bottom")] for leg in tomllib.loads(lines)["fibre"]]
    assert (status, " ft" in lines) == (0, units == "us")
    np.testing.assert_allclose(suggested, ends, atol=0.25)
    add(tmp_path, lines)
    (result,) = json.loads(castwell("thermal", "check", tmp_path / "P1.toml", "--json")[1])
    assert (result["verdict"], len(result["defects"])) == (("anomaly", 1) if defect else ("clear", 0))
    assert any(name.endswith("(32 files)") for name in result["provenance"]["inputs"])
    assert "thermal.head_unseen" in [each["code"] for each in result["messages"] if each["weight"] == "scope"]
    for found in result["defects"]:
        assert (found["top_m"], found["bottom_m"]) == pytest.approx((4, 5), abs=0.3)
        assert (found["azimuth_deg"], 100 * found["loss"]) == pytest.approx((100, 16), abs=8)


def test_legs_that_are_off_are_pointed_out_and_drawn(castwell, tmp_path):
    legs = [f'{{top = "{top} m", bottom = "{bottom} m"}}' for top, bottom in logged(tmp_path, "silixa") + 1]
    add(tmp_path, f"fibre = [{', '.join(legs)}]")
    result = check(tmp_path / "P1.toml")
    assert (result.verdict, "shows 1.0 m further back" in " ".join(result.reasons)) == ("inconclusive", True)
    assert castwell("thermal", "fibre", tmp_path / "P1.toml", "--out", tmp_path / "legs.png")[0] == 0
    assert (tmp_path / "legs.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "off_m"),
    [
        ({"defect": '{kind = "soft_toe", top = "10.8 m", bottom = "12 m"}'}, 0.25),
        ({"legs": 3}, 0.7),
        ({"legs": 6, "between_m": 0.0}, 0.5),
        ({"step_m": 1.0, "blur_m": 0.8}, 0.5),
    ],
)
def test_legs_are_found_however_the_zones_join(tmp_path, options, off_m):
    ends = logged(tmp_path, "sensortran", **options)
    (course,) = suggest_legs(sorted((tmp_path / "traces").iterdir()), 11.85, 1.2)
    np.testing.assert_allclose([(leg.top_m, leg.bottom_m) for leg in course.legs], ends, atol=off_m)


def test_only_the_stretch_asked_for_is_searched(tmp_path):
    ends = logged(tmp_path, "sensortran")
    (course,) = suggest_legs(sorted((tmp_path / "traces").iterdir()), 11.85, 1.2, (ends[2, 0] - 2, 1000))
    np.testing.assert_allclose([leg.top_m for leg in course.legs], ends[2:, 0], atol=0.25)


def test_a_fibre_with_no_such_zone_gets_no_legs(castwell, shared_data):
    folder = shared_data / "thermal" / "dts" / "apsensing"
    status, out, err = castwell("thermal", "fibre", folder, "--length", "30 m", "--diameter", "1 m")
    assert (status, out, "No warm zone" in err) == (0, "", True)
