r"""The time step of the heat solver.

The domain is a stack of discs, each cut into rings and sectors. A rectangle's rows and columns take their places,
since the kernel knows only capacities and conductances. Every array is indexed (ring, sector, disc),
and the innermost loop runs over discs: on a CPU it fills the vector units, and on a GPU each thread takes one
disc. The discs are either separate problems or the slices of piles, which the column functions join.

A step is Douglas's alternating-direction form of Crank-Nicolson, for the change :math:`\delta` in temperature:

.. math:: (C + hA_r)\,C^{-1}(C + hA_z)\,C^{-1}(C + hA_\theta)\,\delta = \Delta Q - 2h(A_r + A_\theta + A_z)T

with :math:`h` half the step, :math:`C` the cells' capacities and :math:`A` their conductances. It conserves
energy and is second order. :math:`\Delta Q` is the step's difference in released heat, with the equivalent age
advanced at the temperature extrapolated to the middle of the step. The mildest direction, along the pile, is solved
between the two stiff ones: at either end, it makes long steps unstable where materials meet near the axis.
"""

from collections.abc import Callable

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from castwell.concrete.kinetics import ageing_rate, heat_share, log_youth, youth
from castwell.concrete.vector_maths import at_least, f32

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Stepper = tuple[Callable[[int, int], None], Callable[[], None], Callable[[float, int], None]]
"""`step_discs`, `conduct_columns` and `solve_columns`, bound to one problem's arrays."""
Span = tuple[int, int]  # the ends of a range
Part = tuple[int, int, int, int]  # one thread's span of rings, and its span of sectors

# Fields of `cells`. Capacity is in MJ/K, heat in MJ, and a conductance, to the next cell or the air, in MJ/(K h).
TEMPERATURE, AGE, CAPACITY, HEAT, RADIAL, AROUND, AXIAL, FILM, RELEASED, CHANGE, INFLOW, PARTIAL, FACTOR = range(13)
FIELDS = 13
# Rows of `mixes`, and of each step in `clock`. LEAD is half this step over the one before.
TAU, BETA, ACTIVATION, SLOW_SHARE, SLOW_POWER = range(5)
STEP, LEAD, AMBIENT = range(3)
MOST_STAGES = 7  # of the solve along the pile
MARGIN = 1 << (MOST_STAGES - 1)
_TINY = f32(1e-12)  # keeps products clear of slow subnormal numbers

jitable = register_jitable(fastmath=True, error_model="numpy", _nrt=False)


@jitable
def _opaque(index: int) -> int:
    """The same index, hidden from the compiler.

    It would otherwise test for overlap once for all the rows of a recurrence, find it, and run scalar code.
    """
    return index % 65521


@jitable
def _unsigned(start: int, stop: int) -> range:
    """With signed indices, the test for negative ones stops a loop from vectorising."""
    return range(np.uint64(start), np.uint64(stop))


@jitable
def _hydrate(cells: Floats, mixes: Floats, now: Floats, i: int, sectors: range, discs: range) -> None:
    """Age one ring, and leave the heat that it releases in PARTIAL."""
    for j in sectors:
        for d in discs:
            middle = cells[TEMPERATURE, i, j, d] + now[LEAD, d] * cells[CHANGE, i, j, d]
            cells[AGE, i, j, d] += now[STEP, d] * ageing_rate(middle, mixes[ACTIVATION, d])
        for d in discs:
            cells[PARTIAL, i, j, d] = log_youth(cells[AGE, i, j, d], mixes[TAU, d])
        for d in discs:
            cells[PARTIAL, i, j, d] = youth(cells[PARTIAL, i, j, d], mixes[BETA, d])
        for d in discs:
            share = heat_share(cells[PARTIAL, i, j, d], mixes[SLOW_SHARE, d], mixes[SLOW_POWER, d])
            cells[PARTIAL, i, j, d] = cells[HEAT, i, j, d] * (share - cells[RELEASED, i, j, d])
            cells[RELEASED, i, j, d] = share


