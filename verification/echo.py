"""The bar and the solid against exact solutions, and against each other."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import iv, jv, kv

from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Sensor, pulse, respond
from castwell.echo.physics.solid import solve
from verification.tools import order

S = 40 + 2j * np.pi * np.linspace(10, 6000, 200)
SENSOR = Sensor(0.01, 1600, "velocity", band_hz=25_000)
_FORCE = pulse(SENSOR.time_ms, 0.5, 1.0)


def free_bar(edges, impedance, **changes):
    bar = Bar(0.6, 4000, np.array(edges, float), np.array(impedance, float), np.zeros(len(impedance)), 0.0, damping=0)
    return replace(bar, **changes)


def free_bar_error():
    exact = _FORCE + sum(2 * pulse(SENSOR.time_ms, 0.5 + 5 * trip, 1.0) for trip in (1, 2, 3))
    return 100 * np.abs(respond(free_bar([0, 10], [1]), _FORCE, SENSOR) - exact).max()


def step_echoes():
    """Each should be 2 (1 - ratio) / (1 + ratio) of the blow."""
    return [respond(free_bar([0, 4, 40], [1, ratio]), _FORCE, SENSOR)[300] for ratio in (0.3, 0.7, 1.6)]


def pile_in_soil_error():
    bar = free_bar([0, 3, 12], [1, 1], shear_m_s=np.full(2, 200.0), toe_shear_m_s=400.0, damping=0.02)
    area = np.pi * 0.3**2
    rigidity = 2400 * 4000**2 * area * (S / (2000 * np.pi)) ** (0.08 / np.pi)
    wave = np.sqrt((2400 * area * S**2 + np.pi * 0.6 * 1800 * 200 * S + 2.75 * 1800 * 200**2) / rigidity)
    toe = (4 * 1800 * 400**2 * 0.3 + 3.4 * 0.3**2 * 1800 * 400 * S) / 0.65 / (rigidity * wave)
    head = rigidity * wave * (toe + np.tanh(12 * wave)) / (1 + toe * np.tanh(12 * wave))
    return 100 * np.abs(bar.mobility(S) / (bar.nominal_impedance * S / head) - 1).max()


def taper_error(cells=160):
    """With an area that goes as x, from 20 at the head to 10 at the toe, Bessel functions solve it."""
    s, edges = S[:40], np.linspace(0, 10, cells + 1)
    k = s / 4000
    mix = iv(1, 10 * k) / kv(1, 10 * k)
    exact = (iv(0, 20 * k) + mix * kv(0, 20 * k)) / (iv(1, 20 * k) - mix * kv(1, 20 * k))
    return 100 * np.abs(free_bar(edges, 1 - (edges[1:] + edges[:-1]) / 40).mobility(s) / exact - 1).max()


def taper_order():
    return order([taper_error(cells) for cells in (40, 80, 160)])


def damped_resonance():
    """With ten half waves in the bar, every repeat adds in phase: (1 + e) / (1 - e) for an echo e = exp(-0.2 π)."""
    return abs(free_bar([0, 20], [1], damping=0.01).mobility(np.array([1e-3 + 2000j * np.pi]))[0])


def solid_against_bar():
    """A blow 60 diameters long can't tell a solid from a bar, once the hammer has left the head."""
    bar = free_bar([0, 9, 14, 30], [1, 0.7, 1], shear_m_s=np.array([30.0, 50, 40]), toe_shear_m_s=150.0, damping=0.01)
    bar, sensor = replace(bar, diameter_m=0.2), Sensor(0.05, 800, "velocity")
    force = pulse(sensor.time_ms, 0.5, 3.0)
    gap = respond(solve(bar, 40), force, sensor) - respond(bar, force, sensor)
    return 100 * np.abs(gap[sensor.time_ms > 4]).max()


def plate_against_bar():
    """A square has 13 % more perimeter than the bar's circle, which the bar is given as more contact."""
    bar, sensor = free_bar([0, 30], [1], shear_m_s=np.array([40.0]), diameter_m=0.2), Sensor(0.05, 800, "velocity")
    force, plate = pulse(sensor.time_ms, 0.5, 3.0), solve(bar, 40, width_m=0.1 * np.sqrt(np.pi))
    gap = respond(plate, force, sensor) - respond(replace(bar, contact=2 / np.sqrt(np.pi)), force, sensor)
    return 100 * np.abs(gap[sensor.time_ms > 4]).max()


def pochhammer_speed(turns, radius=0.3, poisson=0.2):
    """The first mode's phase speed at ``turns`` rad/s, by Pochhammer's equation, for a bar speed of 4000 m/s."""
    shear = 4000 / np.sqrt(2 + 2 * poisson)
    pressure = shear * np.sqrt((2 - 2 * poisson) / (1 - 2 * poisson))

    def equation(speed):
        k = turns / speed
        p, q = (np.emath.sqrt((turns / each) ** 2 - k**2) + 0j for each in (pressure, shear))
        (p0, p1), (q0, q1) = ((jv(0, each * radius), jv(1, each * radius)) for each in (p, q))
        return (
            2 * p / radius * (q**2 + k**2) * p1 * q1 - (q**2 - k**2) ** 2 * p0 * q1 - 4 * k**2 * p * q * p1 * q0
        ).real

    return brentq(equation, 1.01 * shear, 4000)


def _solid_speed(turns, fineness):
    """A free toe adds 1 / (a exp(2ikL) - b) to an endless solid's mobility. Three lengths give k, whatever a and b."""
    s, slice_m = np.array([500 + 1j * turns]), 0.07499
    *ended, endless = (
        solve(free_bar([0, slices * slice_m], [1]), 20, fineness=fineness).mobility(s)[0]
        for slices in (60, 62, 64, 580)
    )
    first, second = np.diff(1 / (np.array(ended) - endless))
    return 4 * slice_m * turns / np.angle(second / first)


def dispersion_error(fineness=1.0, hertz=(1000, 2000, 3000)):
    """In a 600 mm pile, Pochhammer's waves are 0.2, 1.1 and 3.9 % slower than the bar's at these frequencies."""
    turns = 2 * np.pi * np.array(hertz)
    return 100 * max(abs(_solid_speed(each, fineness) / pochhammer_speed(each) - 1) for each in turns)


def dispersion_order():
    speeds = [_solid_speed(4000 * np.pi, fineness) for fineness in (1, 2, 4)]
    return order(np.abs(np.diff(speeds)))
