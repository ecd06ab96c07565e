"""From a pour to the solver's cells, time steps and boundary conditions."""

from functools import lru_cache

import numpy as np

from castwell.slab.physics.arrays import Array
from castwell.slab.physics.conduction import graded
from castwell.slab.physics.heat import Exposure, Section
from castwell.slab.prediction.pour import Face, Member, Pour
from castwell.slab.prediction.weather import LONGEST_H

COOLED_K = 2.0
"""The run ends once no concrete is more than this above the mean weather, then or at the pour if that was warmer."""

_SHORTEST_H = 28 * 24.0
_AFTER_STRIPPING_H = 14 * 24.0
_GROUND_M = 15.0
_ABSORBED = 0.55
_SKY_LOSS_W_M2 = 45.0  # what a level face at air temperature radiates to the sky, net
_SUN_AND_SKY: dict[Face, tuple[float, float]] = {"top": (1, 1), "sides": (0.4, 0.5), "bottom": (0, 0)}
"""Shares of a level face's sunshine and sky. A side sees half the sky, and is taken to be one of the shadier ones."""


@lru_cache(maxsize=32)
def cells(member: Member, refinement: int = 1) -> Section:
    """Cells 20 mm thin at the faces. ``refinement`` divides each of them."""

    def inward(length_m: float, first_m: float = 0.02, growth: float = 1.25) -> Array:
        return np.repeat(graded(length_m, first_m, growth, length_m / 5) / refinement, refinement)

    half = inward(member.up_m / 2)
    return Section(
        up_m=np.r_[half, half[::-1]],
        across_m=inward(member.across_m / 2)[::-1] if member.across_m else np.empty(0),
        ground_m=np.empty(0) if member.base == "air" else inward(_GROUND_M, 0.04, 1.5)[::-1],
        ground_conductivity_w_mk=member.ground.conductivity_w_mk,
        ground_capacity_mj_m3k=member.ground.capacity_mj_m3k,
    )


def exposure(pour: Pour, section: Section, *, hourly: bool, refinement: int = 1) -> Exposure:
    """The weather hour by hour while the pour is under control, or its mean until the concrete has cooled.

    The mean is taken over a window as long as the concrete is old, from a day to a month: it follows a forecast
    closely, and later keeps the seasons of a typical year without its particular storms.
    """
    changes = {0.0, pour.duration_h, *(time or 0.0 for cover in pour.covers for time in (cover.on_h, cover.off_h))}
    watched_h = max(_SHORTEST_H, max(changes) + _AFTER_STRIPPING_H)
    ends = (*sorted(changes), watched_h, *([] if hourly else [LONGEST_H]))
    time = _times(ends, watched_h, pour.duration_h, 1.0 if hourly else 96.0, refinement)
    middle = (time[1:] + time[:-1]) / 2
    air, film, sun = pour.weather.hourly(time) if hourly else pour.weather.mean(time, time)

    outside, resistance = np.full((len(time), 3), pour.ground_c, float), np.zeros((len(middle), 3))
    faces: tuple[Face, ...] = ("sides",) * 3 if pour.member.shape == "column" else ("bottom", "top", "sides")
    for index, face in enumerate(faces):
        if face in pour.member.faces:
            sunlit, sky = _SUN_AND_SKY[face] if pour.weather.has_sky else (0, 0)
            outside[:, index] = air + (_ABSORBED * sunlit * sun - sky * _SKY_LOSS_W_M2) / film
            resistance[:, index] = 2 / (film[1:] + film[:-1])
            for cover in (cover for cover in pour.covers if face in cover.faces):
                on = (middle > cover.on_h) & (middle < (cover.off_h or np.inf))
                resistance[on, index] += cover.resistance_m2k_w

    rising_h = 0.0 if pour.member.shape == "column" else pour.duration_h
    placed = np.searchsorted(rising_h * section.height_m / pour.member.up_m, middle).clip(1)
    mean_c = outside[:, 1].clip(air)
    cooled = np.where(time >= watched_h, np.maximum(mean_c, mean_c[0]) + COOLED_K, -np.inf)[1:]
    return Exposure(time, outside, resistance, placed, cooled)


@lru_cache(maxsize=64)
def _times(ends: tuple[float, ...], watched_h: float, placed_h: float, longest_h: float, refinement: int) -> Array:
    """Steps that land on each of the ``ends``, short while the cement is busy and after each change."""
    times, changed = [0.0], 0.0
    for end in ends:
        while (now := times[-1]) < end - 1e-6:
            step = min(max(0.04 * (now - placed_h), 0.5), 0.25 + 0.2 * (now - changed), longest_h)
            times.append(end if now + 1.3 * step > end else now + step)
        changed = changed if end == watched_h else end
    return np.interp(np.arange((len(times) - 1) * refinement + 1) / refinement, np.arange(len(times)), times)
