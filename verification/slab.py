"""The slab solvers against exact solutions and an independent solver."""

import numpy as np
import pandas as pd
from scipy.integrate import quad, solve_ivp
from scipy.optimize import brentq
from scipy.special import i0, j0, j1, y0, y1

from castwell.concrete.creep import creep_pace, creep_scale
from castwell.concrete.kinetics import ageing_rate
from castwell.concrete.mix import Mix
from castwell.concrete.strength import Solid
from castwell.slab import heat_limit
from castwell.slab.config import LimitsDescription
from castwell.slab.physics.heat import Cooling, Exposure, Heating, Section, heat
from castwell.slab.physics.pipes import Pipes
from castwell.slab.physics.stress import stress_mpa
from verification.tools import SHARED, order

SOLID = Solid(30, 2.9, 30_000)
_NONE, _CLOSED = np.empty(0), 1e12
_INERT = Mix(cement_kg_m3=0, conductivity_w_mk=2.0, capacity_mj_m3k=2.4)
_DIFFUSIVITY_M2_H = 2.0 / 2.4e6 * 3600


def _exposure(time_h, resistance, placed, outside=0.0):
    steps = len(time_h) - 1
    sides = np.zeros((steps + 1, 3)) + outside, np.zeros((steps, 3)) + resistance
    return Exposure(time_h, *sides, np.zeros(steps, np.intp) + placed, np.full(steps, -np.inf))


def _solve(section, mix, start_c, time_h, resistance, outside=0.0, ground_c=0.0):
    return heat(
        section, mix, start_c, ground_c, _exposure(time_h, resistance, len(section.up_m), outside)
    ).temperature_c


def _cooling(place, biot, fourier):
    """A plate that is closed at 0 and loses heat at 1, from a temperature of 1."""
    roots = np.array(
        [brentq(lambda z: z * np.sin(z) - biot * np.cos(z), n * np.pi, (n + 0.5) * np.pi) for n in range(40)]
    )
    sizes = 4 * np.sin(roots) / (2 * roots + np.sin(2 * roots))
    return np.cos(np.outer(place, roots)) @ (sizes * np.exp(-(roots**2) * fourier))


def _plate(cells, steps, biot):
    section, time = Section(np.full(cells, 1 / cells), _NONE, _NONE), np.linspace(0, 0.2 / _DIFFUSIVITY_M2_H, steps + 1)
    found = _solve(section, _INERT, 1.0, time, [_CLOSED, 1 / (2.0 * biot), 0])[-1, :, 0]
    return np.abs(found - _cooling(section.height_m, biot, 0.2)).max()


def plate_error():
    return 100 * max(_plate(60, 100, biot) for biot in (0.1, 1, 10, 100))


def plate_orders():
    return order([_plate(n, 400, 10) for n in (8, 16, 32)]), order([_plate(400, n, 10) for n in (8, 16, 32)])


def nafems_t3():
    """A steel bar, with one end at 100 sin(pi t / 40 s), read at 0.08 m after 32 s."""
    steel, seconds = Mix(0, conductivity_w_mk=35, capacity_mj_m3k=7200 * 440.5e-6), np.linspace(0, 32, 321)
    section = Section(np.full(400, 0.1 / 400), _NONE, _NONE)
    found = _solve(section, steel, 0.0, seconds / 3600, 0.0, np.outer(100 * np.sin(np.pi * seconds / 40), [0, 1, 0]))
    return np.interp(0.08, section.height_m, found[-1, :, 0])


def rectangle_error(cells=32):
    section = Section(np.full(cells, 1 / cells), np.full(cells, 0.5 / cells), _NONE)
    found = _solve(section, _INERT, 1.0, np.linspace(0, 40, 2 * cells + 1), [_CLOSED, 0.1, 0.25])[-1]
    fourier = 40 * _DIFFUSIVITY_M2_H
    exact = np.outer(_cooling(section.height_m, 5, fourier), _cooling(2 * section.offset_m, 1, 4 * fourier))
    return 100 * np.abs(found - exact).max()


def rectangle_order():
    return order([rectangle_error(cells) for cells in (8, 16, 32)])


def contact_temperature():
    """Two deep bodies meet at the mean of their temperatures, weighted by effusivity."""
    section = Section(np.full(200, 0.005), _NONE, np.full(200, 0.005), 0.9, 1.35)
    found = _solve(section, _INERT, 30.0, np.linspace(0, 5, 200), _CLOSED, ground_c=10.0)[-1, :2, 0]
    return 1.5 * found[0] - 0.5 * found[1]


