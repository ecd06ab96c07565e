"""Augered piles, short cages, probes, panels and wide shafts; and the models that users trained before them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from castwell.core.pile import pile_file_from
from castwell.learning.campaign import unpack
from castwell.thermal import load_model, simulate
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal
from castwell.thermal.model import features, network
from castwell.thermal.training import batches, dataset
from castwell.thermal.training.prior import ThermalPrior

NECK = {"kind": "neck", "top": "4 m", "bottom": "5 m", "bite": "70 mm"}
WALL = {"width": "2.8 m", "thickness": "800 mm"}
FACES = {"positions": {str(n): [f"{1.2 * (n % 3 - 1)} m", f"{0.3 if n < 3 else -0.3} m"] for n in range(6)}}


def checked(size, thermal, *defects, model=None, **world):
    world = {"interval": "1 h", "duration": "48 h", "defect": list(defects)} | world
    data = {"length": "9 m", "concrete": {"cement": "420 kg/m3"}, "thermal": {"readings": "P1.csv"} | thermal}
    file = pile_file_from(data | size | {"simulate": world}, Path("P1.toml"))
    readings = simulate(file, refinement=1.0)
    return analyse_readings(file.pile, file.section("thermal", Thermal), readings, model=model).result


@pytest.mark.parametrize(
    ("size", "thermal", "world"),
    [
        ({"diameter": "500 mm"}, {}, {}),
        ({"diameter": "600 mm"}, {"cover": "100 mm", "wires": 2}, {}),
        ({"diameter": "1200 mm"}, {"cover": "100 mm", "cage_length": "6.5 m"}, {}),
        ({"diameter": "1200 mm"}, {"cover": "100 mm"}, {"read_at": "22 h"}),
        ({"diameter": "1200 mm"}, {"cover": "100 mm"}, {"read_at": ["15 h", "23 h", "40 h"]}),
        ({"diameter": "3600 mm"}, {"cover": "150 mm", "central": "centre"}, {}),
        (WALL, FACES, {"neighbour": [{"warmer": "10 K"}]}),
    ],
    ids=["centre wire", "two wires", "short cage", "probe", "three probings", "wide shaft", "panel"],
)
def test_each_foundation_is_cleared_when_sound_and_shows_its_neck(size, thermal, world):
    neck = NECK | {"position": ["0 m", "0.3 m"], "bite": "140 mm"} if size is WALL else NECK  # a panel loses one face
    sound, necked = checked(size, thermal, **world), checked(size, thermal, neck, **world)
    assert (sound.verdict, sound.reasons, necked.verdict) == ("clear", (), "anomaly")
    (defect,) = necked.defects
    assert (defect.top_m, defect.bottom_m) == pytest.approx((4, 5), abs=0.35)
    before, after = (np.interp(4.5, each.as_built.depth_m, each.as_built.radius_low_m) for each in (sound, necked))
    assert 0.02 < before - after < 0.14


def test_a_short_cage_is_judged_to_its_end_and_no_further():
    size, thermal = {"diameter": "900 mm"}, {"cover": "100 mm", "cage_length": "5 m"}
    deep = NECK | {"top": "7 m", "bottom": "8 m", "bite": "110 mm"}
    result = checked(size, thermal, deep)
    assert (result.verdict, result.as_built.thinnest_toe_m) == ("clear", None)
    assert [(part.top_m, part.bottom_m) for part in result.unseen] == [(pytest.approx(5.2, abs=0.3), 9)]
    (defect,) = checked(size, thermal | {"central": "centre"}, deep).defects
    assert defect.top_m == pytest.approx(7, abs=0.35)


def test_with_one_wire_on_the_axis_a_limit_on_cover_is_held_against_the_centre_bar():
    size, told = {"diameter": "450 mm"}, {"limits": {"min_cover": "75 mm"}}
    sound = checked(size, told)
    assert (sound.verdict, "thermal.cover_to_the_bar" in sound.codes) == ("clear", True)
    assert sound.limits[0].value == pytest.approx(0.225, abs=0.02)
    assert checked(size, told, NECK).limits[0].lacking.code == "thermal.weak_at_cage"
    assert checked({"diameter": "200 mm"}, {"limits": {"min_cover": "130 mm"}}).limits[0].status == "breached"


def test_one_wire_on_the_axis_does_not_show_the_cover_to_a_cage():
    result = checked({"diameter": "450 mm"}, {"limits": {"min_cover": "75 mm"}, "cage_length": "9 m"})
    assert (result.verdict, result.limits[0].lacking.code) == ("inconclusive", "thermal.no_wire_at_cover")
    assert checked({"diameter": "450 mm"}, {"limits": {"min_cover": "0 mm"}, "cage_length": "9 m"}).verdict == "clear"


@pytest.mark.parametrize(
    ("reach_m", "verdict", "judged_to_m"),
    [(12, "clear", None), (10, "inconclusive", None), (8, "clear", 8), (6, "inconclusive", 8)],
)
def test_a_lone_central_wire_is_judged_to_the_toe_only_if_it_goes_on_below_the_cage(
    site, reach_m, verdict, judged_to_m
):
    augered = site(diameter="500 mm", thermal={"cover": None})
    result = augered.check(np.where(augered.depth < reach_m, augered.values, np.nan), thermal={"cage_length": "8 m"})
    assert (result.verdict, result.cage_length_m) == (verdict, judged_to_m)


def test_a_panels_inclusion_is_placed_on_its_face():
    pocket = {"kind": "inclusion", "top": "4 m", "bottom": "5 m", "diameter": "700 mm", "position": ["1.1 m", "-0.3 m"]}
    (defect,) = checked(WALL, FACES, pocket).defects
    assert defect.place_m == pytest.approx((1.05, -0.2), abs=0.3)
    assert defect.place_m[1] < 0


def test_the_loss_that_is_promised_in_a_panels_core_shows_midway_between_its_wires():
    share = checked(WALL, FACES).smallest_loss.in_core
    diameter = f"{(4 * share * 2.8 * 0.8 / 3.1416) ** 0.5:.3f} m"
    pocket = {"kind": "inclusion", "top": "4 m", "bottom": "5 m", "diameter": diameter, "position": ["0.6 m", "0 m"]}
    assert checked(WALL, FACES, pocket).verdict != "clear"


def test_a_wide_shaft_is_clear_and_the_loss_that_is_promised_in_its_core_shows():
    size, thermal = {"diameter": "2400 mm"}, {"cover": "150 mm"}
    sound = checked(size, thermal)
    share = sound.smallest_loss.in_core
    pocket = {"kind": "inclusion", "top": "4 m", "bottom": "5 m", "diameter": f"{2.4 * share**0.5:.3f} m"}
    assert (sound.verdict, checked(size, thermal, pocket).verdict) == ("clear", "anomaly")
    assert 0.48 < share < 0.65


def test_a_probe_sees_less_than_a_logger_and_says_so():
    size, thermal = {"diameter": "1500 mm"}, {"cover": "100 mm"}
    logged, probed = (checked(size, thermal, **world).smallest_loss for world in ({}, {"read_at": "22 h"}))
    assert logged.at_cage < probed.at_cage < probed.in_core > logged.in_core


@pytest.fixture(scope="module")
def first_release():
    """The shipped model, cut down to the shape and the calibration that models had in the first release."""
    model = load_model()
    weights = dict(model.weights)
    for name in ("pile.0.matrix", "sensor.matrix"):
        weights[name] = weights[name][:-4]
    for name in ("last.answer.matrix", "last.answer.bias"):
        weights[name] = weights[name][..., :-1]
    card = model.card | {"prior": dataset.DATASET.first_ranges | {"interval_h": (0, 2)}}
    return replace(model, weights=weights, calibration=replace(model.calibration, forms={}), card=card)


def test_an_older_model_judges_a_cage_as_it_did_and_nothing_else(first_release):
    rng = np.random.default_rng(3)
    case = next(each for each in unpack(dataset.simulate_shard(rng, 3)) if batches.layout(each) == "cage")
    inputs = {name: each[None] for name, each in features.extract(batches.survey(case, ThermalPrior(rng))).items()}
    grown, whole = (network.forward(np, network.grown(each.weights), inputs) for each in (first_release, load_model()))
    assert np.array_equal(grown.logit, whole.logit)
    assert checked({"diameter": "900 mm"}, {"cover": "100 mm"}, NECK, model=first_release).verdict == "anomaly"
    augered = checked({"diameter": "500 mm"}, {}, model=first_release)
    assert (augered.verdict, augered.codes[0]) == ("inconclusive", "thermal.untrained_form")
    assert np.mean(augered.as_built.radius_m) == pytest.approx(0.25, abs=0.015)


def test_a_cage_that_was_sized_for_a_socket_may_stop_above_it():
    size = {"diameter": "1500 mm", "segment": [{"top": "7 m", "bottom": "9 m", "diameter": "1350 mm"}]}
    assert checked(size, {"cage_diameter": "1050 mm", "cage_length": "6 m"}).verdict == "clear"


def test_a_probe_finds_a_soft_toe():
    toe = {"kind": "soft_toe", "top": "8.5 m", "bottom": "9 m"}
    result = checked({"diameter": "1800 mm"}, {"cover": "100 mm"}, toe, read_at="22 h")
    assert [defect.kind for defect in result.defects] == ["soft_toe"]
