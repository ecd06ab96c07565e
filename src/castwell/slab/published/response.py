"""The published heat problem. It is linear, so two solutions give the temperatures for every heat."""

from typing import NamedTuple

import numpy as np

from castwell.slab.physics import conduction
from castwell.slab.physics.arrays import Array, Singles
from castwell.slab.published.constants import Constants

END_H = 28 * 24.0
_LANES = 16  # points are padded to whole vector registers


class Slabs(NamedTuple):
    """A value for each slab. ``k``, ``x`` and ``s`` are those of its rate."""

    thickness_m: Array
    surface_w_m2k: Array
    air_c: Array
    placing_c: Array
    strength_class: Array
    k: Array
    x: Array
    s: Array


class Response(NamedTuple):
    """Temperatures at the cells' centres and the two faces, which the stress needs.

    Attributes
    ----------
    temperature
        (2, slab, time, point): in °C without any heat, and in K for each MJ/m³ of 28-day heat.
    ageing_h
        (step, point): the step's length where the concrete has been placed, else 0.
    share
        Each point's share of the thickness.
    """

    temperature: Singles
    ageing_h: Singles
    share: Singles


def respond(slabs: Slabs, layers: int, constants: Constants, refinement: int = 1) -> Response:
    """Solve slabs that are placed in the same number of layers. ``refinement`` divides every cell and step."""
    c, count = constants, len(slabs.air_c)
    share, layer = _cells(layers, refinement)
    times, covered_h = _times(layers, c, refinement)
    soil = np.repeat(conduction.graded(c.soil_depth_m, 0.04, 1.55)[::-1] / refinement, refinement)
    first = len(soil)
    in_soil = (np.arange(first + len(share)) < first)[:, None]
    up, half = conduction.direction(
        np.vstack([np.tile(soil[:, None], 2 * count), np.outer(share, np.tile(slabs.thickness_m, 2))]),
        np.where(in_soil, c.soil_conductivity_w_mk, c.conductivity_w_mk),
        np.where(in_soil, c.soil_capacity_mj_m3k, c.capacity_mj_m3k) * 1e6,
    )
    links = up[0]
    links[0] = 1 / half[0]
    between_layers, surface = links.copy(), np.tile(slabs.surface_w_m2k, 2)

    rates, rate = np.unique(slabs.k + 1j * slabs.x, return_inverse=True)
    born_h = layer * c.layer_h
    age_h = np.maximum(times[:, None, None] - born_h[:, None] - c.induction_h, 1e-6)
    released = np.exp(rates.real * (1 - (END_H / age_h) ** rates.imag))
    rises = np.diff(released, axis=0) / c.capacity_mj_m3k
    placed = born_h <= times[:-1, None] + 1e-6

    field = np.zeros_like(half)  # above the air; the first half of the lanes has no heat
    field[first:, :count] = slabs.placing_c - slabs.air_c
    rise, work, outside = np.zeros_like(field), np.empty((conduction.WORK_ARRAYS, *field.shape)), np.zeros((2, 3))
    cells = len(share)
    points = -(-(cells + 2) // _LANES) * _LANES
    history = np.zeros((len(times), points, 2 * count), np.float32)
    history[0, :cells], history[0, cells : cells + 2] = field[first:], field[[first, -1]]
    for step, rows in enumerate(first + placed.sum(axis=1)):
        links[rows] = 1 / (half[rows - 1] + 1 / (surface if times[step] >= covered_h - 1e-6 else c.open_w_m2k))
        rise[first:, count:] = rises[step][:, rate]
        step_s = 3600 * (times[step + 1] - times[step])
        conduction.step(field, rise, up, None, int(rows), 2 * count, step_s, outside, work, False)
        now = history[step + 1]
        now[:cells] = field[first:]
        now[cells] = field[first] - (field[first] - field[first - 1]) * links[first] * half[first]
        now[cells + 1] = field[-1] * (1 - links[-1] * half[-1])
        links[rows] = between_layers[rows]

    history[..., :count] += slabs.air_c.astype(np.float32)
    temperature = np.ascontiguousarray(history.reshape(-1, 2 * count).T).reshape(2, count, len(times), points)
    ageing = np.column_stack([placed, placed[:, 0], placed[:, -1]]) * np.diff(times)[:, None]
    ageing = np.pad(ageing, [(0, 0), (0, points - cells - 2)])
    return Response(temperature, ageing.astype(np.float32), np.pad(share, (0, points - cells)).astype(np.float32))


def _cells(layers: int, refinement: int) -> tuple[Array, Array]:
    """Each cell's share of the thickness and its layer's number, from the bottom. Cells are finest at the faces."""
    parts = [np.full(3, 1 / 3) for _ in range(layers)]
    parts[0] = np.array([0.14, 0.22, 0.3, 0.34])
    parts[-1] = np.array([0.26, 0.22, 0.18, 0.14, 0.11, 0.09])
    layer = np.repeat(np.arange(layers, dtype=float), [len(part) * refinement for part in parts])
    return np.repeat(np.concatenate(parts), refinement) / (layers * refinement), layer


def _times(layers: int, c: Constants, refinement: int) -> tuple[Array, float]:
    """Steps of about an hour until the slab is covered, which is when they start to grow; and that time."""
    placed_h = layers * c.layer_h
    covered_h = placed_h + c.open_h
    placing = np.linspace(0, placed_h, layers * int(np.ceil(c.layer_h)) + 1)
    waiting = np.linspace(placed_h, covered_h, int(np.ceil(c.open_h)) + 1)
    later = covered_h + np.cumsum(conduction.graded(END_H - covered_h, 0.8, 1.14))
    times = np.concatenate([placing, waiting[1:], later])
    return np.interp(np.arange((len(times) - 1) * refinement + 1) / refinement, np.arange(len(times)), times), covered_h
