"""Copies of the paper's piles: 450 mm by 3 m, sound or with a block of polystyrene tied at mid-height."""

from typing import NamedTuple

import numpy as np
from scipy.special import j0, j1

from castwell.echo.classifier.spectra import spectra
from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Mode, Sensor, pulse, respond
from castwell.echo.processing.trace import stack
from castwell.echo.recording import Array, Recording

DIAMETER_M, LENGTH_M = 0.45, 3.0
BLOWS = 17  # at each of nine positions, which is about the paper's 149 in all
_SECTION_M2 = np.pi * DIAMETER_M**2 / 4


class PileKind(NamedTuple):
    name: str
    lost_m2: float
    height_m: float
    positions: int


KINDS = (
    PileKind("1: disc", np.pi * 0.25**2 / 4, 0.1, 3),
    PileKind("2: tall block", 0.1 * 0.15, 0.3, 2),
    PileKind("sound", 0.0, 0.1, 1),
    PileKind("3: short block", 0.1 * 0.15, 0.15, 3),
)
POSITIONS = ((0.65, 0.0), (0.4, 120.0), (0.85, 240.0))  # share of the radius, and degrees


def cast(kind: PileKind, rng: np.random.Generator, scatter: float) -> Bar:
    """At a ``scatter`` of 1, length and speed vary by 2 %, section by 3 %, soil by 10 %, the defect by 0.1 m."""
    length, middle = LENGTH_M * (1 + 0.02 * scatter * rng.normal()), LENGTH_M / 2 + 0.1 * scatter * rng.normal()
    edges = np.unique([*np.linspace(0, length, 21), middle - kind.height_m / 2, middle + kind.height_m / 2])
    depth = (edges[1:] + edges[:-1]) / 2
    impedance = 1 + 0.03 * scatter * np.interp(depth, np.linspace(0, length, 5), rng.normal(size=5))
    impedance -= kind.lost_m2 / _SECTION_M2 * (np.abs(depth - middle) < kind.height_m / 2)
    shear, speed = 110 * np.exp(0.1 * scatter * rng.normal()), 3900 * (1 + 0.02 * scatter * rng.normal())
    return Bar(DIAMETER_M, speed, edges, impedance, np.full(len(depth), shear), 1.5 * shear)


def strike(bar: Bar, position: int, rng: np.random.Generator) -> Array:
    """The spectra of the blows that a sensor feels at one position.

    A bar has no positions, so they are imitated. The head's radial mode has the shape J₀(3.83 r/R), and its rocking
    mode J₁(1.84 r/R) cos θ; and each time that the sensor is stuck down, its putty has another resonance.
    """
    (share, degrees), each = POSITIONS[position], (BLOWS, 1)
    across = bar.speed_m_s / bar.diameter_m
    radial = Mode(0.45 * across, 0.08, j0(3.83 * share) * rng.uniform(0.7, 1.3, each))
    rocking = Mode(0.25 * across, 0.15, 0.3 * j1(1.84 * share) * np.cos(np.radians(degrees)) * rng.normal(1, 0.3, each))
    sensor = Sensor(0.02, 2048, mount=Mode(rng.uniform(5000, 8000), 0.2))
    force = pulse(sensor.time_ms, rng.uniform(0.9, 1.1, each), 0.5 * rng.uniform(0.92, 1.08, each))
    blows = respond(bar, force, sensor, (radial, rocking))
    blows += 0.002 * np.abs(blows).max() * rng.normal(size=blows.shape)
    trace = stack(Recording(blows, sensor.step_ms, sensor.signal), keep=range(BLOWS)).trace
    assert trace is not None
    return spectra(trace)
