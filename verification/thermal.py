"""The pile and section solvers against exact solutions and two independent solvers."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.special import erf, jnp_zeros, jv

from castwell.concrete.mix import Mix
from castwell.core.pile import pile_file_from
from castwell.thermal import simulate, simulate_sections
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal
from castwell.thermal.physics import kernel
from castwell.thermal.physics.meshes import Mesh
from castwell.thermal.physics.pile import BuiltPile, ConcreteBatch, SoilBed, solve_pile
from castwell.thermal.physics.stack import Stack, graded_hours, mix_rows
from castwell.thermal.sections.problem import RANGES
from verification.tools import SHARED, order, rms

_RADIUS, _LENGTH, _K, _C = 0.5, 1.2, 2.0, 2.4
_MODES = [(0, 0, False), (1, 1, False), (2, 1, False), (1, 0, True)]  # waves round and along; on half the disc
_MIXES = [Mix(), Mix(tau_h=9, beta=1.4, delay_h=5, slow_share=0.4)]


def _bessel(cells, steps, turns, waves, mirrored=False):
    """In an insulated cylinder, J_m(αr) cos(mθ) cos(nπz/L) decays as exp(-κ(α² + (nπ/L)²)t)."""
    alpha, wave, hours = jnp_zeros(turns, 1)[0] / _RADIUS, waves * np.pi / _LENGTH, 6.0
    mesh = Mesh(np.linspace(0, _RADIUS, cells + 1)[:, None], 2 * cells, np.full(cells, _LENGTH / cells), mirrored)
    depth = (np.arange(cells) + 0.5) * _LENGTH / cells

    def mode(radius, angle):
        return 10 * jv(turns, alpha * radius) * np.cos(turns * angle - (0 if mirrored else 0.4)) * np.cos(wave * depth)

    start = mode((mesh.edges_m[1:] + mesh.edges_m[:-1])[:, None] / 2, mesh.rays())
    stack = Stack(mesh, across=_K, along=_K, capacity=_C, heat=0, start_c=start, mixes=mix_rows([Mix()]), joined=True)
    probes = np.array([0, 0.01j, 0.21 - 0.1j, -0.3 + 0.2j, 0.44])[:, None] + 0 * depth
    readings = stack.march(np.full(steps, hours / steps), probes)[-1]
    return rms(
        readings - mode(abs(probes), np.angle(probes)) * np.exp(-_K / _C * 3600e-6 * (alpha**2 + wave**2) * hours)
    )


def bessel_error():
    return max(_bessel(48, 50, *mode) for mode in _MODES)


def bessel_space_orders():
    return [order([_bessel(cells, 200, *mode) for cells in (12, 24, 48)]) for mode in _MODES]


def bessel_time_order():
    return order([_bessel(64, steps, 0, 1) for steps in (2, 4, 8)])


def rectangle_error(refinement=1.5):
    """A rectangle that starts 20 K warmer than like ground cools as the product of two pairs of error functions."""
    half_width, half, hours = 1.4, 0.4, np.array([6.0, 12, 24])
    mix = Mix(cement_kg_m3=0, conductivity_w_mk=_K, capacity_mj_m3k=_C)
    shape = (
        9.0,
        lambda azimuth, depth: half + 0 * depth,
        [ConcreteBatch(mix, 20)],
        np.zeros_like,
        [SoilBed(0, _K, _C)],
    )
    places = np.array([0, 0.5 + 0.3j, -1.2 + 0.3j, 1.3 - 0.1j, -1.2 - 0.3j])[:, None]
    panel = BuiltPile(*shape, half_width_m=half_width)
    found = solve_pile(panel, lambda depth: places + 0 * depth, 24, refinement=refinement, stretch_m=(4, 4.1))
    spread = np.sqrt(4 * _K / _C * 3600e-6 * hours)
    along, across = (
        (erf((size - x) / spread) + erf((size + x) / spread)) / 2
        for size, x in ((half_width, places.real), (half, places.imag))
    )
    return rms(found.at([4.05], hours)[:, 0] - 20 * along * across)


def rectangle_order():
    return order([rectangle_error(refinement) for refinement in (1, 2, 4)])


def _adiabatic(mix, refinement):
    def temperature(age):
        age = np.maximum(age - mix.delay_h, 1e-9)
        fast, slow = (np.exp(-((ratio * mix.tau_h / age) ** mix.beta)) for ratio in (1, mix.slow_ratio))
        return 18 + mix.heat_mj_m3 / _C * ((1 - mix.slow_share) * fast + mix.slow_share * slow)

    def ageing(_, age):
        return np.exp(1000 * mix.activation_kj_mol / 8.314462618 * (1 / 293.15 - 1 / (273.15 + temperature(age))))

    exact = solve_ivp(ageing, (0, 72), [0.0], rtol=1e-10, atol=1e-10, dense_output=True).sol
    mesh, hours = Mesh(np.linspace(0, 1, 5)[:, None], 4, np.ones(1)), graded_hours(72, refinement)
    hydration = {"heat": mix.heat_mj_m3, "mixes": mix_rows([mix]), "age_h": -mix.delay_h}
    stack = Stack(mesh, across=_K, along=_K, capacity=_C, start_c=18, **hydration)
    return abs(stack.march(np.diff(hours), np.array([[0.5 + 0j]]))[:, 0, 0] - temperature(exact(hours)[0])).max()


def adiabatic_error():
    return max(_adiabatic(mix, 8) for mix in _MIXES)


def adiabatic_orders():
    return [order([_adiabatic(mix, refinement) for refinement in (2, 4, 8)]) for mix in _MIXES]


def _imbalance(rng):
    mesh = Mesh(np.append(0, rng.uniform(0.03, 0.1, 9).cumsum())[:, None], 12, rng.uniform(0.05, 0.2, 19))
    across, along, capacity = rng.uniform(1, 4, (3, *mesh.shape))
    heat, start = rng.uniform(0, 150, mesh.shape), rng.uniform(5, 30, mesh.shape)
    fields = {"across": across, "along": along, "capacity": capacity, "heat": heat, "start_c": start}
    stack = Stack(mesh, **fields, mixes=mix_rows([Mix()]), joined=True)
    stack.march(np.diff(graded_hours(48, 4)), np.zeros((1, 19), complex))
    gained = (capacity * stack.volume_m3 * (stack.temperature_c - start)).sum()
    return abs(gained / (heat * stack.volume_m3 * stack.cells[kernel.RELEASED]).sum() - 1)


def energy_error():
    return 100 * max(_imbalance(np.random.default_rng(seed)) for seed in range(5))


def cooled_conductor():
    """A rod of 0.1 m radius cools from 50 °C for 5 h, through a film of 10 W/(m² K) to air at 20 °C."""
    mesh = Mesh(np.linspace(0, 0.1, 5)[:, None], 1, np.ones(1))
    stack = Stack(mesh, across=1e3, along=1e3, capacity=_C, heat=0, start_c=50, mixes=mix_rows([Mix()]))
    stack.expose(10 * 2 * np.pi * 0.1, -1)
    return stack.march(np.full(100, 0.05), np.zeros((1, 1), complex), ambient_c=20)[-1]


def pile_gap():
    reference = import_module("benchmarks.reference_piles")
    stored = list(reference.piles.load(SHARED / "benchmarks" / "sets" / "piles.npz").items())[:12]
    return rms(np.concatenate([(reference.solve(reference.piles.draw(seed)) - each).ravel() for seed, each in stored]))


def panel_gap(count=6):
    reference = import_module("benchmarks.reference_piles")
    stored = list(reference.piles.load(SHARED / "benchmarks" / "sets" / "field-panels.npz").items())[:count]
    gaps = [(reference.solve_panel(reference.field.draw(seed)) - each).ravel() for seed, each in stored]
    return rms(np.concatenate(gaps))


def section_gap():
    """The file holds each series' second differences, in two-hundredths of a kelvin."""
    with np.load(SHARED / "benchmarks" / "sets" / "sections-fine.npz") as stored:
        table = pd.DataFrame(stored["table"], columns=list(RANGES))
        return rms(simulate_sections(table).to_numpy() - stored["steps"].T.astype(int).cumsum(-1).cumsum(-1) / 200)


def effective_radius_error(ground_c, placing_c):
    """The worst along a sound pile of 1.2 m, on a frosty day and on a hot one."""
    errors = []
    for air_c in (-2, 32):
        world = {"air_temperature": f"{air_c} degC", "ground_temperature": f"{ground_c} degC", "noise": False}
        described = {
            "diameter": "1.2 m",
            "length": "10 m",
            "concrete": {"cement": "380 kg/m3", "placing_temperature": f"{placing_c} degC"},
            "thermal": {"readings": "unused.csv", "cover": "100 mm"},
            "simulate": world | {"duration": "48 h", "interval": "1 h"},
        }
        file = pile_file_from(described, Path("sound.toml"))
        result = analyse_readings(file.pile, file.section("thermal", Thermal), simulate(file, refinement=1)).result
        errors.append(np.nanmax(np.abs(np.array(result.effective_radius.radius_m, float) / 0.6 - 1)))
    return 100 * max(errors)
