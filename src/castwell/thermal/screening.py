"""Finding the readings that an instrument's fault made, one sensor at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from castwell.thermal.io import Readings
from castwell.thermal.physics.stack import Array
from castwell.thermal.result import Screened

STUCK = "stuck sensor"
PLAUSIBLE_C = (-25.0, 120.0)
RESET_C = (85.0, 0.0)  # what a digital sensor reports after losing power, and a logger with no answer


def screen(readings: Readings, snapshot: bool = False) -> tuple[Readings, list[Screened]]:
    """The readings without error codes, spikes and stuck values, and what was dropped.

    A snapshot has no history to judge a reading by, so only what can't be a temperature is dropped.
    """
    rules: dict[str, Callable[[Readings], Array]] = {
        "error code": _impossible,
        "jump to a reset value": _resets,
        "spike": _spikes,
        STUCK: _stuck,
    }
    if snapshot:
        rules = {"error code": lambda readings: _impossible(readings) | _at_reset(readings.temperature_c)}
    dropped = []
    for cause, rule in rules.items():
        if len(readings.hours) and (bad := rule(readings)).any():
            dropped += account(readings, bad, cause)
            readings = keep(readings, ~bad)
    return readings, dropped


def keep(readings: Readings, which: Array) -> Readings:
    if which.all():
        return readings
    kept = {name: getattr(readings, name)[which] for name in ("sensor", "hours", "temperature_c")}
    return replace(readings, **kept)


def account(readings: Readings, which: Array, cause: str) -> list[Screened]:
    """These readings, summed up by wire."""
    counts = np.bincount(readings.sensor[which], minlength=len(readings.wire))
    return [
        Screened(cause=cause, wire=label, depths_m=tuple(readings.depth_m[hit]), readings=int(counts[hit].sum()))
        for wire, label in enumerate(readings.wires)
        if (hit := (readings.wire == wire) & (counts > 0)).any()
    ]


def interval_h(readings: Readings) -> float:
    """The usual time between a sensor's readings; infinite if none has two."""
    steps = np.diff(readings.hours)[np.diff(readings.sensor) == 0]
    return float(np.median(steps)) if len(steps) else np.inf


def _impossible(readings: Readings) -> Array:
    return (readings.temperature_c < PLAUSIBLE_C[0]) | (readings.temperature_c > PLAUSIBLE_C[1])


def _at_reset(values: Array) -> Array:
    return np.any([np.abs(values - code) < 0.005 for code in RESET_C], axis=0)


def _resets(readings: Readings) -> Array:
    """Concrete does reach 85 °C, so such a reading stays if the sensor's other readings lead up to it."""
    values = readings.temperature_c
    suspect = _at_reset(values)
    bad = np.zeros(len(values), bool)
    for sensor in np.unique(readings.sensor[suspect]):
        own = slice(*np.searchsorted(readings.sensor, [sensor, sensor + 1]))
        hours, others = readings.hours[own], ~suspect[own]
        expected = np.interp(hours, hours[others], values[own][others]) if others.any() else np.inf
        bad[own] = suspect[own] & (np.abs(values[own] - expected) > 1.5 + 2 * np.median(np.diff(hours, prepend=0)))
    return bad


def _spikes(readings: Readings) -> Array:
    """A running median follows any steady rise or fall exactly, so only a sharp peak needs an allowance."""
    values, sensor, step = readings.temperature_c, readings.sensor, min(interval_h(readings), 4)
    reach = 3 if step < 0.75 else 1
    away = np.abs(values - median_filter(values, 2 * reach + 1, mode="nearest"))
    # Near a sensor's first and last readings the median borrows from the next sensor, and may lag by `reach` steps.
    borrowing = np.ones(len(values), bool)
    borrowing[reach:-reach] = sensor[2 * reach :] != sensor[: -2 * reach]
    allowed = 1 + 6 * np.quantile(away[:: 1 + len(away) // 50_000], 0.8) + 0.8 * (reach * step) ** 2
    steepest = median_filter(np.abs(np.diff(values, append=values[-1])), 5).max()
    return away > allowed + np.float32(1.5 * reach * steepest) * borrowing


def _stuck(readings: Readings) -> Array:
    """One value held for hours while the pile changes, and left by a jump or never.

    A sensor in soil also holds still at first, but it then moves off gently.
    """
    values, hours, sensor = readings.temperature_c, readings.hours, readings.sensor
    change = np.abs(np.diff(values, append=np.inf))
    change[:-1][sensor[1:] != sensor[:-1]] = np.inf
    last = np.flatnonzero(change)
    first = np.append(0, last[:-1] + 1)
    resolution = min(np.quantile(change[last], 0.02, method="lower"), 1)
    long = (hours[last] - hours[first] >= 6) & (last - first >= 3) & (change[last] > 1 + 2 * resolution)
    bad = np.zeros(len(values), bool)
    if long.any():
        slot = np.rint(hours).astype(int)
        counts = np.bincount(slot)
        typical = np.where(counts, np.bincount(slot, values) / np.maximum(counts, 1), np.nan)
        for start, end in zip(first[long], last[long], strict=True):
            meanwhile = typical[slot[start : end + 1]]
            bad[start : end + 1] = np.ptp(meanwhile) > max(1.5, 6 * resolution)
    return bad
