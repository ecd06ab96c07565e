"""Whole pours: the default mesh and the shapes."""

from dataclasses import replace

import numpy as np
import pytest

from castwell.slab import simulate
from castwell.slab.config import LimitsDescription
from castwell.slab.prediction.pour import GROUNDS, Member
from castwell.slab.rules import hold

LIMITS = LimitsDescription.model_validate({})
SWINGING = {"air": None, "low": "8 degC", "high": "24 degC"}


@pytest.mark.parametrize(
    "options",
    [
        {"thickness": "0.5 m", "base": "air", "formwork": "plywood", "strip": "3 days"},
        {"thickness": "6 m", "base": "rock", "duration": "30 h", "placing": "30 degC"},
        {"insulation": "0.5 m2 K/W", "strip": "5 days", **SWINGING},
        {"shape": "wall", "height": "4 m", "formwork": "plywood", "strip": "2 days"},
    ],
)
def test_the_mesh_is_fine_enough(planned, options):
    coarse, fine = (hold(simulate(planned(**options).pour, refinement=times), LIMITS) for times in (1, 2))
    assert coarse["peak_temperature"].value == pytest.approx(fine["peak_temperature"].value, abs=0.3)
    assert coarse["difference"].value == pytest.approx(fine["difference"].value, abs=0.3)
    assert coarse["cracking"].value == pytest.approx(fine["cracking"].value, rel=0.05)


def test_a_wide_cap_is_a_slab_in_its_middle(planned):
    slab, cap = (simulate(planned(**shape).pour).mean for shape in ({}, {"shape": "cap", "width": "25 m"}))
    np.testing.assert_allclose(cap.surface_c["top"][:120], slab.surface_c["top"][:120], atol=0.02)


def test_a_column_is_the_same_either_way_round(planned):
    sizes = [("1.2 m", "2.5 m"), ("2.5 m", "1.2 m")]
    one, other = (hold(simulate(planned(shape="column", thickness=a, width=b).pour), LIMITS) for a, b in sizes)
    for name in one:
        assert one[name].value == pytest.approx(other[name].value, rel=2e-3)


def test_a_thick_raft_runs_until_it_has_cooled(planned):
    run = simulate(planned(thickness="3 m").pour).mean
    assert run.time_h[-1] > 90 * 24
    assert run.core_c[-1] <= 20 < run.core_c[-2]


def test_covers_restraint_and_heat_act_as_they_should(planned):
    def held(**options):
        return {name: each.value for name, each in hold(simulate(planned(**options).pour), LIMITS).items()}

    bare, covered = held(), held(insulation="1 m2 K/W")
    assert covered["difference"] < bare["difference"] and covered["peak_temperature"] > bare["peak_temperature"]
    assert held(insulation="1 m2 K/W", strip="3 days")["cracking"] > 1.5 * covered["cracking"]
    assert held(base="rock")["cracking"] > 1.5 * bare["cracking"]
    assert held(placing="28 degC", air="28 degC")["peak_temperature"] > bare["peak_temperature"] + 11  # hot is faster


def test_restraint_falls_with_height_in_a_short_wall():
    wall = Member("wall", 4.0, 1.0, "concrete", GROUNDS["concrete"], length_m=16.0)
    np.testing.assert_allclose(wall.restraint_at(np.array([0.0, 4.0]), 33_000), [1 / 1.4, 0.4 / 1.4])
    assert replace(wall, restraint=0.3).restraint_at(np.array([4.0]), 33_000) == 0.3


def test_the_published_rates_keep_their_curves(planned):
    pour = planned(rate="slow", heat="150 MJ/m3").pour
    assert pour.heat_mj_m3 == pytest.approx(150)
    np.testing.assert_allclose(
        pour.mix.released_kj_kg([24, 72, 168]) / pour.heat_kj_kg, [0.152, 0.471, 0.715], atol=0.002
    )


def test_compression_never_cracks_and_the_allowed_stress_has_the_allowed_chance():
    assert LIMITS.probability_at(-1) == 0
    assert LIMITS.probability_at(LIMITS.stress_ratio) == pytest.approx(0.05)
