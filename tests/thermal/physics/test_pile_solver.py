import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from castwell.concrete.mix import Mix
from castwell.thermal.physics import cpu
from castwell.thermal.physics.flaws import Flaw, Pocket, Rim, Wedge
from castwell.thermal.physics.pile import BuiltPile, ConcreteBatch, Lining, SoilBed, Weather, solve_pile
from castwell.thermal.physics.radial import Cylinder, solve_cylinders
from castwell.thermal.physics.stack import graded_hours, spline_matrix

PILE = BuiltPile(8.0, lambda azimuth, depth: 0.5 + 0 * depth, [ConcreteBatch(Mix(), 20)], lambda depth: 12 + 0 * depth)
HOURS = np.array([6.0, 12, 24, 48])


def temperatures(pile=PILE, depth=(4.0,), turn=0.0, **options):
    """At four wires, clockwise from north, as (wire, depth, time)."""
    ring = 0.4 * np.exp(1j * (turn + np.pi / 2 * np.arange(4)))
    return solve_pile(pile, lambda depth: ring[:, None] + 0 * depth, 48, **{"refinement": 1} | options).at(depth, HOURS)


def test_the_middle_of_a_sound_pile_is_an_endless_cylinder():
    endless = solve_cylinders([Cylinder(0.5, Mix(), SoilBed(), 20, 12)], [0.4], HOURS)[0, 0]
    assert temperatures(refinement=2)[:, 0] == pytest.approx(np.tile(endless, (4, 1)), abs=0.2)


def test_both_ends_are_cool_and_the_toe_has_about_half_the_rise():
    head, middle, toe = temperatures(depth=[0.05, 4, 8])[0, :, 2] - 12
    assert head < 0.8 * middle
    assert toe / middle == pytest.approx(0.45, abs=0.08)


def test_a_flawed_pile_converges():
    pile = replace(PILE, length_m=3.0, flaws=[Flaw("inclusion", 1.2, 1.8, Pocket(0.2, 0.25))])
    coarse, middling, fine = (temperatures(pile, np.arange(0.3, 2.8, 0.3), refinement=r) for r in (0.75, 1.5, 3))
    errors = [np.sqrt(np.mean((each - fine) ** 2)) for each in (coarse, middling)]
    assert errors[1] < 0.12
    assert errors[0] > 3 * errors[1]


def test_turning_the_flaw_turns_the_readings():
    north, east = (
        temperatures(replace(PILE, flaws=[Flaw("inclusion", 3.5, 4.5, Pocket(0.2, 0.35), azimuth)]))
        for azimuth in (0, np.pi / 2)
    )
    assert north[:, 0, 2].argmin() == 0
    assert east == pytest.approx(np.roll(north, 1, 0), abs=0.002)


def test_weak_concrete_is_concrete_with_less_cement():
    weak = temperatures(replace(PILE, flaws=[Flaw("weak_concrete", 0, 8, cement_lost=0.4)]))
    assert weak == pytest.approx(
        temperatures(replace(PILE, batches=[ConcreteBatch(Mix(cement_kg_m3=0.6 * 380), 20)])), abs=0.01
    )


def test_a_neck_of_the_same_soil_is_a_narrower_bore():
    neck = Flaw("neck", 0, 8, Rim(0.5, 0.05), conductivity_w_mk=1.7, capacity_mj_m3k=2.6)
    narrow = replace(PILE, bore_m=lambda azimuth, depth: 0.45 + 0 * depth)
    assert temperatures(replace(PILE, flaws=[neck])) == pytest.approx(temperatures(narrow), abs=0.2)


def test_each_batch_and_each_layer_holds_at_its_own_depths():
    slow, rock = ConcreteBatch(Mix(delay_h=8), 16, top_m=4), SoilBed(4, 3.2, 2.2)
    both = temperatures(replace(PILE, batches=[*PILE.batches, slow], layers=[SoilBed(), rock]), [2, 6])
    assert both[:, 0] == pytest.approx(temperatures()[:, 0], abs=0.05)
    assert both[:, 1] == pytest.approx(temperatures(replace(PILE, batches=[slow], layers=[rock]))[:, 0], abs=0.05)


def test_concrete_placed_earlier_runs_ahead_by_that_time():
    early = solve_pile(replace(PILE, placed_h=lambda depth: 3 + 0 * depth), lambda depth: 0.4 + 0j * depth[None], 48)
    assert early.at([4], HOURS - 3)[0, 0] == pytest.approx(temperatures(refinement=1.5)[0, 0], abs=0.15)


