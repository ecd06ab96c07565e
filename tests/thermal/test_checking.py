import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

from castwell.concrete.mix import Mix
from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.report.blocks import Plot
from castwell.report.html import render_html
from castwell.thermal import ThermalResult
from castwell.thermal.method import THERMAL
from castwell.thermal.report.pages import report


def test_a_sound_pile_is_clear_and_says_what_it_would_have_found(sound):
    result = sound.check()
    assert (result.verdict, result.reasons, result.defects, result.screened, result.unseen) == ("clear", (), (), (), ())
    assert 0.02 <= result.smallest_loss.at_cage <= result.smallest_loss.in_core < 0.26
    assert result.look_again_h is None
    assert ThermalResult.model_validate_json(result.model_dump_json()) == result


def test_an_inclusion_is_placed_and_sized(flawed):
    result = flawed.check()
    (defect,) = result.defects
    assert (result.verdict, defect.kind, defect.position) == ("anomaly", "inclusion", "cage")
    assert (defect.top_m, defect.bottom_m) == pytest.approx((4, 5), abs=0.2)
    assert defect.azimuth_deg == pytest.approx(100, abs=10)
    assert defect.distance_m == pytest.approx(0.34, abs=0.08)
    assert defect.loss_interval[0] < 0.16 < defect.loss_interval[1] < defect.loss_interval[0] + 0.15
    assert defect.volume_m3 == pytest.approx(np.pi * 0.24**2, rel=0.3)


@pytest.mark.parametrize(
    ("defect", "loss"),
    [
        ({"kind": "neck", "top": "6 m", "bottom": "7 m", "bite": "80 mm"}, 0.25),
        ({"kind": "weak_concrete", "top": "3 m", "bottom": "4.2 m", "cement_lost": "45 %"}, 0.45),
        ({"kind": "weak_concrete", "top": "3 m", "bottom": "7 m", "cement_lost": "45 %"}, 0.45),
        ({"kind": "soft_toe", "top": "11.4 m", "bottom": "12 m"}, 1.0),
        ({"kind": "inclusion", "top": "7 m", "bottom": "8 m", "diameter": "600 mm"}, 0.25),
        ({"kind": "inclusion", "top": "0 m", "bottom": "0.9 m", "diameter": "500 mm", "distance": "340 mm"}, 0.17),
    ],
)
def test_each_kind_is_told_apart(site, defect, loss):
    (found,) = site(simulate={"defect": [defect]}).check().defects
    assert found.kind == defect["kind"]
    assert found.loss == pytest.approx(loss, abs=0.09)
    assert (found.top_m, found.bottom_m) == pytest.approx([float(defect[k][:-2]) for k in ("top", "bottom")], abs=0.35)


def test_a_long_pile_is_read_to_its_toe(site):
    defects = [{"kind": "neck", "top": f"{top} m", "bottom": f"{top + 1} m", "bite": "90 mm"} for top in (14, 41)]
    result = site(length="45 m", simulate={"defect": defects, "interval": "2 h"}).check()
    assert [defect.top_m for defect in result.defects] == pytest.approx([14, 41], abs=0.25)


@pytest.mark.parametrize(
    "planned",
    [
        {"segment": [{"top": "9 m", "bottom": "12 m", "diameter": "1050 mm"}]},
        {"segment": [{"top": "0 m", "bottom": "3 m", "diameter": "1350 mm", "casing": True}]},
        {"segment": [{"top": "0 m", "bottom": "3 m", "surround": "water", "casing": True}]},
        {"segment": [{"top": "0 m", "bottom": "2 m", "surround": "air", "casing": True}]},
        {"thermal": {"azimuths": {"A": 10, "B": 80, "C": 170, "D": 230, "E": 300}, "central": "F"}},
        {"simulate": {"spacing": "0.6 m", "interval": "2 h"}},
        {"simulate": {"spacing": "0.125 m", "blur": "0.25 m"}},
        {"simulate": {"mix": {"delay": "10 h", "slow_share": 0.4}, "duration": "96 h"}},
        {"simulate": {"station": [{"depth": f"{5 + n} m", "overbreak": f"{120 * (n == 1)} mm"} for n in range(3)]}},
    ],
)
def test_what_is_planned_or_harmless_is_no_defect(site, planned):
    result = site(**planned).check()
    assert (result.verdict, result.reasons, result.screened) == ("clear", (), ())


