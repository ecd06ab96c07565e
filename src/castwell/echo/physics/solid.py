r"""A pile as an elastic solid of revolution, struck on its axis, by staggered finite differences in time.

With radial and axial velocities :math:`u` and :math:`w`, the strain rates are

.. math:: \dot\epsilon_r = u_r, \quad \dot\epsilon_\theta = u / r, \quad \dot\epsilon_z = w_z,
    \quad \dot\gamma = u_z + w_r

and the stresses follow Hooke's law. The forces on the nodes are the derivatives of the strain energy, so the scheme
conserves energy and every face is free unless the ground holds it. A ring that the shaft only partly fills has that
share of its mass and stiffness. The head's ringing, the surface wave from hammer to sensor, Pochhammer's dispersion
and the crowding of stress in a neck all come out of the equations. Nothing bends.

Waves in soil are far slower than in concrete, so they leave the shaft at right angles, and the ground needs no grid.
It acts through the springs and dashpots of `castwell.echo.physics.bar`, and presses on each face with
:math:`\rho_s V_p` times the face's speed.

A barrette is a plate in plane stress, across its width: the same equations without the hoop strain.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castwell.concrete.compiled import compiled
from castwell.echo.physics.bar import SHAFT_SPRING, SOIL_KG_M3, Bar, Spectrum, compliance
from castwell.echo.recording import CONCRETE_KG_M3, Array

_RING_M, _FEWEST_RINGS, _MOST_RINGS = 0.05, 5, 8  # across the head's radius
_SLICE_OVER_RING = 1.5
_COURANT = 0.8
_PRESSURE_OVER_SHEAR = 2.0  # the ratio of the soil's wave speeds, for a Poisson's ratio of a third
_FADE_MS = 0.5  # the response is faded out over this long, beyond the time that was asked for


@dataclass(frozen=True)
class SolidResponse:
    """A pile's response to a unit impulse on its axis.

    Attributes
    ----------
    velocity
        The sensor's, half a step after each step, times the nominal impedance. It lacks the concrete's ``damping``.
    """

    step_s: float
    velocity: Array
    damping: float

    def mobility(self, s: Spectrum) -> Spectrum:
        r"""As `Bar.mobility`.

        Damping enters by the correspondence principle: if every modulus is divided by :math:`c(s)`, the mobility
        :math:`Y(s)` becomes :math:`\sqrt{c} \, Y(s \sqrt{c})`.
        """
        slower = np.sqrt(compliance(s, self.damping))
        delay = np.exp(-s * slower * self.step_s)
        return slower * np.sqrt(delay) * _polynomial(self.velocity, delay.real.copy(), delay.imag.copy())


class _SolidGrid(NamedTuple):
    """Cells are (ring, slice), with an empty one all round. ``fill`` is the share of each that is concrete."""

    ring_m: float
    slice_m: float
    fill: Array
    area_m2: Array
    hoop: Array  # 1 / 2r at the middle of each ring
    speed_m_s: Array
    shear_m_s: Array


def solve(
    bar: Bar,
    duration_ms: float,
    *,
    distance: float = 0.6,
    poisson: float = 0.2,
    width_m: float | None = None,
    relaxation_hz: float = 0.0,
    fineness: float = 1.0,
) -> SolidResponse:
    """Strike the solid that has a bar's sections, concrete and ground.

    Parameters
    ----------
    duration_ms
        How long the response is needed for.
    distance
        From the hammer to the sensor, as a share of the head's radius or half its width.
    poisson
        The concrete's Poisson's ratio.
    width_m
        A barrette's longer side. Its area is still that of the bar, and a change of section changes its width.
    relaxation_hz
        The ground's springs creep below this frequency.
    fineness
        How many times finer than usual the grid is. The error falls with its square, and the cost grows with its cube.

    Returns
    -------
    The response at the sensor, to be given to `castwell.echo.physics.hammer.respond`.
    """
    grid = _grid(bar, width_m, fineness)
    lame = 2 * poisson / (1 - poisson if width_m else 1 - 2 * poisson)  # over the shear modulus
    fastest = grid.speed_m_s.max() * np.sqrt((lame + 2) / (2 + 2 * poisson))
    step = _COURANT / fastest / np.hypot(1 / grid.ring_m, 1 / grid.slice_m)
    volume = grid.fill * grid.area_m2 * grid.slice_m
    modulus = CONCRETE_KG_M3 * grid.speed_m_s**2 / (2 + 2 * poisson)
    weakest = np.minimum(*_beside(grid.fill * modulus, 0))
    corner = np.minimum(*_beside(weakest, 1)) * sum(_beside(grid.area_m2, 0)) / 2 * grid.slice_m
    *dashpots, spring = _ground(bar, grid, width_m)
    nodes = []
    for axis, dashpot in enumerate(dashpots):
        mass = CONCRETE_KG_M3 * sum(_beside(volume, axis)) / 2
        inertia = np.where(mass > 0, mass + dashpot * step / 2, np.inf)
        nodes += [(mass - dashpot * step / 2) / inertia, step / inertia]
    nodes[1][1] = 0  # the axis
    hoop = np.broadcast_to(grid.hoop, volume.shape)
    tables = np.array([step * modulus * volume, step * corner, hoop, step * spring, *nodes], "f4")
    head = np.flatnonzero(grid.fill[:, 1] > 0.5)
    count, fading = int((duration_ms + _FADE_MS) / 1e3 / step), int(_FADE_MS / 1e3 / step)
    velocity = np.zeros((len(head), count), "f4")
    constants = np.array([1 / grid.ring_m, 1 / grid.slice_m, lame, np.exp(-2 * np.pi * relaxation_hz * step)], "f4")
    _march(tables.reshape(len(tables), -1), volume.shape[1], constants, bar.nominal_impedance, velocity)
    velocity[:, -fading:] *= np.cos(np.linspace(0, np.pi / 2, fading)) ** 2
    shares = [np.interp(distance * len(head), head - 0.5, ring) for ring in np.eye(len(head))]
    return SolidResponse(step, np.dot(shares, velocity), bar.damping)


def _beside(values: Array, axis: int) -> tuple[Array, Array]:
    """The cells before and after each node. A cell's nodes lie on its inner face and on its top."""
    return np.roll(values, 1, axis), values


