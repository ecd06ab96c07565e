"""A clear must be earned: by limits that were really tested, and by a record that agrees with what is stated."""

from dataclasses import replace

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.thermal import rules
from castwell.thermal.cage import Cage
from castwell.thermal.result import Sensitivity

SOFT_TOE = {"kind": "soft_toe", "top": "11.5 m", "bottom": "12 m"}
NECK = {"kind": "neck", "top": "7 m", "bottom": "8 m", "bite": "90 mm", "lopsided": 0.8, "azimuth": 270}
CORE = {"kind": "inclusion", "top": "7 m", "bottom": "8 m", "diameter": "600 mm"}


def statuses(result):
    return [limit.status for limit in result.limits]


def test_a_peak_temperature_is_not_met_before_the_peak(sound):
    told = {"limits": {"max_temperature": "70 degC"}}
    whole, early = sound.check(thermal=told), sound.check(until_h=14, thermal=told)
    assert (whole.verdict, statuses(whole), whole.limits[0].tested_until_h) == ("clear", ["met", "met"], 60)
    assert (early.verdict, statuses(early)) == ("inconclusive", ["untested", "untested"])
    forecast = early.limits[1].lacking.values
    assert forecast["forecast_c"] == pytest.approx(whole.peak.core_c, abs=3)
    assert statuses(sound.check(until_h=forecast["until_h"] + 6, thermal=told)) == ["met", "met"]
    assert sound.check(until_h=14, thermal={"limits": {"max_temperature": "30 degC"}}).verdict == "anomaly"


def test_a_peak_that_fell_in_a_gap_was_not_read(sound):
    peak = sound.check().peak.time_h
    result = sound.check(
        np.where(abs(sound.hours - peak) < 8, np.nan, sound.values), thermal={"limits": {"max_temperature": "70 degC"}}
    )
    assert (result.verdict, result.limits[0].lacking.code) == ("inconclusive", "thermal.peak_not_read")


def test_the_usual_ends_are_scope_and_a_blind_length_is_not(sound):
    told = {"limits": {"max_radius_loss": "6 %", "max_effective_radius_loss": "6 %"}}
    whole = sound.check(thermal=told)
    tested = {limit.key: limit.tested_m for limit in whole.limits}
    assert whole.verdict == "clear"
    assert tested == {"max_radius_loss": (0.15, 11.85), "max_effective_radius_loss": (1.35, 11.85)}
    assert {"thermal.assessed", "thermal.radius_leaves_out"} <= {each.code for each in whole.weighing("scope")}
    holed = np.where(abs(sound.depth - 6) < 0.7, np.nan, sound.values)
    assert sound.check(holed).verdict == "clear"
    for limit in sound.check(holed, thermal=told).limits:
        assert (limit.status, limit.lacking.values["depths_m"]) == ("untested", pytest.approx([5.5, 6.5], abs=0.25))


def test_the_cores_estimate_meets_a_limit_only_with_its_whole_interval(site, sound):
    wired = site(thermal={"central": "centre"}).check().peak
    assert (wired.core_c, wired.core_interval) == (wired.measured_c, None)
    peak = sound.check().peak
    low, high = peak.core_interval
    assert peak.measured_c < low < wired.measured_c < high
    for limit_c, status in ((low - 0.5, "breached"), (peak.core_c + 0.5, "untested"), (high + 0.5, "met")):
        assert statuses(sound.check(thermal={"limits": {"max_temperature": f"{limit_c} degC"}})) == ["met", status]


def test_a_wire_that_has_a_place_and_no_readings_is_named(sound):
    result = sound.check(thermal={"azimuths": {"1": 0, "2": 90, "3": 180, "4": 270, "5": 315}})
    assert result.values_of("thermal.wires_unread") == {"wires": ["5"]}


def test_a_limit_with_nothing_to_hold_it_against_is_listed_as_untested(sound):
    told = {"limits": {"min_radius": "550 mm", "min_cover": "50 mm", "max_temperature": "70 degC"}}
    assert statuses(sound.check(0 * sound.values - 127, thermal=told)) == ["untested"] * 4