def test_water_and_seepage_cool_a_pile_and_still_air_hardly_does():
    def peak(**changes):
        return temperatures(replace(PILE, weather=Weather(12, 0, film_w_m2k=3), **changes))[..., 2].mean()

    water, air = (peak(linings=[Lining(0, 8, 0.012, surround)]) for surround in ("water", "air"))
    assert water < peak(layers=[SoilBed(seepage_m_day=1)]) < peak() - 1 < air - 2


@pytest.mark.parametrize("surround", ["soil", "air"])
def test_long_steps_are_stable_where_materials_meet_at_the_axis_and_under_steel(surround):
    slim = replace(
        PILE,
        length_m=1.6,
        bore_m=lambda azimuth, depth: 0.2 + 0.02 * np.sin(9 * depth + azimuth),
        batches=[ConcreteBatch(Mix(conductivity_w_mk=3.6, capacity_mj_m3k=2), 20)],
        linings=[Lining(0, 0.8, 0.025, surround)],
        flaws=[Flaw("inclusion", 0.5, 1, Pocket(0.12, 0.12), conductivity_w_mk=0.5, capacity_mj_m3k=4)],
        weather=Weather(12, 0),
    )
    late = solve_pile(slim, lambda depth: np.outer([0, 0.1, 0.1j], np.ones_like(depth)), 336).temperature_c[-20:]
    assert 12 < late.min() < late.max() < 14


def test_a_stretch_matches_the_whole_pile():
    assert temperatures(stretch_m=(2, 6)) == pytest.approx(temperatures(), abs=0.01)


def test_threads_change_nothing(monkeypatch):
    alone = temperatures()
    monkeypatch.setattr(cpu, "_CELLS_PER_THREAD", 100)
    monkeypatch.setattr(cpu, "THREADS", 3)
    assert temperatures() == pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize(
    ("shape", "loss", "centroid"),
    [
        (Pocket(0.2, 0.25), 0.16, 0.25),
        (Pocket(0.15, 0.1, stretch=2.5), 0.09, 0.1),
        (Rim(0.5, 0.1, 1.0), 0.36, 0.1 * 0.64 / 0.36),
        (Wedge(0, np.pi), 0.5, 4 * 0.5 / (3 * np.pi)),
    ],
)
def test_a_flaw_measures_what_geometry_says(shape, loss, centroid):
    measures = Flaw("inclusion", 1, 3, shape, azimuth_rad=np.pi / 2).measure(0.5)
    assert measures == pytest.approx((loss, 1j * centroid, loss * np.pi * 0.25 * 2), abs=0.002)


@pytest.mark.parametrize(("end_h", "refinement"), [(1, 0.3), (72, 0.65), (336, 2)])
def test_the_spline_in_time_is_scipys(end_h, refinement):
    hours, wanted = graded_hours(end_h, refinement), np.linspace(0, end_h, 97)
    assert spline_matrix(hours, wanted) == pytest.approx(CubicSpline(hours, np.eye(len(hours)))(wanted), abs=1e-6)


CUDA = """
import numpy as np
from castwell.concrete.mix import Mix
from castwell.thermal import sample_sections, simulate_sections
from castwell.thermal.physics import stack
from castwell.thermal.sections import solver

def march(device):
    rng = np.random.default_rng(1)
    mesh = stack.Mesh(np.linspace(0, 0.5, 5)[:, None], 4, np.full(3, 0.2))
    k, capacity, heat, start = rng.uniform(1, 3, (4, *mesh.shape)) * np.array([1, 1, 50, 10])[:, None, None, None]
    fields = dict(across=k, along=k, capacity=capacity, heat=heat, start_c=start)
    pile = stack.Stack(mesh, **fields, mixes=stack.mix_rows([Mix()]), joined=True)
    pile.expose(1.0, (..., 0))
    return np.append(pile.march(np.full(6, 3.0), np.full((1, 3), 0.2 + 0.1j), 10.0, 1, device), pile.temperature_c)

solver.CONCRETE_RINGS = solver.SOIL_RINGS = solver.SECTORS = 6  # the simulator is slow
for solve in (march, lambda device: simulate_sections(sample_sections(2, 1), refinement=0.5, device=device).to_numpy()):
    on_cpu = solve("cpu")
    print(np.ptp(on_cpu), abs(solve("cuda") - on_cpu).max())
"""


def test_the_cuda_kernels_agree_with_the_cpu_under_the_simulator():
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "NUMBA_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", CUDA], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    spread, gap = np.array(done.stdout.split(), float).reshape(2, 2).T
    assert (spread > 10).all()
    assert (gap < 0.002).all()
