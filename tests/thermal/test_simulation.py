from pathlib import Path

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.thermal import simulate

FACES = {"1": ["-1 m", "0.3 m"], "2": ["1 m", "0.3 m"], "3": ["1 m", "-0.3 m"], "4": ["-1 m", "-0.3 m"]}
PANEL = {"width": "2.4 m", "thickness": "0.8 m"}


def simulated(size, thermal, **world):
    world = {"read_at": "20 h", "noise": False, "spacing": "1 m"} | world
    data = size | {"length": "5 m", "thermal": {"readings": "P1.csv"} | thermal, "simulate": world}
    return simulate(pile_file_from(data, Path("P1.toml")), refinement=0.8)


def at_mid_depth(**world):
    readings = simulated(PANEL, {"positions": FACES}, **world)
    return readings.temperature_c[readings.depth_m == 2.5]


@pytest.mark.parametrize(
    ("defect", "cooled"),
    [
        ({"kind": "inclusion", "diameter": "0.7 m", "position": ["1.2 m", "0 m"]}, [1, 2]),
        ({"kind": "neck", "bite": "90 mm", "position": ["-1 m", "-0.4 m"], "width": "1 m"}, [3]),
        ({"kind": "neck", "bite": "90 mm"}, [0, 1, 2, 3]),
    ],
)
def test_a_panels_defect_cools_the_wires_beside_it(defect, cooled):
    dip = at_mid_depth() - at_mid_depth(defect=[defect | {"top": "2 m", "bottom": "3 m"}])
    assert np.flatnonzero(dip > 0.6 * dip.max()).tolist() == cooled
    assert dip.max() > 2


def test_a_neighbour_warms_its_own_end():
    warmer = at_mid_depth(neighbour=[{"azimuth": 180, "warmer": "20 K"}]) - at_mid_depth()
    assert warmer[[0, 3]].min() > 1 > 10 * warmer[[1, 2]].max()


def test_a_short_cages_wires_stop_and_a_centre_wire_goes_on():
    told = {"cover": "75 mm", "cage_length": "3 m", "central": "centre"}
    readings = simulated({"diameter": "600 mm"}, told, read_at=["30 h", "20 h"])
    assert [readings.depth_m[readings.wire == wire].max() for wire in range(5)] == [2.5] * 4 + [4.5]
    assert set(readings.hours) == {20, 30}
    assert simulated({"diameter": "450 mm"}, {}).wires == ("centre",)


@pytest.mark.parametrize(
    ("size", "thermal", "code"),
    [
        (PANEL, {"cover": "100 mm"}, "no_position"),
        (PANEL, {"positions": FACES | {"2": ["0.3 m", "1 m"]}}, "outside_the_panel"),
        ({"diameter": "1 m"}, {"positions": FACES}, "positions_in_round"),
        ({"diameter": "1 m"}, {"cover": "100 mm", "cage_length": "16 m"}, "cage_too_long"),
    ],
)
def test_wires_that_fit_no_such_pile_are_refused(size, thermal, code):
    with pytest.raises(InputError) as refused:
        simulated(size, thermal)
    assert (refused.value.code, refused.value.path) == (f"thermal.{code}", Path("P1.toml"))
