"""A heat problem on a stack of discs, and its march through time."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.concrete.mix import Mix
from castwell.thermal.physics import kernel
from castwell.thermal.physics.kernel import Floats
from castwell.thermal.physics.meshes import Grid, Mesh

Array = NDArray[Any]
Device = Literal["cpu", "cuda"]

WATT = 3600e-6  # in MJ/h
_LEFT_OUT = 1e-3  # the most that the discs beyond the last stage's reach may weigh in a disc's change


def mix_rows(mixes: Sequence[Mix]) -> Array:
    """The kernel's kinetic constants, as (constant, mix)."""
    return np.array([[m.tau_h, m.beta, m.activation_kj_mol, m.slow_share, m.slow_power] for m in mixes]).T


def graded_hours(end_h: float, refinement: float = 1.0, longest_h: float = 6.0) -> Array:
    """The ends of time steps that start at a quarter of an hour and lengthen as the concrete slows down."""
    hours = [0.0]
    while hours[-1] < end_h or len(hours) < 4:
        hours.append(hours[-1] + min(0.25 + 0.085 * hours[-1], longest_h) / refinement)
    return np.array(hours) * end_h / hours[-1]


def spline_matrix(hours: Array, wanted_h: ArrayLike) -> Array:
    """The matrix that takes values at these hours to the wanted ones, by a not-a-knot cubic spline.

    It is that of SciPy's `CubicSpline`, whose package is too slow to load for the check of one pile.
    """
    values, widths = np.eye(len(hours)), np.diff(hours)[:, None]
    bends = np.diff(np.diff(values, axis=0) / widths, axis=0)
    smooth = widths[:-1] * (values[:-2] + 2 * values[1:-1]) + widths[1:] * (2 * values[1:-1] + values[2:])
    ends = bends[[0, -1]]  # the third derivative doesn't jump at the second knot, nor at the last but one
    curvatures = np.linalg.solve(np.vstack([smooth, ends]), np.vstack([6 * bends, 0 * ends]))
    wanted = np.asarray(wanted_h, float)
    piece = np.searchsorted(hours[1:-1], wanted)
    ahead = (wanted - hours[piece])[:, None] / widths[piece]

    def from_knot(knot: Array, near: Array) -> Array:
        return near * values[knot] + (near**3 - near) * widths[piece] ** 2 / 6 * curvatures[knot]

    return (from_knot(piece, 1 - ahead) + from_knot(piece + 1, ahead)).astype("f4")


def resample(readings: Array, hours: Array, wanted_h: ArrayLike) -> Array:
    """Readings (time, ...) at other times, as (..., time)."""
    return np.tensordot(readings, spline_matrix(hours, wanted_h), (0, 1))