def test_the_answer_turns_and_mirrors_with_the_wires(flawed):
    (plain,) = flawed.check().defects
    (other,) = flawed.check(thermal={"azimuths": {"1": 30, "2": 300, "3": 210, "4": 120}}).defects
    assert other.azimuth_deg == pytest.approx((30 - plain.azimuth_deg) % 360, abs=0.1)
    assert other.loss == pytest.approx(plain.loss, abs=1e-3)


def test_the_cage_and_the_mix_are_recovered(site):
    station = {"depth": "0 m", "overbreak": "15 mm", "cage_offset": "35 mm", "azimuth": 250}
    result = site(simulate={"station": [station], "mix": {"q_max": "400 kJ/kg", "tau": "19 h", "beta": 0.9}}).check()
    assert np.median(result.cage.offset_m) == pytest.approx(0.035, abs=0.008)
    assert np.median(result.cage.offset_azimuth_deg) == pytest.approx(250, abs=8)
    assert np.median(result.cage.cover_m) == pytest.approx(0.115 - 0.035 * np.cos(np.radians(20)), abs=0.012)
    mix = result.mix
    for (low, high), truth in ((mix.q_max_interval, 400), (mix.tau_interval, 19), (mix.beta_interval, 0.9)):
        assert low < truth < high < 1.7 * low


def test_a_young_pile_shows_its_defect_and_says_when_to_look_again(flawed, sound):
    assert flawed.check(until_h=16).verdict == "anomaly"
    assert 20 <= sound.check(until_h=14).look_again_h <= 42
    early = sound.check(until_h=5)
    assert (early.verdict, early.look_again_h) == ("inconclusive", 24)


def test_later_readings_have_no_say_in_an_early_check(sound):
    assert sound.check(np.where(sound.hours > 24, 0.5, sound.values), until_h=24) == sound.check(until_h=24)


def test_a_pile_too_cool_all_over_is_not_clear(site, sound):
    lean = site(simulate={"mix": {"cement": "190 kg/m3"}}).check()
    assert (lean.verdict, "thermal.too_cool" in lean.codes) == ("inconclusive", True)
    assert "thermal.too_cool" in sound.check(mix=Mix(q_max_kj_kg=560)).codes


