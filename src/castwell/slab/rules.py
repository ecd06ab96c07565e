"""How much of each limit a pour uses, when its covers may come off, and when temperature control may end."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from castwell.slab.config import LATEST_STRIPPING_D, LimitsDescription
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.cracks import restrained, widths
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import PourSimulation, simulate
from castwell.slab.result import Name

DRIFT_H = 12.0
"""A face follows the weather within half a day, so that long after the last reading its whole allowance is back."""
NO_WORSE = 1.02
"""A limit that is broken anyway is not made worse by stripping that uses this much more of it, which is the solver's
own scatter between meshes of time."""

_MONTH_D, _WEEK_D = 28, 7
_DAYS_TRIED = (1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 60, 90, 130, LATEST_STRIPPING_D)


class Held(NamedTuple):
    """A predicted extreme against its limit. ``upper`` allows for the model's error.

    Cracking is in stress ratios. For the steel, the value is the least that is needed and the limit is what there is.
    """

    value: float
    upper: float
    limit: float
    time_h: float | None
    usage: float
    """Above 1 where ``upper`` breaks the limit."""


def hold(simulation: PourSimulation, limits: LimitsDescription) -> dict[Name, Held]:
    """Each limit with the worst that the simulation reaches.

    With bars, the width of cracks and the least steel are judged. Otherwise their chance is, in the mean weather,
    since the skin of any mature concrete goes through the daily cycle too. `daily_stress` guards young concrete against
    that cycle.
    """
    found = dict(_held(simulation, limits))
    return {name: found[name] for name in get_args(Name) if name in found}


def _held(simulation: PourSimulation, limits: LimitsDescription, since_h: float = 0.0) -> Iterator[tuple[Name, Held]]:
    """The quickest to solve come first. The difference and the stress count from ``since_h``."""
    pour = simulation.pour

    if pour.bars is None:
        time, ratio = simulation.mean.time_h, simulation.mean.stress_ratio.max(axis=(1, 2))
        yield "cracking", _extreme(time, ratio * (time >= since_h), limits.stress_ratio, _allowance(pour, limits, time))
    time = simulation.time_h
    yield "peak_temperature", _extreme(time, simulation.core_c, limits.peak_c, limits.rise_allowance, pour.placing_c)
    to_come = time >= max(since_h, pour.fitted_h)  # the readings answer for the time before
    yield (
        "difference",
        _extreme(time, simulation.difference_k * to_come, limits.difference_k, _allowance(pour, limits, time)),
    )
    if pour.bars:
        found = widths(pour, pour.bars, restrained(simulation, pour.bars))
        worst = widths(pour, pour.bars, restrained(simulation, pour.bars, *limits.allowances))
        width, steel = limits.crack_mm, pour.bars.area_mm2_m
        yield "crack_width", Held(found.widest_mm, worst.widest_mm, width, None, worst.widest_mm / width)
        yield "steel", Held(found.least_mm2_m, worst.least_mm2_m, steel, None, worst.least_mm2_m / steel)


def _allowance(pour: Pour, limits: LimitsDescription, time_h: Array) -> Array | float:
    """That on the difference and the stress. There is none while the temperatures follow readings."""
    return limits.difference_allowance * (np.clip((time_h - pour.fitted_h) / DRIFT_H, 0, 1) if pour.fitted_h else 1.0)


def may_exceed(simulation: PourSimulation, limits: LimitsDescription) -> dict[Name, NDArray[np.bool_]]:
    """At each time, whether each temperature is above its limit once the model's error is allowed for."""
    pour, core = simulation.pour, simulation.core_c
    return {
        "peak_temperature": core + limits.rise_allowance * (core - pour.placing_c) > limits.peak_c,
        "difference": simulation.difference_k * (1 + _allowance(pour, limits, simulation.time_h)) > limits.difference_k,
    }


def _extreme(time_h: Array, values: Array, limit: float, allowance: Array | float, start: float = 0.0) -> Held:
    """The allowance and the usage count from ``start``."""
    upper = float((values + allowance * np.maximum(values - start, 0)).max())
    used = (upper - start) / (limit - start) if limit > start else 2 + upper / limit
    return Held(float(values.max()), upper, limit, float(time_h[values.argmax()]), used)


def daily_stress(simulation: PourSimulation, limits: LimitsDescription) -> Held:
    """The first week's stress under the skin, hour by hour, against the strength itself, unless cracks are accepted."""
    if simulation.pour.bars or limits.probability == 1:
        return Held(0.0, 0.0, np.inf, None, 0.0)
    week = simulation.hourly.first_week
    return _extreme(week.time_h, week.ratio_under_the_skin, max(limits.stress_ratio, 1.0), 0.0)


