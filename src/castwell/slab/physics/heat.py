"""Temperatures in a section whose cement hydrates faster where it is hotter."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.concrete.compiled import compiled
from castwell.concrete.kinetics import ageing_rate, heat_share, log_youth, youth
from castwell.concrete.mix import Mix
from castwell.concrete.vector_maths import Number, f32
from castwell.slab.physics import conduction
from castwell.slab.physics.arrays import Array, Singles
from castwell.slab.physics.conduction import Direction, advance
from castwell.slab.physics.pipes import Exchange

_UNITS_PER_REACH = 0.25  # of heat transfer, in each of the lengths that a circuit of pipe is cut into
_MOST_REACHES = 8


@dataclass(frozen=True)
class Section:
    """The widths of cells: upward through the ground and the concrete, and outward from a plane of symmetry.

    A slab has no cells ``across_m``. The ground lies under the member only, and is closed at its sides.
    """

    up_m: Array
    across_m: Array
    ground_m: Array
    ground_conductivity_w_mk: float = 1.0
    ground_capacity_mj_m3k: float = 1.0

    @cached_property
    def height_m(self) -> Array:
        """Of each concrete cell's centre."""
        return np.cumsum(self.up_m) - self.up_m / 2

    @cached_property
    def offset_m(self) -> Array:
        """From the plane of symmetry to each cell's centre."""
        return np.cumsum(self.across_m) - self.across_m / 2 if len(self.across_m) else np.zeros(1)


@dataclass(frozen=True)
class TailedMix(Mix):
    """A mix that also releases a broad, late heat: ``tail_kj_kg`` × exp[−(``tail_tau_h``/tₑ)^``tail_beta``]."""

    tail_kj_kg: float = 0.0
    tail_tau_h: float = 50.0
    tail_beta: float = 1.0

    def released_kj_kg(self, age_h: ArrayLike) -> Array:
        young = youth(log_youth(np.asarray(age_h, float) - self.delay_h, self.tail_tau_h), self.tail_beta)
        return super().released_kj_kg(age_h) + self.tail_kj_kg * np.exp(-young)


class Exposure(NamedTuple):
    """What lies beyond the bottom, the top and the side.

    Attributes
    ----------
    time_h
        The ends of the steps, from 0.
    outside_c, resistance_m2k_w
        (time, 3) and (step, 3): the temperature there, and the resistance between it and the face.
    placed
        How many rows of concrete are in place during each step.
    cooled_c
        The run ends with the first step after which no concrete is warmer than this.
    """

    time_h: Array
    outside_c: Array
    resistance_m2k_w: Array
    placed: NDArray[np.intp]
    cooled_c: Array

    def until(self, time_h: float) -> "Exposure":
        """The same, ending with the step that reaches this time."""
        steps = min(int(np.searchsorted(self.time_h, time_h)), len(self.placed))
        return Exposure(self.time_h[: steps + 1], self.outside_c[: steps + 1], *(each[:steps] for each in self[2:]))  # type: ignore[arg-type]


class Cooling(NamedTuple):
    """Pipes along the member, the water that enters them, and whether it is ``flowing`` in each (step, row)."""

    exchange: Exchange
    inlet_c: float
    flowing: NDArray[np.bool_]


class Heating(NamedTuple):
    """The concrete's temperature and its equivalent age at 20 °C, as (time, row, lane).

    With pipes, this is the section at their outlet, and the temperature is the mean round a pipe. ``between_c`` is then
    the temperature midway between pipes, and ``water_c`` that of the water during the step that ends at each time.
    """

    time_h: Array
    temperature_c: Singles
    age_h: Singles
    between_c: Singles | None = None
    water_c: Singles | None = None

    def first(self, count: int) -> "Heating":
        """At the first few times."""
        return Heating._make(None if series is None else series[:count] for series in self)