def _grid(bar: Bar, width_m: float | None, fineness: float) -> _SolidGrid:
    """Each slice has the same axial give as its stretch of the bar, so a crack thinner than a slice still counts."""
    length, heights = bar.edges_m[-1], np.diff(bar.edges_m)
    section = bar.impedance / bar.speed_ratio
    head_m = width_m / 2 * section[0] if width_m else bar.diameter_m / 2 * np.sqrt(section[0])
    ring_m = head_m / round(fineness * np.clip(head_m / _RING_M, _FEWEST_RINGS, _MOST_RINGS))
    edges = np.linspace(0, length, int(length / ring_m / _SLICE_OVER_RING) + 2)

    def mean(values: Array) -> Array:
        return np.diff(np.interp(edges, bar.edges_m, np.append(0, np.cumsum(heights * values)))) / edges[1]

    area = np.pi / 4 * bar.diameter_m**2 / mean(1 / section)
    power, head_m2 = 1 if width_m else 2, np.pi / 4 * bar.diameter_m**2 * section[0]
    rings = np.arange(np.ceil(head_m / ring_m * (area.max() / head_m2) ** (1 / power) - 1e-6) + 2)[:, None]
    inner, outer = (head_m2 * (each.clip(0) * ring_m / head_m) ** power for each in (rings - 1, rings))
    fill = np.clip((np.pad(area, 1) - inner) / np.maximum(outer - inner, 1e-12), 0, 1) * (rings > 0)
    hoop = (power - 1) / ((2 * rings - 1) * ring_m)
    slowness = mean(np.ones_like(heights) / (bar.speed_m_s * bar.speed_ratio))
    speed, shear = np.pad(1 / slowness, 1, mode="edge"), np.pad(mean(bar.shear_m_s), 1)
    return _SolidGrid(ring_m, edges[1], fill * (fill > 1e-4), outer - inner, hoop, speed, shear)


