"""The fit of the whole pile: its shape, what it explains, and what only it can find."""

from dataclasses import replace

import numpy as np
import pytest

from castwell.thermal.as_built import causes
from castwell.thermal.as_built.fitting import prepare
from castwell.thermal.as_built.forward import Fields, Scalars
from castwell.thermal.as_built.priors import Zone
from castwell.thermal.findings import weighing
from castwell.thermal.findings.indications import Indication
from castwell.thermal.processing.known import Known

HOURLY = {"interval": "1 h", "duration": "48 h"}


def values(result, code):
    return [each.values for each in result.messages if each.code == f"thermal.{code}"]


def unrun(analysis):
    return prepare(analysis.pile, analysis.cage, analysis.history, analysis.fit, None, Known())


@pytest.fixture(scope="module")
def uneven(site):
    """A bulge at 4 m, peat from 7 to 8.5 m, a cool truck from 9.5 m down, and a cage 25 mm off centre."""
    widths = ((0, 10), (3, 10), (4, 90), (5, 10))
    return site(
        concrete={"volume": "14.35 m3"},
        simulate=HOURLY
        | {
            "station": [
                {"depth": f"{depth} m", "overbreak": f"{extra} mm", "cage_offset": "25 mm", "azimuth": 90}
                for depth, extra in widths
            ],
            "soil": [{"top": "7 m", "conductivity": "0.6 W/m/K"}, {"top": "8.5 m"}],
            "batch": [{"top": "9.5 m", "placing_temperature": "17 degC"}],
        },
    ).analyse()


def test_the_bore_the_ground_and_the_trucks_are_told_apart(uneven):
    result, built = uneven.result, uneven.result.as_built
    depth = np.array(built.depth_m)
    true = 0.6 + np.interp(depth, [3, 4, 5], [0.01, 0.09, 0.01])
    assert result.verdict == "clear"
    assert np.sqrt(np.mean((built.radius_m - true) ** 2)) < 0.009
    assert np.mean((built.radius_low_m <= true) & (true <= built.radius_high_m)) > 0.8
    assert built.volume_m3[-1] == pytest.approx(14.2, rel=0.02)
    (bulge,) = built.bulges
    assert (bulge.top_m + bulge.bottom_m) / 2 == pytest.approx(4, abs=0.3)
    soil, placing = (np.interp([6, 7.75, 11], depth, each) for each in (built.soil_conductivity_w_mk, built.placing_c))
    assert soil[1] < 0.6 * soil[0]
    assert placing[0] - placing[2] == pytest.approx(3, abs=1)


def test_the_cage_and_the_cover_are_placed(uneven):
    built = uneven.result.as_built
    assert np.median(built.offset_m) == pytest.approx(0.025, abs=0.006)
    assert np.median(built.offset_azimuth_deg) == pytest.approx(90, abs=12)
    assert np.median(built.cover_m) == pytest.approx(0.085, abs=0.01)
    assert np.median(np.subtract(built.wall_m["4"], built.wall_m["2"])) == pytest.approx(0.05, abs=0.012)


def test_the_pile_as_built_gives_the_readings_again(uneven, flawed):
    for analysis, most in ((uneven, 0.25), (flawed.analyse(), 0.35)):
        gap = analysis.resimulated_c - analysis.history.hourly_c
        assert analysis.result.as_built.misfit_k == pytest.approx(np.sqrt(np.nanmean(gap**2)), abs=1e-3)
        assert 0.1 < analysis.result.as_built.misfit_k < most  # the sensors' own offsets are left in


def test_the_derivatives_agree_with_the_finer_solve(uneven):
    fit = unrun(uneven)
    model, scalars = fit.model, fit.scalars[: fit.solved]
    slopes, plain = model.derivatives(fit.fields, scalars), model.at_nodes(model.profiles(fit.fields, scalars))
    for name, nudge in {"radius_m": 0.01, "soil_k": 0.05, "placing_k": 0.5, "cement": 0.02, "pace": 0.02}.items():
        fields = fit.fields.copy()
        fields[Fields._fields.index(name)] += nudge
        change = model.at_nodes(model.profiles(fields, scalars)) - plain
        expected = nudge * getattr(slopes.uniform, name)
        assert np.abs(change - expected)[3:-3].max() < 0.15 * np.abs(change).max(), name
    heat = Scalars._fields.index("heat")
    assert slopes.whole[3:-3, :, heat] == pytest.approx(slopes.uniform.cement[3:-3], rel=0.05, abs=0.05)


def test_a_change_of_ground_is_no_need_for_a_defect_and_a_neck_is(site):
    rock = [{"top": "3 m", "conductivity": "3.5 W/m/K"}, {"top": "4.2 m"}]
    neck = {"kind": "neck", "top": "8 m", "bottom": "9.2 m", "bite": "50 mm"}
    fit = unrun(site(simulate=HOURLY | {"soil": rock, "defect": [neck]}).analyse())
    layer, narrow = Zone("neck", 3, 4.2), Zone("neck", 8, 9.2)
    fit.run([layer, narrow], 3)
    assert causes.need(fit, layer) < 3 < 6 < causes.need(fit, narrow)
    fit.run([narrow], 1)
    assert causes.cause(fit, layer) == "ground"


