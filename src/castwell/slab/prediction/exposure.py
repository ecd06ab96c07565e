"""From a pour to the solver's cells, time steps and boundary conditions."""

from functools import lru_cache

import numpy as np

from castwell.slab.physics.arrays import Array
from castwell.slab.physics.conduction import graded
from castwell.slab.physics.heat import Cooling, Exposure, Section
from castwell.slab.physics.pipes import Exchange
from castwell.slab.prediction.pour import Face, Member, Pour
from castwell.slab.prediction.weather import LONGEST_H

COOLED_K = 2.0
"""The run ends once no concrete is more than this above the mean weather, then or at the pour if that was warmer."""

_SHORTEST_H = 28 * 24.0
_AFTER_STRIPPING_H = 14 * 24.0
_AFTER_READINGS_H = 7 * 24.0
_GROUND_M = 15.0
_ABSORBED = 0.55
_SKY_LOSS_W_M2 = 45.0  # what a level face at air temperature radiates to the sky, net
_SUN_AND_SKY: dict[Face, tuple[float, float]] = {"top": (1, 1), "sides": (0.4, 0.5), "bottom": (0, 0)}
"""Shares of a level face's sunshine and sky. A side sees half the sky, and is taken to be one of the shadier ones."""
_MOST_DRAWN = 0.1  # the share of the gap to the water that one step may close, since the pipes' sink is explicit


@lru_cache(maxsize=32)
def cells(member: Member, refinement: int = 1, shares: tuple[float, ...] = (1.0,)) -> Section:
    """Cells 20 mm thin at the faces, and at the joints of lifts with these ``shares`` of the height.

    ``refinement`` divides each of them.
    """

    def inward(length_m: float, first_m: float = 0.02, growth: float = 1.25) -> Array:
        return np.repeat(graded(length_m, first_m, growth, length_m / 5) / refinement, refinement)

    halves = [inward(share * member.up_m / 2) for share in shares]
    return Section(
        up_m=np.concatenate([np.r_[half, half[::-1]] for half in halves]),
        across_m=inward(member.across_m / 2)[::-1] if member.across_m else np.empty(0),
        ground_m=np.empty(0) if member.base == "air" else inward(_GROUND_M, 0.04, 1.5)[::-1],
        ground_conductivity_w_mk=member.ground.conductivity_w_mk,
        ground_capacity_mj_m3k=member.ground.capacity_mj_m3k,
    )


def exposure(pour: Pour, section: Section, *, hourly: bool, refinement: int = 1, until_h: float = np.inf) -> Exposure:
    """The weather hour by hour while the pour is under control, or its mean until the concrete has cooled.

    The mean is taken over a window as long as the concrete is old, from a day to a month: it follows a forecast
    closely, and later keeps the seasons of a typical year without its particular storms. The last step is the
    one that reaches ``until_h``.
    """
    starts = tuple(lift.start_h for lift in pour.lifts)
    spans = [(cover, face, span) for cover in pour.covers for face in cover.faces for span in pour.spans(cover, face)]
    changes = {*starts, *(start + pour.duration_h for start in starts), *(h for *_, span in spans for h in span)}
    cooled_step = (0.0, np.inf)
    if pour.pipes:
        changes |= {start + age for start in starts for age in (pour.pipes.on_h, pour.pipes.off_h or 0.0)}
        pace_h = 3600 * _exchange(pour).conductance_w_m3k / (1e6 * pour.mix.capacity_mj_m3k)
        cooled_step = (starts[-1] + (pour.pipes.off_h or 0.0), _MOST_DRAWN / pace_h)
    changes.discard(np.inf)
    watched_h = max(_SHORTEST_H, max(changes) + _AFTER_STRIPPING_H, pour.logged_h + _AFTER_READINGS_H)
    ends = (*sorted(changes), watched_h, *([] if hourly else [LONGEST_H]))
    time = _times(ends, watched_h, starts, pour.duration_h, 1.0 if hourly else 96.0, cooled_step, refinement)
    time = time[: np.searchsorted(time, until_h) + 1]
    middle = (time[1:] + time[:-1]) / 2
    air, film, sun = pour.weather.hourly(time) if hourly else pour.weather.mean(time, time)

    outside, resistance = np.full((len(time), 3), pour.ground_c, float), np.zeros((len(middle), 3))
    faces: tuple[Face, ...] = ("sides",) * 3 if pour.member.shape == "column" else ("bottom", "top", "sides")
    for index, face in enumerate(faces):
        if face in pour.member.faces:
            sunlit, sky = _SUN_AND_SKY[face] if pour.weather.has_sky else (0, 0)
            outside[:, index] = air + (_ABSORBED * sunlit * sun - sky * _SKY_LOSS_W_M2) / film
            resistance[:, index] = 2 / (film[1:] + film[:-1])
            for cover, _, (on_h, off_h) in (each for each in spans if each[1] == face):
                resistance[(middle > on_h) & (middle < off_h), index] += cover.resistance_m2k_w

    placed = np.searchsorted(pour.reached_h(section.height_m), middle).clip(1)
    mean_c = outside[:, 1].clip(air)
    cooled = np.where(time >= watched_h, np.maximum(mean_c, mean_c[0]) + COOLED_K, -np.inf)[1:]
    return Exposure(time, outside, resistance, placed, cooled)


def cooling(pour: Pour, section: Section, time_h: Array) -> Cooling | None:
    """The pour's pipes, and the rows in which their water runs during each step."""
    if pour.pipes is None:
        return None
    middle = (time_h[1:] + time_h[:-1])[:, None] / 2
    age = middle - np.array([lift.start_h for lift in pour.lifts])[pour.lift_at(section.height_m)]
    flowing = (age > pour.pipes.on_h) & (age < (pour.pipes.off_h or 0.0)) & (middle > pour.reached_h(section.height_m))
    return Cooling(_exchange(pour), pour.pipes.inlet_c, flowing)


def _exchange(pour: Pour) -> Exchange:
    assert pour.pipes
    return pour.pipes.exchange(pour.pipe_area_m2, pour.mix.conductivity_w_mk, pour.mix.capacity_mj_m3k)


@lru_cache(maxsize=256)
def _times(
    ends: tuple[float, ...],
    watched_h: float,
    starts: tuple[float, ...],
    duration_h: float,
    longest_h: float,
    cooled_step: tuple[float, float],
    refinement: int,
) -> Array:
    """Steps that land on each of the ``ends``, short while the cement is busy and after each change.

    ``cooled_step`` is when the pipes stop, and the longest step until then.
    """
    times, changed = [0.0], 0.0
    for end in ends:
        placed_h = max((start for start in starts if start < end), default=0.0) + duration_h
        most_h = min(longest_h, cooled_step[1]) if end <= cooled_step[0] else longest_h
        while (now := times[-1]) < end - 1e-6:
            step = min(max(0.04 * (now - placed_h), 0.5), 0.25 + 0.2 * (now - changed), most_h)
            times.append(end if now + 1.3 * step > end else now + step)
        changed = changed if end == watched_h else end
    return np.interp(np.arange((len(times) - 1) * refinement + 1) / refinement, np.arange(len(times)), times)
