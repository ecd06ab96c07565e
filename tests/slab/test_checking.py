"""Limits, verdicts, stripping and hazards, each confirmed by solving the pour that it describes."""

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.slab import check_pour, find_limit
from castwell.slab.rules import usage

COVERED = {"insulation": "0.5 m2 K/W"}


@pytest.mark.parametrize("seed", range(4))
def test_the_limit_passes_and_a_little_more_does_not(planned, seed):
    rng = np.random.default_rng(seed)
    air = rng.uniform(8, 28)
    options = {
        "thickness": f"{rng.uniform(0.5, 6):.2f} m",
        "air": f"{air:.1f} degC",
        "placing": f"{air + rng.uniform(-3, 3):.1f} degC",
    }
    options |= {"base": rng.choice(["soil", "air"]).item(), "slag": rng.uniform(0, 0.6)}
    binder = find_limit(planned(**options), sensitivity=False).binder_kg_m3
    verdicts = [
        check_pour(planned(**options, binder=f"{binder * more} kg/m3"), advise=False).result.verdict
        for more in (1, 1.02, 1.6)
    ]
    assert verdicts == ["pass", "marginal", "fail"]


@pytest.mark.parametrize(
    ("options", "governs"),
    [
        ({"max_temperature": "40 degC"}, "peak_temperature"),
        ({"max_difference": "8 K"}, "difference"),
        ({"base": "rock"}, "cracking"),
    ],
)
def test_each_limit_can_govern(planned, options, governs):
    assert find_limit(planned(**options), sensitivity=False).governs == governs


def test_a_higher_chance_of_cracking_allows_more_heat(planned):
    heats = [
        find_limit(planned(base="rock", probability=p), sensitivity=False).heat_mj_m3 for p in (0.05, 0.5, "100 %")
    ]
    assert heats[0] < heats[1] < heats[2]


@pytest.mark.parametrize("method", ["default", "published"])
def test_cold_concrete_on_hot_ground(planned, method):
    def limit(placing):
        options = {"surface": "18 W/m2/K", "air": "35 degC", "rate": "normal", "placing": f"{placing} degC"}
        return find_limit(planned(**options), method=method, sensitivity=False)

    found = {result.status: result for result in map(limit, range(5, 22))}
    assert found.keys() == {"none", "band", "limit"}
    assert found["none"].heat_mj_m3 is None and found["none"].messages[0].code == "slab.no_heat_passes"
    assert 0 < found["band"].lowest_heat_mj_m3 < found["band"].heat_mj_m3
    assert found["band"].messages[0].code == "slab.less_fails"


def test_a_sensitivity_is_the_limit_of_the_changed_pour(planned):
    moved = {each.input: each for each in find_limit(planned()).sensitivity}
    for name, options in {"thickness": {"thickness": "1.25 m"}, "air and ground": {"air": "13 degC"}}.items():
        assert moved[name].heat_mj_m3 == pytest.approx(
            find_limit(planned(**options), sensitivity=False).heat_mj_m3, abs=0.3
        )
    assert moved["thickness"].shift_mj_m3 > 0 > moved["wind"].shift_mj_m3


def test_the_published_method_refuses_what_it_does_not_cover(planned):
    assert find_limit(planned(base="rock"), sensitivity=False).published is None
    with pytest.raises(InputError, match="only a slab on soil"):
        find_limit(planned(base="rock"), method="published")


def test_the_strip_day_is_the_first_from_which_every_day_is_safe(planned):
    plan = planned(**COVERED, binder="280 kg/m3")
    result = check_pour(plan).result
    day = result.earliest_strip_day
    used = [usage(plan.pour.stripped_at(24.0 * later), plan.given.limits) for later in range(day - 1, day + 20)]
    assert used[0] > 1 >= max(used[1:])
    assert result.verdict == "pass" and result.control_ends_h >= 24 * day


def test_a_peak_that_stripping_cannot_affect_leaves_the_day_to_strip(planned):
    options = {**COVERED, "probability": "100 %"}
    usual, too_hot = (
        check_pour(planned(**options, max_temperature=c), advise=False).result for c in ("90 degC", "45 degC")
    )
    assert (usual.verdict, too_hot.verdict) == ("pass", "fail")
    assert too_hot.earliest_strip_day == usual.earliest_strip_day


def test_only_a_face_with_a_sensor_is_judged_and_the_others_are_shown(planned):
    cap = {"shape": "cap", "width": "2 m", "formwork": "timber", "probability": "100 %", "max_difference": "26 K"}
    every, sides = (check_pour(planned(**cap, sensor_faces=at), advise=False).result for at in (None, "sides"))
    top, side = sides.faces
    assert (top.judged, side.judged) == (False, True) and top.difference_k > side.difference_k + 3
    assert (every.limits[1].value, sides.limits[1].value) == pytest.approx(
        (top.difference_k, side.difference_k), abs=0.05
    )
    assert "slab.other_face" in sides.codes


def test_a_mean_air_temperature_has_its_cold_nights(planned):
    def difference(**air):
        return check_pour(planned(**air), advise=False).result.limits[1].value

    assert difference(air="18 degC") == pytest.approx(difference(air=None, low="13 degC", high="23 degC"))
    assert difference(air="18 degC") > difference(air=None, low="18 degC", high="18 degC") + 1


def test_young_concrete_that_freezes_fails_whatever_the_limits(planned):
    cold = {"air": "-4 degC", "placing": "12 degC", "probability": "100 %", "max_difference": "60 K"}
    result = check_pour(planned(**cold, thickness="0.6 m")).result
    assert {each.verdict for each in result.limits} == {"pass"}
    assert result.verdict == "fail" and "slab.will_freeze" in result.codes
    assert result.changes and all(change.added_insulation_m2k_w for change in result.changes)


def test_daily_stress_above_the_young_strength_is_no_pass(planned):
    desert = {"air": None, "low": "8 degC", "high": "28 degC", "thickness": "0.8 m"}
    result = check_pour(planned(**desert, heat="72 MJ/m3"), advise=False).result
    assert {each.verdict for each in result.limits} == {"pass"}
    assert result.verdict == "marginal" and "slab.daily_stress" in result.codes
    assert find_limit(planned(**desert), sensitivity=False).heat_mj_m3 < 72


def test_a_warm_spell_of_a_weather_file_is_no_day_to_strip(planned, data):
    weather = {"air": None, "weather": data / "weather/723170TYA.CSV", "start": "2026-10-01T07:00"}
    plan = planned(**COVERED, **weather, binder="240 kg/m3", probability="100 %")
    day = check_pour(plan).result.earliest_strip_day
    assert max(usage(plan.pour.stripped_at(24.0 * later), plan.given.limits) for later in range(day, day + 7)) <= 1


def test_a_european_class_gives_its_cylinder_strength(planned):
    assert planned(strength="C32/40").pour.solid == planned(strength="32 MPa").pour.solid
