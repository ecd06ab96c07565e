r"""One time step of heat conduction on a grid of finite volumes, in one direction or two.

The step is the two-stage Rosenbrock method ROS2, which is second order and damps the sharp transients that follow
placing and stripping. In two directions its matrix is factored into one tridiagonal matrix for each, which keeps
the order and the steady state.

A direction is described by ``links`` (cells + 1, lanes), the conductance of each face in W/(m² K), the first and last
of which lead outside, and by ``warming`` (cells, lanes), one over each cell's heat capacity in J/(m² K). Without
a second direction, the lanes are separate problems that the vector units solve side by side.
"""

import numba
import numpy as np

from castwell.concrete.compiled import compiled
from castwell.slab.physics.arrays import Array

_GAMMA = 1 - 0.5**0.5
WORK_ARRAYS = 8

Direction = tuple[Array, Array]
Factors = tuple[Array, Array, Array]
_pasted = numba.njit(inline="always")  # into the kernel that calls it, so that it is compiled only once


@_pasted
def _add_gain(
    gain: Array, field: Array, way: Direction, cells: int, lanes: int, step_s: float, low_c: float, high_c: float
) -> None:
    links, warming = way
    for j in range(np.uint64(lanes)):  # unsigned, or the test for negative indices stops vectorising
        gain[0, j] += step_s * warming[0, j] * links[0, j] * (low_c - field[0, j])
        last = cells - 1
        gain[last, j] += step_s * warming[last, j] * links[cells, j] * (high_c - field[last, j])
    for i in range(1, cells):
        for j in range(np.uint64(lanes)):
            flow = step_s * links[i, j] * (field[i, j] - field[i - 1, j])
            gain[i - 1, j] += warming[i - 1, j] * flow
            gain[i, j] -= warming[i, j] * flow


@_pasted
def _factor(factors: Factors, way: Direction, cells: int, lanes: int, step_s: float) -> None:
    """The part of Thomas's algorithm that depends on the matrix alone. Its divisions take most of a step's time."""
    (links, warming), (lower, own, upper) = way, factors
    for j in range(np.uint64(lanes)):
        scale = _GAMMA * step_s * warming[0, j]
        pivot = 1 / (1 + scale * (links[0, j] + links[1, j]))
        own[0, j], upper[0, j] = pivot, scale * links[1, j] * pivot
    for i in range(1, cells):
        for j in range(np.uint64(lanes)):
            scale = _GAMMA * step_s * warming[i, j]
            below, above = scale * links[i, j], scale * links[i + 1, j]
            pivot = 1 / (1 + above + below * (1 - upper[i - 1, j]))
            lower[i, j], own[i, j], upper[i, j] = below * pivot, pivot, above * pivot


@_pasted
def _solve(gain: Array, factors: Factors, cells: int, lanes: int) -> None:
    """The rest of Thomas's algorithm, in place."""
    lower, own, upper = factors
    for j in range(np.uint64(lanes)):
        gain[0, j] *= own[0, j]
    for i in range(1, cells):
        for j in range(np.uint64(lanes)):
            gain[i, j] = own[i, j] * gain[i, j] + lower[i, j] * gain[i - 1, j]
    for i in range(cells - 2, -1, -1):
        for j in range(np.uint64(lanes)):
            gain[i, j] += upper[i, j] * gain[i + 1, j]


@_pasted
def advance(
    field: Array,
    rise: Array,
    up: Direction,
    across: Direction | None,
    rows: int,
    lanes: int,
    step_s: float,
    outside: Array,
    work: Array,
    factored: bool,
) -> None:
    """Move the first ``rows`` of ``field``, which has ``lanes`` columns, on by a step.

    Parameters
    ----------
    rise
        What the step's heat would add to each cell if none were lost, in K.
    across
        The direction along a row, as (lane, row), from a plane of symmetry to a side. Without it, Numba
        compiles only the other direction.
    outside
        The temperature beyond the bottom, the top and the side, at the step's start and at its end: (2, 3).
    work
        ``WORK_ARRAYS`` arrays like ``field``.
    factored
        Whether the last call had this ``work``, and the same rows, step and links.
    """
    gain, total = work[0], work[1]
    upward, sideways = (work[2], work[3], work[4]), (work[5].T, work[6].T, work[7].T)
    if not factored:
        _factor(upward, up, rows, lanes, step_s)
        if across is not None:
            _factor(sideways, across, lanes, rows, step_s)
    for i in range(rows):
        for j in range(np.uint64(lanes)):
            gain[i, j] = rise[i, j]
    for stage in range(2):
        late = 1 - _GAMMA if stage else _GAMMA
        bottom = outside[0, 0] + late * (outside[1, 0] - outside[0, 0])
        top = outside[0, 1] + late * (outside[1, 1] - outside[0, 1])
        side = outside[0, 2] + late * (outside[1, 2] - outside[0, 2])
        _add_gain(gain, field, up, rows, lanes, step_s, bottom, top)
        if across is not None:
            _add_gain(gain.T, field.T, across, lanes, rows, step_s, side, side)
            _solve(gain.T, sideways, lanes, rows)
        _solve(gain, upward, rows, lanes)
        for i in range(rows):
            if stage:
                for j in range(np.uint64(lanes)):
                    field[i, j] += (total[i, j] + gain[i, j]) / 2
            else:
                for j in range(np.uint64(lanes)):
                    total[i, j] = gain[i, j]
                    field[i, j] += gain[i, j]
                    gain[i, j] = rise[i, j] - 2 * gain[i, j]


step = compiled(advance.py_func, allocates=False)


def direction(width_m: Array, conductivity_w_mk: Array, capacity_j_m3k: Array) -> tuple[Direction, Array]:
    """Cells in a line, (cell, lane), closed at both ends; and the resistance from each one's centre to its face."""
    half = width_m / (2 * conductivity_w_mk)
    links = np.zeros((len(half) + 1, half.shape[1]))
    links[1:-1] = 1 / (half[:-1] + half[1:])
    return (links, np.ascontiguousarray(1 / (width_m * capacity_j_m3k))), np.ascontiguousarray(half)


def graded(length_m: float, first_m: float, growth: float, largest_m: float = np.inf) -> Array:
    """Widths that fill a length, growing from about ``first_m``."""
    widths = [first_m]
    while sum(widths) < length_m:
        widths.append(min(widths[-1] * growth, largest_m))
    return np.array(widths) * length_m / sum(widths)