@pytest.mark.parametrize(
    ("share", "verdict", "code"),
    [(0.5, "anomaly", "short"), (0.93, "inconclusive", "low"), (0.98, "clear", ""), (2.2, "inconclusive", "over")],
)
def test_the_volume_must_suit_the_hole(sound, share, verdict, code):
    result = sound.check(concrete={"volume": f"{share * np.pi * 0.36 * 12:.2f} m3"})
    assert (result.verdict, f"volume.{code}" in result.codes) == (verdict, bool(code))


def test_sensors_just_below_the_stated_toe_are_used(site, sound):
    (defect,) = site(simulate={"defect": [SOFT_TOE]}).check(length="11.45 m").defects
    assert defect.kind == "soft_toe"
    result = sound.check(length="11.6 m")
    assert (result.verdict, result.screened, "thermal.deeper_toe" in result.codes) == ("clear", (), True)
    assert "thermal.below_toe" in sound.check(length="11 m").codes


@pytest.mark.parametrize(
    "change",
    [
        lambda values, rng: values,
        lambda values, rng: 1.01 * values + 0.3,
        lambda values, rng: values + rng.normal(0, 0.06, values.shape),
    ],
)
def test_a_wire_that_copies_another_is_named(sound, change):
    values = sound.values.reshape(4, -1).copy()
    values[2] = change(values[0], np.random.default_rng(1))
    (doubt,) = sound.check(values.ravel()).weighing("doubt")
    assert (doubt.code, doubt.values["wires"]) == ("thermal.copied_wires", ["1", "3"])


def test_the_sudden_heat_of_a_fast_mix_is_no_shared_noise(sound):
    history, rng = sound.analyse(until_h=14).history, np.random.default_rng(1)
    wires, depths, hours = history.hourly_c.shape
    set_h = 7 + 2 * np.sin(history.depth_m)[:, None]
    field = 50 + 30 * np.tanh((np.arange(hours) - set_h) / 2) + rng.normal(0, 0.05, (wires, depths, hours))
    assert not rules.copied_wires(replace(history, hourly_c=field))
    field[2] = 1.01 * field[0]
    assert [each.values["wires"] for each in rules.copied_wires(replace(history, hourly_c=field))] == [["1", "3"]]


def test_neighbours_that_screening_drops_are_the_engineers_to_leave_out(sound):
    assert sound.check(np.where(sound.at(2, 6.15), 12.0, sound.values)).verdict == "clear"
    flooded = np.where((sound.wire == 1) & (abs(sound.depth - 6) < 0.5), 12.0, sound.values)
    assert [each.code for each in sound.check(flooded).weighing("doubt")] == ["thermal.silenced"]
    aside = sound.check(flooded, thermal={"leave_out": [{"wire": 2, "top": "5.5 m", "bottom": "6.5 m"}]})
    assert (aside.verdict, "thermal.left_out" in aside.codes) == ("clear", True)


def test_the_scope_says_what_a_missing_wire_costs(sound):
    assert "thermal.between_wires" not in sound.check().codes
    smallest = sound.check(np.where((sound.wire == 1) & (sound.depth > 10), np.nan, sound.values)).smallest_loss
    assert smallest.between_wires > smallest.at_cage


def copied(pile, rng):
    values = pile.values.reshape(4, -1).copy()
    source, *others = rng.permutation(4)[: rng.integers(2, 5)]
    values[others] = values[source] + rng.normal(0, rng.choice([0, 0.03]), values[others].shape)
    return {"values": values.ravel()}


def moved(pile, **scales):
    return {
        "readings": replace(
            pile.readings, **{key: change(getattr(pile.readings, key)) for key, change in scales.items()}
        )
    }


def cut(pile, lost, value=np.nan):
    return {"values": np.where(lost, value, pile.values)}


