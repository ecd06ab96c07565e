"""Readings that leave the prediction that is judged, as when a blanket is lost or a pump stops.

A fit follows the whole record, so it passes over a change in the last hours, and it can't take a cover off.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from castwell.core.reasons import Message
from castwell.slab import messages
from castwell.slab.config import LimitsDescription
from castwell.slab.monitoring import AGREES_K, LONGEST_GAP_H, PourLog, warmest
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.simulation import PourSolution
from castwell.slab.result import Name
from castwell.slab.rules import earliest_strip_day

LATELY_H = 3.0
"""Long enough for a trend to stand clear of a sensor's noise, and short enough to leave time to act."""
COLDER_K = 3.0
"""In the mean of a day. A blanket that is a day late, or gone, does more; a fit's usual misfit at a face is a third."""


class _Compared(NamedTuple):
    """The core's temperature, or its difference from one sensor on a face: as read, and as predicted."""

    name: Name
    sensor: str
    time_h: Array
    found: Array
    expected: Array


def departures(log: PourLog, judged: PourSolution, limits: LimitsDescription) -> Iterator[Message]:
    """A rise towards a limit that nothing explains, and a face that is colder than its covers allow."""
    for each in _compared(log, judged):
        limit = limits.peak_c if each.name == "peak_temperature" else limits.difference_k
        if each.time_h[-1] >= log.until_h - LATELY_H and (reached_h := _runs_into(each, limit)):
            yield messages.RUNNING_AWAY(name=messages.LIMIT_NAMES[each.name], sensor=each.sensor, time_h=reached_h)
        elif each.name == "difference" and (since_h := _colder_since(each, limits.difference_allowance)) is not None:
            planned_day = earliest_strip_day(log.pour, limits) if log.pour.has_untimed_covers else None
            if planned_day is None or since_h < 24 * (planned_day - 1):
                yield messages.COLD_FACE(sensor=each.sensor, time_h=since_h)


def _compared(log: PourLog, judged: PourSolution) -> Iterator[_Compared]:
    for placed in (each for each in log.placed if each.modelled):
        (name, _, time, found), (lift, face, _) = placed.in_concrete, placed.place
        expected = judged.lift_core_c(lift)
        if face:
            found, expected = warmest(log.of("core", lift), time) - found, expected - judged.face_c(face, lift)
        expected = np.interp(time, judged.time_h, expected)
        if (known := ~np.isnan(found + expected)).any():
            yield _Compared(
                "difference" if face else "peak_temperature", name, *np.array([time, found, expected])[:, known]
            )


def _runs_into(each: _Compared, limit: float) -> float | None:
    """When the latest pace reaches the limit, if that is soon and the prediction has no such rise."""
    now_h = each.time_h[-1]
    found, expected = (now[-1] - np.interp(now_h - LATELY_H, each.time_h, now) for now in (each.found, each.expected))
    left = limit - each.found[-1]
    if found - expected > AGREES_K and 0 <= left < found * LONGEST_GAP_H / LATELY_H:
        return float(now_h + LATELY_H * left / found)
    return None


def _colder_since(each: _Compared, allowance: float) -> float | None:
    """The start of the first day over which the difference is above the prediction by more than its allowance."""
    hours = np.arange(each.time_h[0], each.time_h[-1])
    if len(hours) < 24:
        return None
    found, expected = (
        np.convolve(np.interp(hours, each.time_h, values), np.ones(24) / 24, "valid")
        for values in (each.found, each.expected)
    )
    colder = found - expected > np.maximum(allowance * expected, COLDER_K)
    return float(hours[colder.argmax()]) if colder.any() else None
