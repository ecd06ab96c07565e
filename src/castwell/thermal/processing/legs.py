"""Suggesting which stretches of an optical fibre run down and up a cage, from where the fibre is warm.

A fibre enters the pile at its head, runs down, crosses the foot of the cage and comes back up, once or several times.
So a warm zone is an even number of legs long, with a crossing between each two, and ends at a step down to the air.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from castwell.core.display import say
from castwell.thermal.config import MOST_WIRES, Leg
from castwell.thermal.io.fibre import gather, spread_out, warmest_day
from castwell.thermal.io.record import Course, runs

Array = NDArray[np.float64]
FOOT_M = 0.15  # how far above the toe a fibre turns, unless the user says
_SEARCHED_M = 3.0  # on either side of a leg's stated head
_LEAST_STEP_K = 3.0  # between the air and the pile
_SLACK_M = 0.7  # how far a leg may be from its expected length
_LONGEST_COOL_M = 6.0  # of fibre that a cool toe or a defect may take out of a warm zone


def suggest_legs(
    files: Sequence[Path], reach_m: float, diameter_m: float, between_m: tuple[float, float] = (-np.inf, np.inf)
) -> list[Course]:
    """For each channel in these traces, the legs of a fibre that goes ``reach_m`` down a pile of this diameter."""
    fibres = gather([files[number] for number in spread_out(len(files))])
    courses: list[Course] = []
    for channel, fibre in fibres.items():
        distance, (warmth, steady) = fibre.distance_m, warmest_day(fibre)
        searched = np.where(steady | (distance < between_m[0]) | (distance > between_m[1]), np.nan, warmth)
        zones = _zones(distance, searched, reach_m, 1.6 * diameter_m + 0.5)
        legs = [leg for zone in zones for leg in _legs(*zone, reach_m, channel if len(fibres) > 1 else None)]
        before = sum(len(course.legs) for course in courses)
        named = [leg.model_copy(update={"wire": str(number)}) for number, leg in enumerate(legs, before + 1)]
        courses.append(Course(channel, distance, warmth, named))
    return courses


def as_toml(courses: Sequence[Course]) -> str:
    """The lines for ``[thermal]``."""
    lines = []
    for leg in (leg for course in courses for leg in course.legs):
        channel = "" if leg.channel is None else f", channel = {leg.channel}"
        top, bottom = (say(end, "length", 2) for end in (leg.top_m, leg.bottom_m))
        way = "down" if leg.bottom_m > leg.top_m else "up"
        ends = f'top = "{top}", bottom = "{bottom}"{channel}'
        lines.append(f'  {{ wire = "{leg.wire}", {ends}, suggested = true }},  # {way}')
    return "\n".join(["fibre = [", *lines, "]"])


def offset_m(course: Course) -> float:
    """How much further along the fibre the pile's head shows than the legs say; zero if it can't be told.

    The step at the head always shows a little way into the pile. That cancels between legs that run down and up.
    A defect at the head moves it further in, so every leg must be off the same way.
    """
    offsets: dict[int, list[float]] = {1: [], -1: []}
    distance, rise = course.distance_m, np.nan_to_num(np.gradient(course.temperature_c))
    for leg in course.legs:
        sign = 1 if leg.bottom_m > leg.top_m else -1
        head = leg.top_m - sign * leg.top_depth_m / leg.depth_per_metre
        near = np.flatnonzero(np.abs(distance - head) < _SEARCHED_M)
        if len(near) and (edge := _edge(distance, course.temperature_c, near[np.argmax(sign * rise[near])], sign)):
            offsets[sign].append(edge - head)
    if not all(offsets.values()) or np.ptp(np.sign([*offsets[1], *offsets[-1]])):
        return 0.0
    return float(np.mean([np.median(each) for each in offsets.values()]))


def _zones(distance: Array, warmth: Array, reach_m: float, crossing_m: float) -> list[tuple[float, float, int]]:
    """Each warm zone's two ends and its number of legs, at the level of "warm" that accounts for most legs."""
    known = warmth[~np.isnan(warmth)]
    if len(known) < 10:
        return []
    step = float(np.median(np.diff(distance)))
    low, high = np.quantile(known, 0.05), np.sort(known)[-min(max(round(reach_m / 2 / step), 1), len(known))]
    levels = low + (high - low) * np.array([0.35, 0.25, 0.45, 0.55, 0.65, 0.75, 0.15])
    tries = [_zones_above(level, distance, warmth, reach_m, crossing_m) for level in levels]
    return max(tries, key=lambda zones: sum(legs - 0.9 * (legs % 2) for *_, legs in zones))


def _zones_above(
    level_c: float, distance: Array, warmth: Array, reach_m: float, crossing_m: float
) -> list[tuple[float, float, int]]:
    """A cool toe or a defect may cut a zone in two, so neighbouring runs are joined until they make whole loops."""
    warm = [(run.start, run.stop - 1) for run in runs(warmth > level_c)]
    zones, first = [], 0
    while first < len(warm):
        following = first + 1
        if (start := _edge(distance, warmth, warm[first][0], 1)) is not None:
            for last in range(first, len(warm)):
                if last > first and distance[warm[last][0]] - distance[warm[last - 1][1]] > _LONGEST_COOL_M:
                    break
                if zone := _whole_legs(start, warm[last][1], distance, warmth, reach_m, crossing_m):
                    zones.append(zone)
                    following = last + 1
                    break
        first = following
    return zones


def _whole_legs(
    start_m: float, last: int, distance: Array, warmth: Array, reach_m: float, crossing_m: float
) -> tuple[float, float, int] | None:
    """The zone from ``start_m`` to the warm point ``last``, if it is as long as some number of legs."""
    end = _edge(distance, warmth, last, -1)
    stops = bool(np.isnan(warmth[last + 1 : last + 3]).all())  # the fibre ends in the pile, on its way down
    length = (distance[last] if end is None else end) - start_m
    if stops:
        legs = int((length + 2 * _SLACK_M) / (reach_m - _SLACK_M / 2))
        whole, short = legs % 2 == 1, _SLACK_M * (legs + 3)
    else:
        legs = 2 * int((length / reach_m + 0.5) / 2)
        whole, short = end is not None, _SLACK_M * (legs + 1)
    fits = legs * reach_m - short <= length <= legs * reach_m + (legs - 1) * crossing_m + _SLACK_M
    return (start_m, start_m + length, legs) if whole and fits and 0 < legs <= MOST_WIRES else None


def _edge(distance: Array, warmth: Array, near: int, sign: int) -> float | None:
    """The middle of the steepest rise (or fall, for a negative sign) close to a point; None if it is no step."""
    around = np.flatnonzero(np.abs(distance - distance[near]) <= max(1.0, 1.6 * (distance[1] - distance[0])))
    rise = np.nan_to_num(sign * np.diff(warmth[around]))
    if len(rise) < 2 or rise.sum() < _LEAST_STEP_K:
        return None
    middles = (distance[around[1:]] + distance[around[:-1]]) / 2
    return float(np.average(middles, weights=np.maximum(rise - rise.max() / 2, 0)))


def _legs(start_m: float, end_m: float, count: int, reach_m: float, channel: int | None) -> list[Leg]:
    """What the zone has over its legs' length is shared among the crossings."""
    length = min(reach_m, (end_m - start_m) / count)
    pitch = (end_m - start_m - length) / max(count - 1, 1)
    ends = [(start_m + number * pitch, start_m + number * pitch + length) for number in range(count)]
    return [Leg.trusted(top_m=pair[n % 2], bottom_m=pair[1 - n % 2], channel=channel) for n, pair in enumerate(ends)]