@jitable
def _eliminate_outwards(cells: Floats, now: Floats, i: int, hot: bool, sectors: range, discs: range) -> None:
    """Form one ring's right-hand side, and take it through the forward half of the radial solve."""
    rings, around = cells.shape[1], cells.shape[2]
    inner, outer = (i + rings - 1) % rings, (i + 1) % rings  # the last ring's conductance outwards is zero
    own = f32(1) if hot else f32(0)
    for j in sectors:
        left, right = j - 1 if j > 0 else around - 1, j + 1 if j + 1 < around else 0
        for d in discs:
            t = cells[TEMPERATURE, i, j, d]
            inwards, outwards, film = cells[RADIAL, inner, j, d], cells[RADIAL, i, j, d], cells[FILM, i, j, d]
            flow = (
                inwards * (cells[TEMPERATURE, inner, j, d] - t)
                + outwards * (cells[TEMPERATURE, outer, j, d] - t)
                + cells[AROUND, i, left, d] * (cells[TEMPERATURE, i, left, d] - t)
                + cells[AROUND, i, j, d] * (cells[TEMPERATURE, i, right, d] - t)
                + film * (now[AMBIENT, d] - t)
                + cells[INFLOW, i, j, d]
            )
            h = f32(0.5) * now[STEP, d]
            pivot = cells[CAPACITY, i, j, d] + h * (inwards * (f32(1) - cells[FACTOR, inner, j, d]) + outwards + film)
            load = own * cells[PARTIAL, i, j, d] + h * (flow + flow + inwards * cells[PARTIAL, inner, j, d])
            inverse = f32(1) / pivot
            cells[PARTIAL, i, j, d] = load * inverse
            cells[FACTOR, i, j, d] = h * outwards * inverse


@jitable
def _substitute_inwards(cells: Floats, i: int, sectors: range, discs: range) -> None:
    """Finish the radial solve for one ring."""
    outer = (i + 1) % cells.shape[1]
    for j in sectors:
        for d in discs:
            cells[PARTIAL, i, j, d] += cells[FACTOR, i, j, d] * cells[PARTIAL, outer, j, d]


@jitable
def _solve_ring(cells: Floats, work: Floats, now: Floats, i: int, discs: range) -> None:
    """Solve round one ring, and apply the change.

    Round the ring, each sector's change is written as work[0] + work[1] * the next's + work[2] * the last's,
    at the sector's index plus one; index zero holds (0, 0, 1), the last sector seen from the first.
    """
    last = cells.shape[2] - 1
    for j in range(last):
        left, slot = j - 1 if j > 0 else last, _opaque(j + 1)
        for d in discs:
            h = f32(0.5) * now[STEP, d]
            behind, ahead, own = h * cells[AROUND, i, left, d], h * cells[AROUND, i, j, d], cells[CAPACITY, i, j, d]
            inverse = f32(1) / (own + ahead + behind * (f32(1) - work[1, j, d]))
            work[0, slot, d] = (own * cells[PARTIAL, i, j, d] + behind * work[0, j, d]) * inverse
            work[1, slot, d] = ahead * inverse
            work[2, slot, d] = behind * work[2, j, d] * inverse
    for d in discs:
        work[0, last + 1, d] = f32(0)
        work[2, last + 1, d] = f32(1)
    for j in range(last, 0, -1):
        slot = _opaque(j)
        for d in discs:
            work[0, slot, d] += work[1, j, d] * work[0, j + 1, d]
            work[2, slot, d] += work[1, j, d] * work[2, j + 1, d]
    left = max(last - 1, 0)
    for d in discs:
        h = f32(0.5) * now[STEP, d]
        behind, ahead, own = h * cells[AROUND, i, left, d], h * cells[AROUND, i, last, d], cells[CAPACITY, i, last, d]
        load = own * cells[PARTIAL, i, last, d] + behind * work[0, last, d] + ahead * work[0, 1, d]
        work[1, last + 1, d] = load / (own + behind * (f32(1) - work[2, last, d]) + ahead * (f32(1) - work[2, 1, d]))
    for j in range(last + 1):
        for d in discs:
            change = work[0, j + 1, d] + work[2, j + 1, d] * work[1, last + 1, d]
            cells[CHANGE, i, j, d] = change
            cells[TEMPERATURE, i, j, d] += change


@jitable
def _read_probes(field: Floats, stencil: Indices, weights: Floats, readings: Floats, discs: range) -> None:
    for probe in range(stencil.shape[0]):
        for d in discs:
            value = f32(0)
            for point in range(stencil.shape[2]):
                value += weights[probe, d, point] * field[stencil[probe, d, point], d]
            readings[probe, d] = value


