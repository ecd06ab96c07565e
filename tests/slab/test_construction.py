"""Bars, lifts and cooling pipes in whole pours. The verification cases hold their formulas."""

import numpy as np
import pytest

from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.report.blocks import Heading, Table
from castwell.slab import check_pour, find_limit, simulate
from castwell.slab.report.pages import report

WALL = {"shape": "wall", "thickness": "0.8 m", "height": "4 m", "max_difference": "50 K", "max_temperature": "90 degC"}
BARS = {"bar": "H25", "bar_cover": "50 mm"}
PIPES = {"pipe_spacing": "1 m", "pipe_inlet": "15 degC"}


@pytest.fixture
def checked(planned):
    return lambda **options: check_pour(planned(**options), advise=False).result


def test_with_bars_the_width_is_judged_and_not_the_chance(checked):
    plain, reinforced = checked(**WALL), checked(**WALL, **BARS, bar_spacing="100 mm")
    assert (plain.verdict, reinforced.verdict) == ("fail", "pass")
    assert [each.name for each in reinforced.limits] == ["peak_temperature", "difference", "crack_width", "steel"]
    assert reinforced.limits[2].key == "max_crack_width"


def test_the_strains_and_widths_of_a_wall_worked_by_hand(checked):
    result = checked(**WALL, **BARS, bar_spacing="150 mm", restraint=0.6)
    cracks, drop = result.cracks, result.limits[0].value - 18
    strain = 0.65 * 0.6 * (10 * drop + 14.64)  # autogenous shrinkage of C30 at three days
    apart = 3.4 * 0.05 + 0.34 * 0.025 * 156_250 / 3272.5
    assert (cracks.early_drop_k, cracks.early_strain) == pytest.approx((drop, strain), abs=0.1)
    assert cracks.early_width_mm == pytest.approx(1e-3 * apart * (strain - cracks.early_capacity / 2), rel=0.01)
    assert cracks.long_term_width_mm > cracks.early_width_mm
    assert cracks.least_mm2_m == pytest.approx(0.65 * 400_000 * 2.896 / 500, rel=1e-3)


def test_the_spacing_that_is_found_is_the_widest_that_passes(checked):
    found = checked(**WALL, **BARS)
    spacing = found.cracks.needed_spacing_m
    assert found.verdict == "pass" and "slab.bars_found" in found.codes
    assert checked(**WALL, **BARS, bar_spacing=f"{spacing + 0.025} m").verdict != "pass"


def test_bars_that_would_yield_fail_whatever_the_width(checked):
    result = checked(**WALL, bar="10 mm", bar_cover="50 mm", bar_spacing="200 mm", max_crack_width="1 mm")
    assert result.verdict == "fail" and "slab.too_little_steel" in result.codes


def test_bars_allow_more_heat(planned):
    plain, held = (find_limit(planned(**WALL, **more), sensitivity=False) for more in ({}, BARS))
    assert held.heat_mj_m3 > 2 * (plain.heat_mj_m3 or 0)


def test_lifts_lower_the_peak_and_a_later_lift_is_warmed_by_the_one_below(checked):
    whole, soon, late = (
        checked(thickness="3 m", **more)
        for more in ({}, {"lifts": 2, "lift_interval": "2 days"}, {"lifts": 2, "lift_interval": "14 days"})
    )
    assert whole.limits[0].value > soon.limits[0].value > late.limits[0].value
    assert [lift.start_h for lift in late.lifts] == [0, 336] and soon.lifts[1].peak_c > late.lifts[1].peak_c + 2
    assert late.lifts[0].peak_c == pytest.approx(checked().limits[0].value, abs=0.1)


def test_closer_pipes_colder_water_and_more_flow_each_lower_the_peak(planned):
    def peak(**more):
        return simulate(planned(thickness="3 m", **more).pour).core_c.max()

    usual = peak(**PIPES)
    assert usual < peak() - 4
    for more in ({"pipe_spacing": "0.6 m"}, {"pipe_inlet": "5 degC"}, {"pipe_flow": "60 l/min"}):
        assert peak(**PIPES | more) < usual - 0.5


def test_water_that_stops_early_lets_the_core_rebound(checked):
    hot = {"thickness": "4 m", "slag": "60 %", "pipe_spacing": "0.6 m", "pipe_inlet": "10 degC"}
    found, early, long = (checked(**hot, pipe_off=off) for off in (None, "30 h", "28 days"))
    assert found.limits[0].value == pytest.approx(long.limits[0].value, abs=0.1)
    assert early.limits[0].value > found.limits[0].value + 3 and early.cooling.rebound_k > 3
    assert 10 < found.cooling.outlet_c < found.limits[0].value


def test_the_mesh_is_fine_enough_for_lifts_with_pipes(planned):
    pour = planned(thickness="3 m", lifts=2, duration="8 h", pipe_off="5 days", **PIPES).pour
    coarse, fine = (simulate(pour, refinement=times) for times in (1, 2))
    np.testing.assert_allclose(coarse.core_c.max(), fine.core_c.max(), atol=0.3)
    np.testing.assert_allclose(coarse.difference_k.max(), fine.difference_k.max(), atol=0.4)


@pytest.mark.parametrize(
    "options",
    [
        {"lifts": 6},
        {"lifts": 2, "insulation": "R-3", "strip": "3 days"},
        {"lifts": 2, "shape": "column", "width": "2 m"},
        {"max_crack_width": "0.2 mm"},
        {"pipe_spacing": "1 m"},
        {"sensor_faces": "sides"},
    ],
)
def test_what_cannot_be_built_is_refused(planned, options):
    with pytest.raises(InputError):
        planned(**options)


def test_the_control_plan_has_each_lift_the_pipes_and_the_bars(planned):
    analysis = check_pour(
        planned(thickness="3 m", lifts=2, insulation="R-3", **PIPES, **BARS), units="us", advise=False
    )
    with showing("us"):
        blocks = report(analysis).blocks
    cells = {cell for block in blocks if isinstance(block, Table) for row in block.rows for cell in row}
    assert {"Lift 2", "Cooling pipes", "Water", "Reinforcement", "core 2", "top 2", "Crack width"} <= cells
    assert Heading("Crack control") in blocks and Heading("Stress and cracking") not in blocks