def test_a_fault_too_long_to_have_a_sound_neighbour_is_not_clear(site):
    weak = {"kind": "weak_concrete", "top": "16 m", "bottom": "36 m", "cement_lost": "50 %"}
    assert site(length="36 m", simulate={"defect": [weak], "interval": "2 h"}).check().verdict != "clear"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda s: s.values * 1.8 + 32, "unlikely_start misfit"),
        (lambda s: 25 + 10 * np.sin(s.hours / 4) + s.values / 50, "misfit"),
        (lambda s: 15 + (s.values - 15) / 20, "never_warm"),
        (lambda s: np.where(s.hours < 30, np.nan, s.values), "late_start"),
        (lambda s: np.where(s.hours % 6 == 0, s.values, np.nan), "untrained_interval"),
        (lambda s: np.where(abs(s.hours - 20) < 3, s.values, np.nan), "too_short"),
        (lambda s: np.where(s.depth > 7, np.nan, s.values), "blind"),
        (lambda s: np.where(s.depth > 11, np.nan, s.values), "short_of_toe"),
        (lambda s: np.where(s.wire > 1, np.nan, s.values), "blind"),
        (lambda s: np.where((s.hours > 7) & (s.hours < 55), np.nan, s.values), "gap"),
        (lambda s: 0 * s.values - 127, "nothing_read"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_inconclusive_and_still_has_a_report(sound, spoil, cause):
    analysis = sound.analyse(spoil(sound))
    assert analysis.result.verdict == "inconclusive"
    assert {f"thermal.{code}" for code in cause.split()} & set(analysis.result.codes)
    assert "Inconclusive" in render_html(report(analysis))


def test_a_central_wire_that_was_not_named_is_pointed_out(site):
    result = site(thermal={"central": "5"}).check(thermal={"central": None})
    (doubt, *_) = result.weighing("doubt")
    assert (result.verdict, doubt.code, doubt.values["wire"]) == ("inconclusive", "thermal.warm_wire", "5")


def test_a_pile_outside_the_training_is_not_judged(site):
    result = site(diameter="250 mm", thermal={"cover": "60 mm"}).check()
    assert (result.verdict, result.codes[0]) == ("inconclusive", "thermal.untrained_diameter")
    assert result.effective_radius is not None


def test_a_broken_wire_leaves_a_clear_that_names_the_depths(sound):
    result = sound.check(np.where((sound.wire == 1) & (sound.depth > 6), np.nan, sound.values))
    (part,) = result.unseen
    assert (result.verdict, part.top_m, part.bottom_m) == ("clear", pytest.approx(6.3), 12)
    assert "wire 2" in part.why


def test_the_effective_radius_follows_the_volume_and_the_temperature(sound, flawed):
    air = {"effective_radius": {"head": {"temperature": "14 degC"}}}
    plain = sound.check(concrete={"volume": "15 m3"}, thermal=air).effective_radius
    assert np.mean(plain.radius_m) == pytest.approx(np.sqrt(15 / (np.pi * 12)), rel=1e-3)
    assert np.ptp(plain.radius_m) < 0.05  # with both ends corrected
    bare = {"time": "20 h", "head": {"apply": False}, "toe": {"apply": False}}
    raw = flawed.check(thermal={"effective_radius": bare}).effective_radius
    by_level = flawed.values[flawed.hours == 20].reshape(4, -1).mean(0)
    assert raw.time_h == 20
    assert raw.radius_m == pytest.approx(0.6 * by_level / by_level.mean(), abs=0.002)


@pytest.mark.parametrize(
    ("met", "breached"),
    [
        ({"max_temperature": "70 degC"}, {"max_temperature": "48 degC"}),
        ({"min_cover": "50 mm"}, {"min_cover": "170 mm"}),
        ({"min_radius": "550 mm"}, {"min_radius": "660 mm"}),
    ],
)
def test_a_breached_limit_prevents_clear(sound, met, breached):
    assert sound.check(thermal={"limits": met}).verdict == "clear"
    result = sound.check(thermal={"limits": breached})
    assert (result.verdict, "limit.breached" in result.codes) == ("anomaly", True)


def test_extra_concrete_never_widens_a_casing(site):
    pile = site(segment=[{"top": "0 m", "bottom": "6 m", "casing": True}])
    practice = pile.check(concrete={"volume": f"{np.pi * 6 * (0.6**2 + 0.66**2):.2f} m3"}).effective_radius
    radius, cased = np.array(practice.radius_m, float), np.array(practice.depth_m) < 6
    assert 0.59 < np.nanmean(radius[cased]) <= np.nanmax(radius[cased]) <= 0.6
    assert np.nanmean(radius[~cased]) == pytest.approx(0.66, abs=0.002)


def test_a_planned_step_breaches_no_limit(site):
    socket = site(segment=[{"top": "9 m", "bottom": "12 m", "diameter": "1050 mm"}])
    assert socket.check(thermal={"limits": {"min_cover": "70 mm", "max_radius_loss": "6 %"}}).verdict == "clear"


def test_a_limit_that_cannot_be_checked_prevents_clear(sound):
    told = {"limits": {"min_effective_radius": "550 mm"}, "effective_radius": {"time": "200 h"}}
    assert sound.check(thermal=told).verdict == "inconclusive"


def test_a_missing_wire_keeps_its_place_round_the_ring(flawed):
    readings = flawed.readings
    kept, sensors = flawed.wire > 0, readings.wire > 0
    rest = {"wire": readings.wire[sensors] - 1, "depth_m": readings.depth_m[sensors], "hours": readings.hours[kept]}
    rest |= {"sensor": readings.sensor[kept] - (~sensors).sum(), "temperature_c": readings.temperature_c[kept]}
    (defect,) = flawed.check(readings=replace(readings, wires=("2", "3", "4"), **rest)).defects
    assert defect.azimuth_deg == pytest.approx(100, abs=20)


def test_wires_with_their_own_depths_and_clocks_agree(flawed, site):
    finer = site(simulate=flawed.data["simulate"] | {"spacing": "0.1 m", "interval": "10 min"})
    own_depth = np.rint(finer.depth * 10 - 0.5) % 3 == finer.wire % 3
    own_clock = np.rint(finer.hours * 6) % 3 == (finer.wire + 1) % 3
    sensors = np.unique(finer.readings.sensor[own_depth])
    kept, full = own_depth & own_clock, finer.readings
    layout = {"wire": full.wire[sensors], "depth_m": full.depth_m[sensors], "hours": full.hours[kept]}
    thinned = replace(
        full, **layout, sensor=np.searchsorted(sensors, full.sensor[kept]), temperature_c=finer.values[kept]
    )
    (defect,) = finer.check(readings=thinned).defects
    assert (defect.top_m, defect.loss) == (pytest.approx(4, abs=0.3), pytest.approx(0.16, abs=0.06))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda r: replace(r, depth_m=-r.depth_m), "thermal.outside_the_pile"),
        (lambda r: replace(r, hours=r.hours + 24 * 31), "thermal.outside_the_time"),
        (lambda r: replace(r, hours=r.hours - 24 * 31), "thermal.outside_the_time"),
    ],
)
def test_readings_that_belong_to_no_such_pile_are_refused(sound, change, cause):
    with pytest.raises(InputError) as refused:
        sound.check(readings=change(sound.readings))
    assert refused.value.code == cause


