"""The readings that an instrument's fault made. Each rule marks them, and spares what concrete can do."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from castwell.core.loggers.reader import SensorSeries

Marks = NDArray[np.bool_]

HOTTEST_C = 120.0  # fresh concrete holds water, which has boiled off long before this
RESET_C = (85.0, 0.0)  # what a digital sensor reports after losing power, and a logger with no answer
RESET_JUMP_K, FASTEST_K_H = 1.5, 2.0  # a real reading is within this of its neighbour, and so much more for each hour
SPIKE_WITHIN_H = 4.0  # between readings further apart, a lone high one may be the peak itself
SHORTEST_HOLD_H, FEWEST_HELD = 6.0, 4
SUDDEN = 4.0  # at a true peak, a value is held at most twice as long as the last kelvin took
STILL_FROM_START_H = 24.0  # concrete that has not warmed or cooled at all in a day is not being measured


def interval_h(series: SensorSeries) -> float:
    """The usual time between a sensor's readings; infinite if none has two."""
    steps = np.diff(series.hours)[np.diff(series.sensor) == 0]
    return float(np.median(steps)) if len(steps) else np.inf


def error_codes(series: SensorSeries, coldest_c: float) -> Marks:
    """Values such as -127 or 999, which stand for no reading."""
    return (series.temperature_c < coldest_c) | (series.temperature_c > HOTTEST_C)


def at_reset(series: SensorSeries) -> Marks:
    return np.any([np.abs(series.temperature_c - code) < 0.005 for code in RESET_C], axis=0)


def resets(series: SensorSeries) -> Marks:
    """Runs of a reset value. Concrete does reach 85 °C and 0 °C, so a run stays if readings lead to it or from it."""
    suspect = at_reset(series)
    bad = np.zeros(len(suspect), bool)
    for sensor in np.unique(series.sensor[suspect]):
        own = slice(*np.searchsorted(series.sensor, [sensor, sensor + 1]))
        (_, hours, values), sound = series.only(own), np.flatnonzero(~suspect[own])
        bad[own] = suspect[own]
        if len(sound):
            after = np.searchsorted(sound, np.arange(len(values)))
            beside = values[sound[np.clip([after - 1, after], 0, len(sound) - 1)]]
            nearest = np.clip(values, beside.min(0), beside.max(0))
            allowed = RESET_JUMP_K + FASTEST_K_H * np.median(np.diff(hours, prepend=0))
            bad[own] &= np.abs(values - nearest) > allowed
    return bad


def spikes(series: SensorSeries, least_k: float = 0.0, longest: int = 3) -> Marks:
    """Up to ``longest`` readings in a row that stand off from those on both sides, by more than ``least_k``.

    A running median follows any step and any steady rise or fall exactly, so only a sharp peak needs an allowance.
    """
    sensor, hours, values = series
    step = min(interval_h(series), SPIKE_WITHIN_H)
    reach = longest if step < 0.75 else 1
    away = np.abs(values - _medians(np.pad(values, reach, "edge"), 2 * reach + 1))
    # Near a sensor's first and last readings the median borrows from the next sensor, and may lag by `reach` steps.
    borrowing = np.ones(len(values), bool)
    borrowing[reach:-reach] = sensor[2 * reach :] != sensor[: -2 * reach]
    allowed = max(least_k, 1 + 6 * np.quantile(away[:: 1 + len(away) // 50_000], 0.8) + 0.8 * (reach * step) ** 2)
    steepest = _medians(np.pad(np.abs(np.diff(values, append=values[-1])), 2, "symmetric"), 5).max()
    bad = away > allowed + np.float32(1.5 * reach * steepest) * borrowing
    at = np.flatnonzero(bad)
    beside = np.clip([at - 1, at + 1], 0, len(bad) - 1)
    bad[at] = ((np.abs(hours[beside] - hours[at]) <= SPIKE_WITHIN_H) | (sensor[beside] != sensor[at])).all(0)
    return bad


def _medians(values: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """Of each run of ``size`` values, an odd number. `numpy.median` takes three times as long."""
    return np.sort(sliding_window_view(values, size))[:, size // 2]


def stuck(series: SensorSeries) -> Marks:
    """Holds during which the other sensors change. This takes many that follow the same heat, as in a pile."""
    _, hours, values = series
    holds, resolution = _holds(series)
    bad = np.zeros(len(values), bool)
    if holds:
        slot = np.rint(hours).astype(int)
        counts = np.bincount(slot)
        typical = np.where(counts, np.bincount(slot, values) / np.maximum(counts, 1), np.nan)
        for hold in holds:
            bad[hold] = np.ptp(typical[slot[hold]]) > max(1.5, 6 * resolution)
    return bad


def halts(series: SensorSeries) -> list[slice]:
    """One sensor's holds that it ran into without slowing down, or that it has been in from the start."""
    _, hours, values = series
    holds, resolution = _holds(series)
    found = []
    for hold in holds:
        unlike = np.flatnonzero(np.abs(values[: hold.start] - values[hold.start]) >= max(1.0, 3 * resolution))
        longest_h = SUDDEN * (hours[hold.start] - hours[unlike[-1]]) if len(unlike) else STILL_FROM_START_H
        if np.ptp(hours[hold]) > longest_h:
            found.append(hold)
    return found


def _holds(series: SensorSeries) -> tuple[list[slice], float]:
    """Where one value is held for hours and left by a jump or never; and the sensors' resolution.

    A sensor in soil also holds still at first, but it then moves off gently.
    """
    sensor, hours, values = series
    change = np.abs(np.diff(values, append=np.inf))
    change[:-1][sensor[1:] != sensor[:-1]] = np.inf
    last = np.flatnonzero(change)
    first = np.append(0, last[:-1] + 1)
    resolution = min(np.quantile(change[last], 0.02, method="lower"), 1)
    long = (hours[last] - hours[first] >= SHORTEST_HOLD_H) & (last - first >= FEWEST_HELD - 1)
    held = long & (change[last] > 1 + 2 * resolution)
    return [slice(start, end + 1) for start, end in zip(first[held], last[held], strict=True)], resolution