@jitable
def step_discs(
    cells: Floats,
    field: Floats,
    mixes: Floats,
    clock: Floats,
    work: Floats,
    stencil: Indices,
    weights: Floats,
    readings: Floats,
    hot_rings: int,
    halves: Span,
    part: Part,
    some_discs: Span,
) -> None:
    """Take each disc through these halves of steps, in its own plane.

    A step's first half reads the probes and solves across the rings; its second solves round them. ``field`` is
    the temperature again, as (cell, disc). Only the first ``hot_rings`` hold cement. Threads may share a first half
    by sectors, a second by rings, and both by discs.
    """
    sectors = range(part[2], part[3])
    discs = _unsigned(some_discs[0], some_discs[1])
    for half in range(halves[0], halves[1]):
        now = clock[half // 2]
        if half % 2 == 0:
            if sectors.start == 0:
                _read_probes(field, stencil, weights, readings[half // 2], discs)
            for i in range(cells.shape[1]):
                if i < hot_rings:
                    _hydrate(cells, mixes, now, i, sectors, discs)
                _eliminate_outwards(cells, now, i, i < hot_rings, sectors, discs)
            for i in range(cells.shape[1] - 1, -1, -1):
                _substitute_inwards(cells, i, sectors, discs)
        else:
            for i in range(part[0], part[1]):
                _solve_ring(cells, work, now, i, discs)


@jitable
def conduct_columns(cells: Floats, part: Part) -> None:
    """Before a step, leave in INFLOW the heat that comes from the discs above and below."""
    last = cells.shape[3] - 1
    for i in range(part[0], part[1]):
        for j in _unsigned(part[2], part[3]):
            for d in range(last):
                drop = cells[TEMPERATURE, i, j, d + 1] - cells[TEMPERATURE, i, j, d]
                cells[PARTIAL, i, j, d] = cells[AXIAL, i, j, d] * drop
            cells[PARTIAL, i, j, last] = f32(0)
            cells[INFLOW, i, j, 0] = cells[PARTIAL, i, j, 0]
            for d in range(last):
                cells[INFLOW, i, j, d + 1] = cells[PARTIAL, i, j, d + 1] - cells[PARTIAL, i, j, d]


@jitable
def solve_columns(cells: Floats, rows: Floats, step_h: float, stages: int, part: Part) -> None:
    r"""Between the halves of a step, solve along the pile, by parallel cyclic reduction.

    Each disc's equation is :math:`x_d = r_d + a_d x_{d-s} + c_d x_{d+s}`, with s = 1 at first. A stage puts the two
    neighbours' equations into it, which doubles s and about squares a and c. Unlike elimination, this fills the
    vector units. ``rows`` holds r, a and c twice, between margins of zeros.
    """
    h, count = f32(0.5) * f32(step_h), cells.shape[3]
    discs, at = _unsigned(0, count), np.uint64(MARGIN)
    for i in range(part[0], part[1]):
        for j in range(part[2], part[3]):
            old, new = rows[0], rows[1]
            for d in discs:
                new[0, at + d] = h * cells[AXIAL, i, j, d]
            for d in discs:
                up, down, own = new[0, at + d - np.uint64(1)], new[0, at + d], cells[CAPACITY, i, j, d]
                inverse = f32(1) / (own + up + down)
                old[0, at + d] = own * cells[PARTIAL, i, j, d] * inverse
                old[1, at + d], old[2, at + d] = up * inverse, down * inverse
            for stage in range(stages):
                above, below = np.uint64(MARGIN - (1 << stage)), np.uint64(MARGIN + (1 << stage))
                for d in discs:
                    a, c = old[1, at + d], old[2, at + d]
                    inverse = f32(1) / (f32(1) - a * old[2, above + d] - c * old[1, below + d])
                    new[0, at + d] = (old[0, at + d] + a * old[0, above + d] + c * old[0, below + d]) * inverse
                    new[1, at + d] = at_least(a * old[1, above + d] * inverse, _TINY)
                    new[2, at + d] = at_least(c * old[2, below + d] * inverse, _TINY)
                old, new = new, old
            for d in discs:
                cells[PARTIAL, i, j, d] = old[0, at + d] / (f32(1) - old[1, at + d] - old[2, at + d])
