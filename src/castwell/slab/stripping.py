"""When the covers may come off, and when temperature control may end."""

import bisect
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from castwell.slab.config import LATEST_STRIPPING_D
from castwell.slab.criteria import Limits, passes
from castwell.slab.pour import Pour
from castwell.slab.simulation import Simulation, simulate

_MONTH_D, _WEEK_D = 28, 7
_DAYS = (1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 60, 90, 130, LATEST_STRIPPING_D)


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
    days, covered = [day for day in _DAYS if day > on_day], pour.stripped_at(None)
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