def test_depths_run_from_the_head_as_tested(flawed):
    told = {"length": "11 m", "head_elevation": "99 m", "thermal": {"head_elevation": "100 m", "instrument": "L7"}}
    result = flawed.check(**told)
    assert (result.head_m, result.instrument, result.age_h, result.defects) == (-1, "L7", 60, flawed.check().defects)


def test_the_strip_is_each_wire_at_the_time_that_the_report_draws(flawed):
    analysis = flawed.analyse()
    strip, time = THERMAL.strip(analysis), analysis.result.effective_radius.time_h
    assert (strip.title, list(strip.lines)) == (f"Temperature at {time:g} h", [f"wire {n}" for n in "1234"])
    assert strip.lines["wire 2"] == pytest.approx(flawed.values[(flawed.wire == 1) & (flawed.hours == time)], abs=0.2)


def test_wires_named_by_the_compass_are_placed_by_it(flawed):
    (defect,) = flawed.check(readings=replace(flawed.readings, wires=("E", "S", "W", "N"))).defects
    assert defect.azimuth_deg == pytest.approx(190, abs=10)


def test_a_report_in_us_units_has_no_metric_quantity(flawed):
    limits = {"min_cover": "4 in", "min_radius": "23 in", "max_temperature": "100 degF"}
    with showing("us"):
        analysis = flawed.analyse(
            np.where(flawed.depth > 11, -127, flawed.values), units="us", thermal={"limits": limits}
        )
    blocks = report(analysis).blocks
    drawn = [text.get_text() for block in blocks if isinstance(block, Plot) for text in block.figure.findobj(Text)]
    words = " | ".join([*drawn, *map(str, blocks)]).replace("in °C at", "")
    assert re.search(r"from 1[23]\.\d", words)
    assert not re.findall(r".{20}(?:\d |\(|\| )(?:m|mm|m³|K|°C|kg|kJ)(?![a-z])", words)