class Stack:
    """A heat problem on a mesh. Arguments broadcast to (ring, sector, disc), and the outer edge is insulated.

    Conductivities are in W/(m K), capacity in MJ/(m³ K) and the final heat in MJ/m³. A cell cut by a wall
    conducts less ``across`` the rings than ``along`` them. A disc that is ``joined`` exchanges heat with the
    next, as a pile's slices do.
    """

    def __init__(
        self,
        mesh: Mesh | Grid,
        *,
        across: ArrayLike,
        along: ArrayLike,
        capacity: ArrayLike,
        heat: ArrayLike,
        start_c: ArrayLike,
        mixes: Array,
        age_h: ArrayLike = 0.0,
        joined: bool | Array = False,
    ) -> None:
        self.mesh, self.joined = mesh, bool(np.any(joined))
        self.mixes = np.ascontiguousarray(np.broadcast_to(mixes, (5, mesh.shape[2])), "f4")
        self.cells = cells = np.zeros((kernel.FIELDS, *mesh.shape), "f4")
        (width, arc, face), thickness = mesh.sizes(), mesh.thickness_m.astype("f4")
        area = width * arc
        self.volume_m3 = area * thickness
        cells[kernel.TEMPERATURE], cells[kernel.AGE] = start_c, age_h
        np.multiply(capacity, self.volume_m3, out=cells[kernel.CAPACITY])
        np.multiply(heat, self.volume_m3, out=cells[kernel.HEAT])
        half = np.broadcast_to(width / 2 / np.asarray(across, "f4"), mesh.shape)
        np.divide(WATT * face * thickness, half[:-1] + half[1:], out=cells[kernel.RADIAL, :-1])
        resistivity = np.broadcast_to(0.5 / np.asarray(along, "f4"), mesh.shape)
        if mesh.shape[1] > 1:
            half = resistivity * arc
            np.divide(WATT * width * thickness, half + np.roll(half, -1, 1), out=cells[kernel.AROUND])
            cells[kernel.AROUND, :, -1] *= mesh.closed
        if np.any(joined):
            half = resistivity * thickness
            np.divide(WATT * area, half[..., :-1] + half[..., 1:], out=cells[kernel.AXIAL, ..., :-1])
            cells[kernel.AXIAL] *= joined

    @property
    def temperature_c(self) -> Floats:
        return self.cells[kernel.TEMPERATURE]

    def expose(self, watts_per_kelvin: ArrayLike, where: Any = ...) -> None:
        """Let cells lose heat to their disc's ambient temperature."""
        self.cells[kernel.FILM][where] += WATT * np.asarray(watts_per_kelvin, "f4")

    def march(
        self, steps_h: Array, probes: Array, ambient_c: ArrayLike = 0.0, apart: int = 0, device: Device = "cpu"
    ) -> Floats:
        """Take these steps, and give the temperature at ``probes`` before each and after the last.

        Steps and the ambient temperature broadcast to (step, disc); the result is (step + 1, probe, disc).
        The first ``apart`` steps may differ from disc to disc, and no heat passes between discs during them.
        """
        _, sectors, discs = self.mesh.shape
        clock = np.zeros((len(steps_h) + 1, 3, discs), "f4")  # the first half of one more step reads the final state
        clock[:-1, kernel.STEP], clock[:-1, kernel.AMBIENT] = steps_h.reshape(len(steps_h), -1), ambient_c
        step = clock[:, kernel.STEP]
        np.divide(step[1:] / 2, step[:-1], out=clock[1:, kernel.LEAD], where=step[:-1] > step[1:] / 4)
        work = np.zeros((3, sectors + 1, discs), "f4")
        work[2, 0] = 1
        readings = np.empty((len(clock), len(probes), discs), "f4")
        arrays = (self.cells, self.mixes, clock, work, *self.mesh.stencil(probes), readings)
        hot = 1 + int(np.flatnonzero(self.cells[kernel.HEAT].any((1, 2))).max(initial=-1))
        backend = import_module(f"castwell.thermal.physics.{device}")
        with backend.stepper(arrays, hot) as (step_discs, conduct_columns, solve_columns):
            alone = apart if self.joined else len(steps_h)
            step_discs(0, 2 * alone)
            stages = self._stages(step[:, 0])
            for n in range(alone, len(steps_h)):
                conduct_columns()
                step_discs(2 * n, 2 * n + 1)
                solve_columns(float(step[n, 0]), int(stages[n]))
                step_discs(2 * n + 1, 2 * n + 2)
            step_discs(2 * len(steps_h), 2 * len(steps_h) + 1)
        return readings

    def _stages(self, steps_h: Array) -> Array:
        """How often each step's solve along the pile must double its reach.

        With a Fourier number F for half the step, a disc's weight falls by a factor of 1 + 1/2F - √(1/F + 1/4F²)
        from each disc to the next.
        """
        if not self.joined:
            return steps_h
        fourier = 1e-6 + steps_h.astype(float) / 2 * (self.cells[kernel.AXIAL] / self.cells[kernel.CAPACITY]).max()
        reach = -np.log(_LEFT_OUT) / np.arccosh(1 + 0.5 / fourier)
        return np.ceil(np.log2(reach)).clip(0, kernel.MOST_STAGES)