def _march(
    field: Array,
    up: Direction,
    across: Direction | None,
    halves: tuple[Array, float],
    exposure: tuple[Array, Array, Array, NDArray[np.intp], Array],
    law: tuple[Number, ...],
    temperature: Singles,
    ages: Singles,
    scratch: tuple[Array, Array, Array, Array, Singles, Singles, Array],
    pipes: tuple[Singles, Singles, Singles, Number, Number, Number],
) -> int:
    """``concrete`` and ``heating`` are the concrete's part of ``field`` and of ``rise``, as one row.

    With pipes, ``drawn`` is the share of its gap to the ``water`` that a row closes in a step, and ``warming`` the
    share that the water closes.
    """
    drawn, water, between_pipes, warming, excess, lag_h = pipes
    time_h, outside, resistance, placed, cooled = exposure
    half_up, half_side = halves
    full_rise, activation, delay, tau, beta, slow_share, slow_power, tail_rise, tail_tau, tail_beta = law
    lanes = 1 if across is None else field.shape[1]  # a constant, so that a slab's loops over lanes are compiled away
    first = len(field) - temperature.shape[1] // lanes
    rise, work, concrete, heating, released, tailed, between = scratch
    links, factored = up[0], (0.0, 0.0, 0.0, 0.0, 0.0)
    for step in range(len(placed)):
        step_h, rows = time_h[step + 1] - time_h[step], first + placed[step]
        ahead = f32(0.5 * step_h / (time_h[step] - time_h[step - 1]) if step else 0.0)
        now, before, age, older = temperature[step], temperature[max(step - 1, 0)], ages[step], ages[step + 1]
        for i in range(np.uint64(placed[step] * lanes)):
            midway = now[i] + ahead * (now[i] - before[i])
            older[i] = age[i] + f32(step_h) * ageing_rate(midway, activation)
            share = heat_share(youth(log_youth(older[i] - delay, tau), beta), slow_share, slow_power)
            heating[i] = full_rise * (share - released[i])
            released[i] = share
        if tail_rise:
            for i in range(np.uint64(placed[step] * lanes)):
                share = heat_share(youth(log_youth(older[i] - delay, tail_tau), tail_beta), f32(0), f32(1))
                heating[i] += tail_rise * (share - tailed[i])
                tailed[i] = share
        if len(drawn):
            kept = f32(np.exp(-step_h / lag_h))
            for i in range(placed[step] * lanes):
                pace = drawn[step, i // lanes]
                gap = now[i] + ahead * (now[i] - before[i]) - water[step + 1, i] if pace else f32(0)
                heating[i] -= pace * gap
                water[step + 1, i] += warming * gap
                between_pipes[step + 1, i] = kept * between_pipes[step, i] + (f32(1) - kept) * excess * gap + f32(1e-20)

        for j in range(lanes):
            between[j] = links[rows, j]
            links[0, j] = 1 / (half_up[0, j] + resistance[step, 0])
            links[rows, j] = 1 / (half_up[rows - 1, j] + resistance[step, 1])
        if across is not None:
            for i in range(first, rows):
                across[0][lanes, i] = 1 / (half_side + resistance[step, 2])
        matrix = (step_h, float(rows), resistance[step, 0], resistance[step, 1], resistance[step, 2])
        advance(field, rise, up, across, rows, lanes, 3600 * step_h, outside[step : step + 2], work, matrix == factored)
        factored = matrix
        for j in range(lanes):
            links[rows, j] = between[j]

        hottest = -273.0
        for i in range(np.uint64(len(concrete))):
            temperature[step + 1, i] = concrete[i]
            hottest = max(hottest, concrete[i])
        if hottest <= cooled[step]:
            return step + 2
    return len(time_h)


_kernel = compiled(_march, allocates=False)


def heat(
    section: Section,
    mix: Mix,
    placing_c: ArrayLike,
    ground_c: float,
    exposure: Exposure,
    cooling: Cooling | None = None,
) -> Heating:
    r"""Solve :math:`\rho c \, \partial T/\partial t = \nabla \cdot k \nabla T + C \, dQ/dt - G (T - T_w)`.

    The run lasts from placing until the concrete has cooled, or to the exposure's end.

    Parameters
    ----------
    section, mix
        The cells, and the concrete in them.
    placing_c, ground_c
        The temperature of each row of concrete, or of all, when it is placed; and that of the ground at the start.
    exposure
        The time steps, and what lies beyond the faces.
    cooling
        The pipes, which give :math:`G`. Their circuit is cut into reaches, and each reach is solved with the water
        that leaves the one before. The result is the section at the outlet, where water and concrete are warmest.
    """
    cells = len(section.up_m) * len(section.offset_m)
    if cooling is None:
        none = np.empty((0, 0), f32)
        return _solve(section, mix, placing_c, ground_c, exposure, (none, none, none, f32(0), f32(0), f32(1)))
    exchange, time = cooling.exchange, exposure.time_h
    pace = 3600 * np.diff(time)[:, None] * exchange.conductance_w_m3k / (1e6 * mix.capacity_mj_m3k)
    drawn = (cooling.flowing * pace).astype(f32)
    water, between = np.full((len(time), cells), cooling.inlet_c, f32), np.zeros((len(time), cells), f32)
    reaches = min(int(np.ceil(exchange.transfer_units / _UNITS_PER_REACH)), _MOST_REACHES)
    warming = -np.expm1(-exchange.transfer_units / reaches)
    in_a_reach = drawn * f32(warming * reaches / exchange.transfer_units)
    wet = exposure.until(time[1:][cooling.flowing.any(axis=1)].max(initial=time[1]))
    profile = f32(exchange.excess), f32(exchange.lag_h)
    for _ in range(reaches):
        _solve(section, mix, placing_c, ground_c, wet, (in_a_reach, water, between, f32(warming), *profile))
    found = _solve(section, mix, placing_c, ground_c, exposure, (drawn, water, between, f32(0), *profile))
    excess, outlet = (each[: len(found.time_h)].reshape(found.age_h.shape) for each in (between, water))
    return found._replace(between_c=found.temperature_c + excess.clip(0), water_c=outlet)


def _solve(
    section: Section, mix: Mix, placing_c: ArrayLike, ground_c: float, exposure: Exposure, pipes: tuple[Number, ...]
) -> Heating:
    first, lanes = len(section.ground_m), len(section.offset_m)
    in_ground = np.arange(first + len(section.up_m)) < first
    conductivity = np.where(in_ground, section.ground_conductivity_w_mk, mix.conductivity_w_mk)
    capacity = 1e6 * np.where(in_ground, section.ground_capacity_mj_m3k, mix.capacity_mj_m3k)
    heights = np.concatenate([section.ground_m, section.up_m])[:, None].repeat(lanes, axis=1)
    up, half_up = conduction.direction(heights, conductivity[:, None], capacity[:, None])
    across, half_side = None, 0.0
    if len(section.across_m):
        across, half = conduction.direction(section.across_m[:, None], conductivity, capacity)
        half_side = float(half[-1, -1])

    field = np.full((len(in_ground), lanes), ground_c, float)
    field[first:] = np.reshape(placing_c, (-1, 1))
    shape = (len(exposure.time_h), len(section.up_m) * lanes)
    temperature, age = np.empty(shape, np.float32), np.zeros(shape, np.float32)
    temperature[0] = field[first:].ravel()
    curve = (mix.activation_kj_mol, mix.delay_h, mix.tau_h, mix.beta, mix.slow_share, mix.slow_power)
    tail = (0.0, 1.0, 1.0)
    if isinstance(mix, TailedMix):
        tail = (mix.cement_kg_m3 * mix.tail_kj_kg / 1e3 / mix.capacity_mj_m3k, mix.tail_tau_h, mix.tail_beta)
    law = tuple(map(f32, (mix.heat_mj_m3 / mix.capacity_mj_m3k, *curve, *tail)))
    rise, work = np.zeros(field.shape), np.empty((conduction.WORK_ARRAYS, *field.shape))
    scratch = (rise, work, field[first:].ravel(), rise[first:].ravel(), *np.zeros((2, shape[1]), f32), np.empty(lanes))
    count = _kernel(field, up, across, (half_up, half_side), tuple(exposure), law, temperature, age, scratch, pipes)
    return Heating(exposure.time_h[:count], *(array[:count].reshape(count, -1, lanes) for array in (temperature, age)))
