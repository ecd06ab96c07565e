"""How much of each limit a pour uses, when its covers may come off, and when temperature control may end."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, get_args

import numpy as np

from castwell.slab.config import LATEST_STRIPPING_D, Limits
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import Simulation, simulate
from castwell.slab.result import Name

_MONTH_D, _WEEK_D = 28, 7
_DAYS_TRIED = (1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 60, 90, 130, LATEST_STRIPPING_D)


class Held(NamedTuple):
    """A predicted extreme against its limit. ``upper`` allows for the model's error. Cracking is in stress ratios."""

    value: float
    upper: float
    limit: float
    time_h: float
    usage: float
    """Above 1 where ``upper`` breaks the limit."""


def hold(simulation: Simulation, limits: Limits) -> dict[Name, Held]:
    """Each limit with the worst that the simulation reaches.

    The chance of cracking is taken in the mean weather, since the skin of any mature concrete goes through the daily
    cycle too. `daily_stress` guards young concrete against that cycle.
    """
    found = dict(_held(simulation, limits))
    return {name: found[name] for name in get_args(Name) if name in found}


def _held(simulation: Simulation, limits: Limits) -> Iterator[tuple[Name, Held]]:
    """The quickest to solve come first."""
    mean, allowance, ratio = simulation.mean, limits.difference_allowance, limits.stress_ratio
    yield "cracking", _extreme(mean.time_h, mean.stress_ratio.max(axis=(1, 2)), ratio, allowance)
    time, placing_c = simulation.time_h, simulation.pour.placing_c
    yield "peak_temperature", _extreme(time, simulation.core_c, limits.peak_c, limits.rise_allowance, placing_c)
    yield "difference", _extreme(time, simulation.difference_k, limits.difference_k, allowance)


def _extreme(time_h: Array, values: Array, limit: float, allowance: float, start: float = 0.0) -> Held:
    """The allowance and the usage count from ``start``."""
    value = float(values.max())
    upper = value + allowance * max(value - start, 0)
    used = (upper - start) / (limit - start) if limit > start else 2 + upper / limit
    return Held(value, upper, limit, float(time_h[values.argmax()]), used)


def daily_stress(simulation: Simulation, limits: Limits) -> Held:
    """The first week's stress under the skin, hour by hour, against the strength itself, unless cracks are accepted."""
    week = simulation.hourly.first_week
    return _extreme(week.time_h, week.ratio_under_the_skin, max(limits.stress_ratio, 1.0), 0.0)


def _usages(simulation: Simulation, limits: Limits) -> Iterator[tuple[Name, float]]:
    yield from ((name, held.usage) for name, held in _held(simulation, limits))
    if not simulation.pour.weather.is_steady:
        yield "cracking", daily_stress(simulation, limits).usage


def passes(pour: Pour, limits: Limits) -> bool:
    """Whether every limit is met with the model's error allowed for, and no young concrete freezes."""
    simulation = simulate(pour)
    return all(used <= 1 for _, used in _usages(simulation, limits)) and simulation.hourly.freezes_h is None


def governing(pour: Pour, limits: Limits) -> Name:
    """The limit that is used most."""
    return max(_usages(simulate(pour), limits), key=lambda pair: pair[1])[0]


def usage(pour: Pour, limits: Limits) -> float:
    """Up to 1 where the pour meets every limit."""
    return max(used for _, used in _usages(simulate(pour), limits))


def first_passing(works: Callable[[int], bool], ladder: Sequence[int], failing: int) -> int | None:
    """The least whole number above ``failing`` that passes: up the ladder, then by halves below the first rung."""
    for rung in (rung for rung in ladder if rung > failing):
        if works(rung):
            return failing + 1 + bisect.bisect_left(range(failing + 1, rung), True, key=works)
        failing = rung
    return None


def earliest_strip_day(pour: Pour, limits: Limits) -> int | None:
    """The first whole day from which the last covers may come off with every limit met.

    Stripping before the core is hot can pass where stripping a day later fails, so the search starts from the day
    on which the covered core has cooled, and works back to the last day that fails. If no later day is safe,
    as when winter comes, an earlier one will do. The warm spells of a weather file won't come on the same days in
    the year of the pour, so there a day is safe only if the rest of its week is too.
    """
    if not pour.covers:
        return None

    @cache
    def passes_on(day: int) -> bool:
        return passes(pour.stripped_at(24.0 * day), limits)

    def safe(day: int) -> bool:
        return all(map(passes_on, range(day, day + (_WEEK_D if pour.weather.source else 1))))

    on_day = int(max(cover.on_h for cover in pour.last_covers) // 24)
    days, covered = [day for day in _DAYS_TRIED if day > on_day], pour.stripped_at(None)
    if not passes(covered, limits):
        return first_passing(safe, [day for day in days if day <= _MONTH_D], on_day)
    cooled_day = (core_cooled_h(simulate(covered), limits) or np.inf) / 24
    start = next((day for day in days if day >= cooled_day), LATEST_STRIPPING_D)
    failing = next((day for day in reversed(days) if day <= start and not safe(day)), on_day)
    return first_passing(safe, days, failing) or first_passing(safe, days, on_day)


def core_cooled_h(simulation: Simulation, limits: Limits) -> float | None:
    """From when, after its peak, the core stays within the allowed difference of the mean daily air."""
    time, core = simulation.time_h, simulation.core_c
    above = (core - simulation.pour.weather.mean(time).air_c) * (1 + limits.difference_allowance)
    last = max([int(core.argmax()), *np.flatnonzero(above > limits.difference_k)])
    return float(time[last + 1]) if last + 1 < len(time) else None