def _usages(
    simulation: PourSimulation, limits: LimitsDescription, since_h: float = 0.0
) -> Iterator[tuple[Name, float]]:
    yield from ((name, held.usage) for name, held in _held(simulation, limits, since_h))
    if not simulation.pour.weather.is_steady and not simulation.pour.bars:
        yield "daily_stress", daily_stress(simulation, limits).usage
    yield "frost", 0.0 if simulation.hourly.freezes_h is None else 2.0


def broken(pour: Pour, limits: LimitsDescription) -> list[Name]:
    """The limits that are not met with the model's error allowed for, and the hazards that are present."""
    return [name for name, used in _usages(simulate(pour), limits) if used > 1]


def passes(pour: Pour, limits: LimitsDescription) -> bool:
    """Whether every limit is met with the model's error allowed for, and no young concrete freezes."""
    return all(used <= 1 for _, used in _usages(simulate(pour), limits))


def governing(pour: Pour, limits: LimitsDescription) -> tuple[Name, float]:
    """The limit that is used most, and that share of it. Frost is left out, since more heat only helps against it."""
    name, used = max((pair for pair in _usages(simulate(pour), limits) if pair[0] != "frost"), key=lambda pair: pair[1])
    return "cracking" if name == "daily_stress" else name, used


def usage(pour: Pour, limits: LimitsDescription) -> float:
    """Up to 1 where the pour meets every limit."""
    return governing(pour, limits)[1]


def first_passing(works: Callable[[int], bool], ladder: Sequence[int], failing: int) -> int | None:
    """The least whole number above ``failing`` that passes: up the ladder, then by halves below the first rung."""
    for rung in (rung for rung in ladder if rung > failing):
        if works(rung):
            return failing + 1 + bisect.bisect_left(range(failing + 1, rung), True, key=works)
        failing = rung
    return None


def earliest_strip_day(pour: Pour, limits: LimitsDescription, now_h: float = 0.0) -> int | None:
    """The first whole day after ``now_h`` from which the last covers may come off with every limit met.

    Stripping before the core is hot can pass where stripping a day later fails, so the search starts from the day
    on which the covered core has cooled, and works back to the last day that fails. If no later day is safe,
    as when winter comes, an earlier one will do. The warm spells of a weather file won't come on the same days in
    the year of the pour, so there a day is safe only if the rest of its week is too.

    A limit may be broken whatever the day, as a peak is. The day is then the first that breaks no other, and that
    makes this one no worse.
    """
    if not pour.covers:
        return None
    covered = simulate(pour.stripped_at(None))
    anyway = {name: NO_WORSE * used for name, used in _usages(covered, limits) if used > 1}

    @cache
    def stripped(day: int) -> PourSimulation:
        return simulate(pour.stripped_at(24.0 * day))

    def every_limit(day: int) -> bool:
        return all(used <= 1 for _, used in _usages(stripped(day), limits))

    def no_worse(day: int) -> bool:
        before = {}
        if anyway.keys() & {"cracking", "difference"}:
            before = {name: held.usage for name, held in _held(covered, limits, 24.0 * day)}
        most = anyway | {name: max(1, NO_WORSE * before.get(name, 0)) for name in ("cracking", "difference")}
        return all(used <= most.get(name, 1) for name, used in _usages(stripped(day), limits, 24.0 * day))

    def throughout(works: Callable[[int], bool]) -> Callable[[int], bool]:
        once = cache(works)
        return lambda day: all(map(once, range(day, day + (_WEEK_D if pour.weather.source else 1))))

    on_day = int(max(pour.covered_h, now_h) // 24)
    days = [day for day in _DAYS_TRIED if day > on_day]
    month = [day for day in days if day <= on_day + _MONTH_D]
    if (
        anyway
        and not anyway.keys() & {"frost", "difference"}
        and (day := first_passing(throughout(every_limit), month, on_day))
    ):
        return day
    if "frost" in anyway:
        return None
    safe = throughout(no_worse if anyway else every_limit)
    cooled_day = (core_cooled_h(covered, limits) or np.inf) / 24
    start = next((day for day in days if day >= cooled_day), LATEST_STRIPPING_D)
    failing = next((day for day in reversed(days) if day <= start and not safe(day)), on_day)
    return first_passing(safe, days, failing) or first_passing(safe, days, on_day)


def core_cooled_h(simulation: PourSimulation, limits: LimitsDescription) -> float | None:
    """From when, after its peak and its pipes, the core stays within the allowed difference of the mean daily air."""
    pour, time, core = simulation.pour, simulation.time_h, simulation.core_c
    above = (core - pour.weather.mean(time).air_c) * (1 + limits.difference_allowance)
    busy_h = pour.lifts[-1].start_h + (pour.pipes.off_h or 0 if pour.pipes else 0)
    last_peak = int(np.nanargmax(simulation.hourly.lift_core_c(len(pour.lifts) - 1)))
    last = max([int(core.argmax()), last_peak, *np.flatnonzero((above > limits.difference_k) | (time < busy_h))])
    return float(time[last + 1]) if last + 1 < len(time) else None