def test_a_defect_says_what_was_ruled_out_and_takes_the_cover(flawed):
    result = flawed.check()
    (defect,), built = result.defects, result.as_built
    assert len(defect.ruled_out) == 5
    assert np.interp(4.5, built.depth_m, built.cover_m) == 0
    assert np.interp(4.5, built.depth_m, built.radius_m) == pytest.approx(np.sqrt(0.61**2 - 0.24**2), abs=0.03)


@pytest.mark.parametrize("low_m", [0.3, -0.3])
def test_a_wire_that_hangs_off_its_depths_is_no_defect(sound, low_m):
    stated = sound.readings.depth_m - low_m * (sound.readings.wire == 2)
    inside = ((stated > 0) & (stated < 12))[sound.readings.sensor]
    result = sound.check(np.where(inside, sound.values, np.nan), replace(sound.readings, depth_m=stated.clip(0, 12)))
    assert result.verdict == "clear"
    assert list(result.as_built.slips_m.values()) == pytest.approx([0, 0, low_m, 0], abs=0.07)
    assert [each["wire"] for each in values(result, "wire_hangs")] == ["3"]


def test_a_mudline_is_found_where_it_is(site):
    def cased(mudline):
        wet = {"top": "0 m", "bottom": mudline, "casing": True, "surround": "water"}
        return [wet, {"top": mudline, "bottom": "6 m", "casing": True}]

    result = site(segment=cased("3.6 m"), simulate=HOURLY).check(segment=cased("3 m"))
    assert (result.verdict, result.as_built.mudline_m) == ("clear", pytest.approx(3.6, abs=0.12))
    assert values(result, "mudline_moved")[0]["stated_m"] == 3


@pytest.mark.parametrize(
    ("defect", "loss"),
    [
        ({"kind": "neck", "top": "1.5 m", "bottom": "11 m", "bite": "100 mm", "taper": "100 %"}, 0.3),
        ({"kind": "weak_concrete", "top": "6 m", "bottom": "12 m", "cement_lost": "22 %"}, 0.22),
    ],
)
def test_a_long_gentle_loss_is_found(site, defect, loss):
    result = site(simulate=HOURLY | {"defect": [defect]}).check()
    found = max(result.defects, key=lambda each: each.bottom_m - each.top_m)
    assert (found.kind, found.loss) == (defect["kind"], pytest.approx(loss, abs=0.08))
    assert found.bottom_m - found.top_m > 4


def test_what_nothing_explains_is_inconclusive_with_its_depths(sound):
    pulse = 3 * np.sin(sound.hours / 3) * (np.abs(sound.depth - 6) < 0.6)
    result = sound.check(sound.values + pulse)
    assert (result.verdict, result.defects) == ("inconclusive", ())
    (top, bottom), *_ = (each.values["depths_m"] for each in result.weighing("doubt"))
    assert 4.8 < top < bottom < 7.2


def test_a_soft_toe_as_thick_as_the_stated_thinnest_is_not_cleared(site, sound):
    def blind(pile):
        return pile.check(np.where(pile.depth > 11.4, np.nan, pile.values))

    near, far = sound.check().as_built.thinnest_toe_m, blind(sound).as_built.thinnest_toe_m
    assert 0.2 < near < far < 0.8
    for thickness, check in ((near, lambda pile: pile.check()), (far, blind)):
        toe = {"kind": "soft_toe", "top": f"{12 - thickness} m", "bottom": "12 m"}
        assert check(site(simulate=HOURLY | {"defect": [toe]})).verdict != "clear"


@pytest.mark.parametrize(("most", "outcome"), [(0.07, "explained"), (0.15, "suspect")])
def test_an_alarm_that_may_be_serious_is_never_explained_away(flawed, most, outcome):
    (defect,) = flawed.check().defects
    small = defect.model_copy(update={"loss": 0.05, "loss_interval": (0.03, most)})
    assert weighing._outcome(Indication(small, alarm=True, doubt=True), need=1.6, form="cage") == outcome


@pytest.mark.parametrize(("most", "outcome"), [(0.05, "slight"), (0.12, "defect")])
def test_a_small_loss_in_the_core_is_a_remark_only_if_it_cannot_be_serious(flawed, most, outcome):
    (defect,) = flawed.check().defects
    small = defect.model_copy(update={"loss": 0.025, "loss_interval": (0.01, most), "position": "core"})
    assert weighing._outcome(Indication(small, alarm=True, doubt=True), need=9, form="cage") == outcome


@pytest.mark.parametrize(
    ("form", "doubt", "loss", "need", "outcome"),
    [
        ("probe", True, 0.2, 1, "suspect"),
        ("probe", True, 0.05, 1, "explained"),
        ("cage", True, 0.2, 1, "explained"),
        ("axis", False, 0.2, 4.5, "suspect"),
        ("axis", False, 0.2, 3, "nothing"),
        ("axis", False, 0.05, 4.5, "nothing"),
    ],
)
def test_less_than_an_alarm_is_a_suspect_if_it_is_large_and_not_ruled_out(flawed, form, doubt, loss, need, outcome):
    (defect,) = flawed.check().defects
    assert weighing._outcome(Indication(defect.model_copy(update={"loss": loss}), False, doubt), need, form) == outcome


def test_a_long_neck_is_still_looked_for_when_a_lean_length_comes_to_nothing(sound, monkeypatch):
    tried = []
    monkeypatch.setattr(causes, "lean_length", lambda fit: Zone("weak_concrete", 1, 3))
    monkeypatch.setattr(causes, "narrow_length", tried.append)
    assert (sound.check().verdict, len(tried)) == ("clear", 1)
