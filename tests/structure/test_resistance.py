import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.core.pile import Pile
from castwell.core.result import SectionLoss
from castwell.structure import core_for, resistance_at
from castwell.structure.section import cells_of, shapes_of
from castwell.structure.steps import appraise
from verification.structure import against_fib

BARS = {"bar_count": 12, "bar_diameter": "25 mm", "concrete_strength": "30 MPa"}
PANEL = {"width": "2.8 m", "thickness": "0.8 m"}


def pile(outline=None, **structure):
    return Pile.model_validate((outline or {"diameter": "1 m"}) | {"length": "20 m", "structure": BARS | structure})


def loss(form="pocket", share=0.15, place=(0.0, 0.3), **more):
    return SectionLoss(form=form, share=share, interval=(0.7 * share, min(1.3 * share, 1)), place_m=place, **more)


def codes(messages):
    return [message.code for message in messages]


def test_a_damaged_section_agrees_with_structuralcodes():
    assert np.abs(against_fib(["round, neck on one side"])).max() < 2


@pytest.mark.parametrize(("form", "place"), [("pocket", (0.1, 0.1)), ("pocket", (0, -0.36)), ("rim", (0.2, 0))])
def test_a_shape_has_the_size_and_the_centroid_that_were_found(form, place):
    cells = cells_of(outline := pile().section)
    (left,) = shapes_of(outline, loss(form, 0.15, place), 0.15)
    lost = cells.area_m2 * (1 - left(cells.place_m))
    assert lost.sum() / outline.area_m2 == pytest.approx(0.15, abs=0.002)
    assert lost @ cells.place_m / lost.sum() == pytest.approx(complex(*place), abs=0.01)


def test_the_direction_of_a_defect_moves_the_cover_and_not_the_resistance():
    east, south = (resistance_at(pile(), loss(place=place), 6, 7) for place in ((0, 0.3), (-0.3, 0)))
    assert east.bending_knm.as_built == pytest.approx(south.bending_knm.as_built, rel=0.005)
    assert (np.mean(east.cover.arc_deg), np.mean(south.cover.arc_deg)) == pytest.approx((90, 180), abs=2)
    assert east.cover.bare_bars.interval == (1, 3)
    least, most = east.compression_kn.interval
    assert least < east.compression_kn.as_built < most < east.compression_kn.design


def test_an_even_neck_takes_its_depth_from_the_cover():
    cover = resistance_at(pile(), loss("rim", 1 - 0.9**2, (0, 0)), 6, 7).cover
    assert (cover.least_m.as_built, cover.share, cover.arc_deg) == (pytest.approx(0.025, abs=0.003), 1, None)
    assert cover.bare_bars.as_built == 0
    assert resistance_at(pile(), loss("rim", 0.35, (0, 0)), 6, 7).cover.bare_bars.as_built == 12


def test_a_loss_with_no_place_is_taken_as_worse_than_any_pocket():
    unknown = resistance_at(pile(), loss("unknown", place=(0, 0)), 6, 7)
    for out in (0, 0.2, 0.35):
        assert (
            unknown.compression_kn.as_built < resistance_at(pile(), loss(place=(out, 0)), 6, 7).compression_kn.as_built
        )


def test_weak_concrete_loses_strength_and_no_cover():
    found = resistance_at(pile(bar_count=0), loss("weak", 0.3, (0, 0)), 6, 7)
    assert (found.compression_kn.as_built / found.compression_kn.design, found.cover) == (
        pytest.approx(0.6, abs=0.005),
        None,
    )


@pytest.mark.parametrize("outline", [None, PANEL])
@pytest.mark.parametrize("form", ["base", "weak", "unknown"])
def test_a_section_that_is_all_lost_carries_next_to_nothing(outline, form):
    found = resistance_at(pile(outline, factored_load="5 MN"), loss(form, 1.0, (0, 0)), 19.5, 20)
    assert found.compression_kn.as_built < 0.25 * found.compression_kn.design
    assert found.utilisation.as_built > 2


def test_the_worst_depth_of_a_defect_governs():
    loads = [{"depth": "0 m", "axial": "4 MN", "moment": "1000 kNm"}, {"depth": "10 m", "axial": "3 MN"}]
    upper = resistance_at(pile(load=loads), loss(), 5, 7)
    assert (upper.depth_m, upper.loads[0].axial_kn, upper.loads[0].moment_knm) == (5, 3500, 500)
    lower = resistance_at(pile(lower_cage=[{"top": "6 m", "bar_count": 6}]), loss(), 5, 7)
    assert (lower.depth_m, lower.bar_count) == (6, 6)
    assert resistance_at(pile(bars_to="4 m"), loss(), 5, 7).tension_kn.design == 0