SPOILS = {
    "Fahrenheit as Celsius": lambda pile, rng: {"values": pile.values * 1.8 + 32},
    "Celsius as Fahrenheit": lambda pile, rng: {"values": (pile.values - 32) / 1.8},
    "one wire in Fahrenheit": lambda pile, rng: cut(pile, pile.wire == rng.integers(4), pile.values * 1.8 + 32),
    "feet as metres": lambda pile, rng: moved(pile, depth_m=lambda depth: depth * rng.choice([0.3048, 3.281])),
    "days as hours": lambda pile, rng: moved(pile, hours=lambda hours: hours * rng.choice([1 / 24, 60])),
    "cast on another day": lambda pile, rng: moved(pile, hours=lambda hours: hours + rng.choice([-24, -12, 12, 24])),
    "radius as diameter": lambda pile, rng: {"diameter": rng.choice(["600 mm", "2400 mm"])},
    "length too short": lambda pile, rng: {"length": f"{rng.uniform(10.5, 11.8):.2f} m"},
    "wires swapped": lambda pile, rng: {"values": pile.values.reshape(4, -1)[rng.permutation(4)].ravel()},
    "upside down": lambda pile, rng: {"values": pile.values.reshape(4, 40, -1)[:, ::-1].ravel()},
    "wires copied": copied,
    "a wire dropped": lambda pile, rng: cut(pile, pile.wire == rng.integers(4)),
    "a wire stuck": lambda pile, rng: cut(pile, pile.wire == rng.integers(4), 20.0),
    "cut short in time": lambda pile, rng: cut(pile, pile.hours > rng.uniform(2, 16)),
    "cut short in depth": lambda pile, rng: cut(pile, pile.depth > rng.uniform(3, 11.3)),
    "cut short as a file": lambda pile, rng: cut(
        pile, np.arange(len(pile.values)) > rng.uniform(0.3, 0.9) * len(pile.values)
    ),
}


@pytest.fixture(scope="module")
def bad_piles(site):
    lens = {
        "kind": "inclusion",
        "top": "4 m",
        "bottom": "5 m",
        "azimuth": 270,
        "diameter": "480 mm",
        "distance": "380 mm",
    }
    piles = [site(simulate={"defect": [each], "interval": "1 h"}) for each in (lens, NECK, CORE, SOFT_TOE)]
    assert {pile.check().verdict for pile in piles} == {"anomaly"}
    return piles


@pytest.mark.parametrize("spoil", SPOILS)
def test_spoiling_one_input_never_clears_a_bad_pile(bad_piles, spoil):
    rng = np.random.default_rng(list(SPOILS).index(spoil))
    for pile in bad_piles:
        try:
            assert pile.check(**SPOILS[spoil](pile, rng)).verdict != "clear", pile.data["simulate"]["defect"]
        except InputError as error:
            assert error.code.startswith("thermal.")


def test_cover_is_counted_from_the_steel_and_is_not_met_beside_weak_concrete(site, sound):
    wires, steel = (
        sound.check(thermal={"limits": {"min_cover": "50 mm"}, "steel_outside": size}).limits[0]
        for size in ("0 mm", "100 mm")
    )
    assert (wires.status, steel.status) == ("met", "breached")
    assert wires.value - steel.value == pytest.approx(0.1, abs=0.01)
    weak = site(simulate={"defect": [{"kind": "weak_concrete", "top": "5 m", "bottom": "6 m", "cement_lost": "50 %"}]})
    (limit,) = weak.check(thermal={"limits": {"min_cover": "50 mm"}}).limits
    assert (limit.status, limit.lacking.code) == ("untested", "thermal.weak_at_cage")


def test_a_short_cage_is_cleared_over_its_length_only_if_it_was_meant_to_be_short(sound):
    upper = np.where(sound.depth < 8, sound.values, np.nan)
    result = sound.check(upper, thermal={"cage_length": "8 m", "limits": {"max_radius_loss": "6 %"}})
    assert (result.verdict, result.cage_length_m, result.limits[0].tested_m[1]) == ("clear", 8, 7.95)
    assert {"thermal.base_unseen", "thermal.no_stated_heat"} <= {*result.codes}
    assert sound.check(upper).verdict == "inconclusive"


@pytest.mark.parametrize(("radius_m", "at_cage", "coarse"), [(0.6, 0.05, True), (1.0, 0.05, False), (1.0, 0.12, True)])
def test_less_is_asked_of_the_core_of_a_wide_shaft(radius_m, at_cage, coarse):
    cage = Cage(np.arange(6) * np.pi / 3, radius_m - 0.1, 0.1)
    smallest = Sensitivity(at_cage=at_cage, in_core=0.6, between_wires=at_cage)
    assert bool(rules.too_coarse(smallest, "cage", cage, None)) == coarse