def _ground(bar: Bar, grid: _SolidGrid, width_m: float | None) -> tuple[Array, Array, Array]:
    """The dashpots on the radial and the axial nodes in N s/m, and the springs on the axial ones in N/m."""
    concrete = grid.fill * grid.area_m2
    area = concrete.sum(0)
    across = concrete / np.maximum(area, 1e-12)
    rim = np.maximum(grid.fill - np.roll(grid.fill, -1, 0), 0)
    drag = bar.contact * SOIL_KG_M3 * grid.shear_m_s * grid.slice_m  # for each metre of perimeter
    if width_m:
        thickness = np.pi / 4 * bar.diameter_m**2 / width_m
        wall, faces = 2 * thickness * drag * rim, 2 * concrete / thickness * drag
    else:
        wall, faces = 2 * np.sqrt(np.pi * area) * drag * rim, 0 * concrete
    toe = np.zeros_like(concrete)
    toe[:, -2] = across[:, -2]
    toe_spring, toe_dashpot = bar.toe_support
    shoulders = np.abs(np.subtract(*_beside(concrete, 1))) * _PRESSURE_OVER_SHEAR * drag / grid.slice_m
    shoulders[:, :2] = 0  # the head is in the air
    sliding = faces + toe * area * SOIL_KG_M3 * bar.toe_shear_m_s
    radial = _PRESSURE_OVER_SHEAR * _beside(wall, 0)[0] + sum(_beside(sliding, 0)) / 2
    axial = sum(_beside(wall + faces, 1)) / 2 + shoulders + toe_dashpot * _beside(toe, 1)[0]
    shaft = SHAFT_SPRING * SOIL_KG_M3 * grid.shear_m_s**2 * grid.slice_m * across
    return radial, axial, sum(_beside(shaft, 1)) / 2 + toe_spring * _beside(toe, 1)[0]


@compiled
def _march(tables: Array, slices: int, constants: Array, impulse: float, head: Array) -> None:
    """Fill ``head``. Grids are flat, so that each loop is one long vector. Stresses are times their cell's volume."""
    size, n = np.uint64(tables.shape[1] - slices - 1), np.uint64(slices)
    one, two = np.uint64(1), np.float32(2)
    across, along, lame, lasting = constants
    cell, corner, hoop, spring = tables[0], tables[1], tables[2], tables[3]
    keep_u, gain_u, keep_w, gain_w = tables[4], tables[5], tables[6], tables[7]
    fields = np.zeros((7, tables.shape[1]), np.float32)
    u, w, moved, rr, tt, zz, rz = fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6]
    w[:] = 1e-15  # or the wave's front would be made of denormal numbers, which are slow
    w[slices + 1] = impulse * gain_w[slices + 1]
    for step in range(head.shape[1]):
        for ring in range(len(head)):
            head[ring, step] = w[(ring + 1) * slices + 1]
        for k in range(n, size):
            radial, round_, axial = across * (u[k + n] - u[k]), hoop[k] * (u[k + n] + u[k]), along * (w[k + one] - w[k])
            swell = lame * (radial + round_ + axial)
            rr[k] += cell[k] * (swell + two * radial)
            tt[k] += cell[k] * (swell + two * round_) * hoop[k]
            zz[k] += cell[k] * (swell + two * axial)
        for k in range(n, size):
            rz[k] += corner[k] * (along * (u[k] - u[k - one]) + across * (w[k] - w[k - n]))
        for k in range(n, size):
            force = across * (rr[k + n] - rr[k]) - tt[k + n] - tt[k] + along * (rz[k + n + one] - rz[k + n])
            u[k + n] = keep_u[k + n] * u[k + n] + gain_u[k + n] * force
        for k in range(n, size + one):
            moved[k] = lasting * moved[k] + w[k]
            force = along * (zz[k] - zz[k - one]) + across * (rz[k + n] - rz[k]) - spring[k] * moved[k]
            w[k] = keep_w[k] * w[k] + gain_w[k] * force


@compiled
def _polynomial(coefficients: Array, real: Array, imaginary: Array) -> Spectrum:
    """The sum of each coefficient times its power of a complex number, by Horner's rule, at many numbers."""
    x, y = np.zeros(len(real)), np.zeros(len(real))
    for coefficient in coefficients[::-1]:
        for n in range(len(real)):
            x[n], y[n] = x[n] * real[n] - y[n] * imaginary[n] + coefficient, x[n] * imaginary[n] + y[n] * real[n]
    return x + 1j * y