def adiabatic_error(steps=96):
    mix = Mix(delay_h=2, slow_share=0.3)

    def temperature(age):
        return 20 + mix.cement_kg_m3 * mix.released_kj_kg(age) / 1e3 / mix.capacity_mj_m3k

    ages = solve_ivp(lambda _, age: ageing_rate(temperature(age), 38.0), (0, 48), [0.0], t_eval=[12, 24, 48], rtol=1e-9)
    found = _solve(Section(np.ones(2), _NONE, _NONE), mix, 20.0, np.linspace(0, 48, steps + 1), _CLOSED)
    return np.abs(found[[steps // 4, steps // 2, steps], 0, 0] - temperature(ages.y[0])).max()


def adiabatic_order():
    return order([adiabatic_error(steps) for steps in (48, 96, 192)])


def two_lifts_error(cells=32):
    """Lifts of 1 m, at 30 K and then 20 K above the air, 72 h apart, on a closed base. Their tops are at the air's."""
    section, time = Section(np.full(2 * cells, 1 / cells), _NONE, _NONE), np.linspace(0, 120, 5 * cells + 1)
    exposure = _exposure(time, [_CLOSED, 0, 0], np.where(time[1:] < 72.001, cells, 2 * cells))
    found = heat(section, _INERT, np.repeat([30.0, 20.0], cells), 0.0, exposure).temperature_c[-1, :, 0]
    first, both = np.pi * (np.arange(60) + 0.5), np.pi / 2 * (np.arange(60) + 0.5)
    cooled = 60 * np.sin(first) / first * np.exp(-(first**2) * _DIFFUSIVITY_M2_H * 72)
    overlap = (np.sinc((both[:, None] - first) / np.pi) + np.sinc((both[:, None] + first) / np.pi)) / 2
    sizes = overlap @ cooled + 20 * (np.sin(2 * both) - np.sin(both)) / both
    exact = np.cos(np.outer(section.height_m, both)) @ (sizes * np.exp(-(both**2) * _DIFFUSIVITY_M2_H * 48))
    return np.abs(found - exact).max()


def two_lifts_order():
    return order([two_lifts_error(cells) for cells in (10, 20, 40)])


def _piped(pipes, mix, time_h):
    """A closed block at 30 °C, with a pipe in each square of the spacing."""
    exchange = pipes.exchange(pipes.spacing_m**2, mix.conductivity_w_mk, mix.capacity_mj_m3k)
    cooling = Cooling(exchange, pipes.inlet_c, np.ones((len(time_h) - 1, 2), bool))
    return heat(Section(np.ones(2), _NONE, _NONE), mix, 30.0, 0.0, _exposure(time_h, _CLOSED, 2), cooling), exchange


def _cylinder_modes(pipes, conductivity):
    """Those of a hollow cylinder that is closed at its rim: their rates, and their parts of the mean and of the rim."""
    inner, rim = pipes.diameter_m / 2, pipes.spacing_m / np.sqrt(np.pi)
    film = 1 / (2 * np.pi * inner * conductivity * pipes.resistance_mk_w)

    def shape(root, radius):
        return j0(root * radius) * y1(root * rim) - y0(root * radius) * j1(root * rim)

    def slope(root):
        return root * (y1(root * inner) * j1(root * rim) - j1(root * inner) * y1(root * rim))

    def unbalanced(root):
        return slope(root) - film * shape(root, inner)

    grid = np.linspace(0.01, 150, 3000)
    roots = np.array([brentq(unbalanced, *grid[n : n + 2]) for n in np.flatnonzero(np.diff(unbalanced(grid) > 0))])
    total = inner * slope(roots) / roots**2
    norm = (rim * shape(roots, rim)) ** 2 / 2 - inner**2 * (shape(roots, inner) ** 2 + (slope(roots) / roots) ** 2) / 2
    return roots**2, total**2 / norm / ((rim**2 - inner**2) / 2), total / norm * shape(roots, rim)


def cylinder_errors(cement_kg_m3):
    """Of the mean and of the rim, over two weeks, with water at 10 °C in a steel pipe and in a plastic one.

    The cement's pace is made independent of temperature, so that its heat can be summed over the modes.
    """
    mix, time = Mix(cement_kg_m3, activation_kj_mol=0.0), np.linspace(0, 336, 1345)
    rises = np.diff(mix.released_kj_kg(time)) * cement_kg_m3 / 1e3 / mix.capacity_mj_m3k
    diffusivity, errors = 3600 * mix.conductivity_w_mk / 1e6 / mix.capacity_mj_m3k, []
    for wall_w_mk in (50.0, 0.4):
        pipes = Pipes(1.0, 1.0, 10.0, length_m=0.01, wall_w_mk=wall_w_mk)
        rates, *parts = _cylinder_modes(pipes, mix.conductivity_w_mk)
        steps, modes = diffusivity * rates * time[1], [np.full(len(rates), 20.0)]
        for rise in rises:
            modes.append(modes[-1] * np.exp(-steps) - rise * np.expm1(-steps) / steps)
        run = _piped(pipes, mix, time)[0]
        found = (run.temperature_c[4:, 0, 0], run.between_c[4:, 0, 0])
        errors.append([np.abs(own - 10 - modes[4:] @ part).max() for own, part in zip(found, parts, strict=True)])
    return np.max(errors, axis=0)


_CIRCUIT = Pipes(1.0, 1.0, 10.0, flow_l_min=10.0, length_m=300.0)


def outlet_error():
    """Anzelius's solution for the concrete at the outlet of a circuit whose water warms as it goes, over 20 days."""
    run, exchange = _piped(_CIRCUIT, _INERT, np.linspace(0, 480, 481))
    units, pace = exchange.transfer_units, 3600 * exchange.conductance_w_m3k / 2.4e6

    def cooled(hours):
        return quad(lambda s: np.exp(-units - s) * i0(2 * np.sqrt(units * s)), 0, pace * hours)[0]

    return max(abs(run.temperature_c[hour, 0, 0] - 30 + 20 * cooled(hour)) for hour in range(24, 481, 24))


def water_balance():
    """The heat that the water has taken once the block is cold, against all that it held and its cement gave."""
    mix, time = Mix(beta=2.0), np.r_[0:240:0.5, 240:4000:2.0]
    run = _piped(_CIRCUIT, mix, time)[0]
    taken = _CIRCUIT.capacity_w_k * (run.water_c[1:, 0, 0] - 10) @ np.diff(time) * 3600
    return 100 * (taken / (1e6 * _CIRCUIT.length_m * (20 * mix.capacity_mj_m3k + mix.heat_mj_m3)) - 1)


def stress(time_h, temperature, age_h, restraint, **options):
    """In a slab of `SOLID` with a temperature for each (time, cell) and one age for each time."""
    temperature = np.float32(temperature).reshape(len(time_h), -1, 1)
    age = np.broadcast_to(np.float32(age_h)[:, None, None], temperature.shape)
    area = np.ones(temperature.shape[1:])
    return stress_mpa(Heating(time_h, temperature, age), SOLID, area, restraint * area, **options)[..., 0]


def parabola_error():
    place, time = (np.arange(200) + 0.5) / 100 - 1, np.array([0.0, 100.0])
    warm, errors = 30 * (1 - place**2), []
    for restraint in (0, 0.4, 1):
        found = stress(time, [0 * warm, warm], 1e6 + 100 * time, restraint, creep=False)[-1]
        errors.append(np.abs(found - 30_000 * 1e-5 / 0.8 * ((1 - restraint) * 20 - warm)).max())
    return max(errors)


def creeping_bar_error():
    """The reference sums the Model Code's compliance over the whole history, with no chain."""
    time = np.r_[0, SOLID.sets_h + np.geomspace(0.01, 1000, 500)]
    temperature = 20 + 35 * time / 40 * np.exp(1 - time / 40)
    middle = (time[1:] + time[:-1]) / 2
    lasted = np.maximum(time[1:, None] - middle, 0) / 24
    crept = creep_scale(38) * np.log1p(creep_pace(middle / 24, 0) * lasted)
    compliance = np.tril(SOLID.growth(middle) ** -0.5 + crept)[1:, 1:] / SOLID.modulus_mpa
    free = 1e-5 * temperature + SOLID.shrinkage(time)
    exact = np.cumsum(np.linalg.solve(compliance, free[1] - free[2:])) / 0.8
    return 100 * np.abs(stress(time, temperature, time, 1)[2:, 0] - exact).max() / np.abs(exact).max()


def cracking_chances():
    return 100 * LimitsDescription.model_validate({}).probability_at([1, 1 / 1.85])


def published_gap(percentile):
    table = pd.read_csv(SHARED / "benchmarks" / "sets" / "slabs.csv").query("25 < limit_mj_m3 < 515")
    return 100 * np.percentile(np.abs(heat_limit(table, "published") / table["limit_mj_m3"] - 1), percentile)