def test_a_load_on_the_envelope_uses_all_of_the_resistance():
    bending = resistance_at(pile(factored_load="3 MN"), loss(), 6, 7).bending_knm.as_built
    used = resistance_at(pile(factored_load="3 MN", factored_moment=f"{bending} kNm"), loss(), 6, 7).utilisation
    assert used.design < used.interval[0] < used.as_built == pytest.approx(1, abs=0.011)


@pytest.mark.parametrize(
    ("load", "code"),
    [("2 MN", "carries"), ("10 MN", "may_not_carry"), ("13 MN", "does_not_carry"), ("-1 MN", "carries")],
)
def test_the_remark_follows_the_interval(load, code):
    assert f"structure.{code}" in codes(appraise(pile(factored_load=load), loss(), 6, 7, 0)["remarks"])


def test_a_barrette_names_the_face_that_lost_its_cover():
    found = resistance_at(pile(PANEL, bar_count=24), loss("rim", 0.06, (0.5, -0.34)), 6, 7)
    assert found.cover.sides == ("-across",)
    assert found.bending_along_knm.design > 3 * found.bending_knm.design


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"bar_count": None}, "no_bars"),
        ({"bar_diameter": None}, "no_bars"),
        ({"concrete_strength": None}, "no_strength"),
        ({"bar_count": 300}, "bars_dont_fit"),
        ({"bar_circle": "1.1 m"}, "bars_dont_fit"),
    ],
)
def test_what_is_missing_is_named(keys, code):
    with pytest.raises(InputError) as refused:
        resistance_at(pile(**keys), loss(), 6, 7)
    assert [refused.value.code] == codes(appraise(pile(**keys), loss(), 6, 7, 0)["remarks"]) == [f"structure.{code}"]


def test_a_core_goes_towards_a_pocket_and_stays_inside_the_cage():
    core = core_for(pile(), loss(place=(0, 0.4), place_error=0.1), 6, 7)
    assert (core.azimuth_deg, core.depth_m) == (90, 7.5)
    assert 0.25 < core.distance_m < 0.5 - 0.075 - 0.025 - 0.05
    assert core_for(pile(), loss(place=(0, 0.4), place_error=0.1), 19, 20).chance < core.chance


def test_the_chance_is_that_of_a_normal_error_about_a_circle():
    pocket = SectionLoss(
        form="pocket", share=0.04, interval=(0.04, 0.04), place_error=0.2, mistaken=0
    )  # both are 0.1 m
    assert core_for(pile(core_drift=0), pocket, 6, 7).chance == pytest.approx(1 - np.exp(-0.5), abs=0.03)


def test_soil_under_part_of_a_base_is_cored_near_the_cage():
    """Sediment by the wall leaves the middle sound, out to √0.3 of the radius here."""
    ring = SectionLoss(form="base", share=0.7, interval=(0.7, 0.7), place_error=0, mistaken=0)
    core = core_for(pile(core_drift=0), ring, 19.5, 20)
    assert core.chance == 1 and 0.5 * np.sqrt(0.3) < core.distance_m < 0.35
    whole = SectionLoss(form="base", share=1, interval=(1, 1))
    assert core_for(pile(), whole, 19.5, 20).distance_m == 0


@pytest.mark.parametrize(("inner_m", "chance"), [(0.37, 0), (0.32, 1)])
def test_a_neck_is_hit_only_if_a_band_of_its_size_reaches_inside_the_cage(inner_m, chance):
    """The band runs half way round. A core's axis can come no further out than 0.35 m."""
    share = (1 - (inner_m / 0.5) ** 2) / 2
    centroid_m = 4 * (0.5**3 - inner_m**3) / (3 * np.pi * (0.5**2 - inner_m**2))
    neck = SectionLoss(
        form="rim", share=share, interval=(share, share), place_m=(centroid_m, 0), place_error=0, mistaken=0
    )
    assert core_for(pile(core_drift=0), neck, 6, 7).chance == chance


@pytest.mark.parametrize(
    ("found", "top_m", "steps"),
    [
        (loss("weak", 0.4, (0, 0)), 6, ["next.core", "next.test_the_core"]),
        (loss("rim", 0.15, (0, 0)), 6, ["next.log_the_cover", "next.out_of_reach"]),
        (loss("rim", 0.15, (0, 0)), 1, ["next.dig", "next.out_of_reach"]),
        (loss("unknown", 0.3, (0, 0)), 6, ["next.core_or_log"]),
        (None, 1, ["next.dig"]),
    ],
)
def test_another_test_is_named_where_a_core_would_miss(found, top_m, steps):
    assert codes(appraise(pile(), found, top_m, top_m + 1, 0)["steps"]) == steps


def test_no_logging_is_advised_for_a_pile_that_is_too_slender_for_it():
    slender = Pile.model_validate({"diameter": "450 mm", "length": "12 m"})
    assert codes(appraise(slender, loss("rim", 0.15, (0, 0)), 6, 7, 0)["steps"])[0] == "next.prove_or_replace"
