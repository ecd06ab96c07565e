"""A pile's screened temperatures on one lattice of depths and times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from castwell.core.loggers.screening import interval_h
from castwell.thermal import messages
from castwell.thermal.cage import Cage
from castwell.thermal.io import Readings
from castwell.thermal.model.features import KNOT_REACH_H, KNOTS_H, median
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing import screening
from castwell.thermal.result import Screened

LAST_H = 336.0  # two weeks after the pour, hydration has nothing more to show
MOST_ROUNDS = 6  # of a probe: the most that the network was trained on
_BETWEEN_ROUNDS_H, _LONGEST_ROUND_H = 2.1, 4.0  # the least pause between a probe's rounds, and the most that one takes
_PAST_END_M = 0.02  # a sensor this far beyond the head or the toe is still in the pile, since depths are rounded
# An erratic sensor's third differences in time exceed all of these.
_ERRATIC_K, _TIMES_MEDIAN, _TIMES_NINTH_DECILE = 1.0, 8.0, 2.5
# A fixed error is larger than the first. It changes through time, and shows in its neighbours, by under these shares.
_FIXED_K, _STEADY, _ALONE = 2.0, 0.2, 0.12
_TURNED_OVER = 0.62  # a wire is turned over if that leaves under this share of its disagreement with the others
OUTSIDE, ERRATIC, FIXED_ERROR = "sensor outside the pile", "erratic sensor", "sensor with a fixed error"


@dataclass(frozen=True)
class TemperatureHistory:
    """Temperatures as (wire, depth, time), NaN where there are none: every hour, and at the network's knots.

    A ``probe`` has only the hours of its rounds, each of which also fills the nearest knot. A `snapshot` is one round,
    whose time is NaN if it is not known.
    """

    wires: tuple[str, ...]
    depth_m: Array
    spacing_m: float
    interval_h: float
    span_h: tuple[float, float]
    hours: Array
    hourly_c: Array
    knots_c: Array
    screened: tuple[Screened, ...]
    probe: bool = False

    @property
    def snapshot(self) -> bool:
        return self.probe and len(self.hours) == 1

    def time_h(self, index: int | np.integer) -> float | None:
        return None if np.isnan(self.hours[index]) else float(self.hours[index])

    @cached_property
    def read_share(self) -> Array:
        """At each hour, how many sensors were read, as a share of the most at any hour."""
        counts = (~np.isnan(self.hourly_c)).sum((0, 1))
        return counts / counts.max()

    @cached_property
    def alive(self) -> Array:
        """Which sensors, as (wire, depth), were read for a fair part of the time."""
        counts = (~np.isnan(self.hourly_c[..., : int(KNOTS_H[-1])])).sum(2)
        return counts > counts.max() / 4

    def level_means(self, cage: Cage) -> Array:
        """The mean of the ring's wires as (depth, hour), NaN where fewer than half were read."""
        ring = self.hourly_c[cage.ring]
        read = (~np.isnan(ring)).sum(0)
        return np.where(2 * read >= read.max(), np.nansum(ring, 0) / np.maximum(read, 1), np.nan)


def build_history(
    readings: Readings, cage: Cage, length_m: float, until_h: float | None = None
) -> TemperatureHistory | None:
    """Screen the readings up to ``until_h`` and put them on a lattice. None if there is no usable one."""
    outside = (readings.depth_m < -_PAST_END_M) | (readings.depth_m > length_m + _PAST_END_M)
    if outside.mean() > 0.5:
        raise messages.OUTSIDE_THE_PILE(
            sensors_m=(readings.depth_m.min(), readings.depth_m.max()), pile_m=(0, length_m)
        )
    if readings.hours.max() < 0 or readings.hours.min() > LAST_H:
        raise messages.OUTSIDE_THE_TIME(record_h=(readings.hours.min(), readings.hours.max()), last_h=LAST_H)
    until_h = LAST_H if until_h is None else min(until_h, LAST_H)
    probe = _is_probed(readings)
    readings = screening.keep(readings, ~((readings.hours < 0) | (readings.hours > until_h + 1e-6)))
    screened = screening.account(readings, outside[readings.sensor], OUTSIDE)
    readings, dropped = screening.screen(screening.keep(readings, ~outside[readings.sensor]), probe)
    if not len(readings.hours):
        return None
    if probe:
        return _probed(readings, cage, length_m, (*dropped, *screened))
    interval, ends = interval_h(readings.series), (readings.hours.min(), readings.hours.max())
    hours = np.arange(np.ceil(ends[0]), np.floor(ends[1]) + 1)
    if not len(hours):
        return None
    reach = np.append(np.full(len(hours), 0.5), KNOT_REACH_H)
    curves = _means(readings, np.append(hours, KNOTS_H), reach, longest_gap_h=max(3, 1.6 * min(interval, 24)))
    for cause, bad in _misbehaving(readings, curves[:, : len(hours)]).items():
        screened += screening.account(readings, bad[readings.sensor], cause)
        curves[bad] = np.nan
    curves[outside] = np.nan
    if np.isnan(curves[cage.ring[readings.wire], : len(hours)]).all():
        return None

    depth, spacing = _lattice(readings, length_m)
    sensors = [readings.wire == wire for wire in range(len(readings.wires))]
    field = _field(readings, curves, depth, spacing)
    depths = [readings.depth_m[own] for own in sensors]
    turned = [
        _along_wire((z[0] + z[-1] - z)[::-1], curves[own][::-1], depth, spacing)
        for z, own in zip(depths, sensors, strict=True)
    ]
    for wire in _upside_down(field, np.array(turned), cage):
        field[wire] = turned[wire]
        screened += screening.account(readings, sensors[wire][readings.sensor], "wire entered upside down, turned over")
    hourly, knots = field[..., : len(hours)], field[..., len(hours) :]
    if np.isnan(hourly[cage.ring]).all():
        return None
    return TemperatureHistory(
        readings.wires, depth, spacing, interval, ends, hours, hourly, knots, (*dropped, *screened)
    )


def _rounds(hours: Array) -> Array:
    """Which round of the tubes each reading belongs to."""
    times = np.unique(hours)
    return np.searchsorted(times[1:][np.diff(times) > _BETWEEN_ROUNDS_H], hours, "right")


def _is_probed(readings: Readings) -> bool:
    """Readings with no time, or all within an hour, or a few rounds of the tubes with a probe, which take longer."""
    lasted = np.ptp(readings.hours)
    if np.isnan(lasted) or lasted < 1:
        return True
    if len(readings.hours) > 2 * MOST_ROUNDS * len(readings.wire):
        return False
    round_of = _rounds(readings.hours)
    rounds = [readings.hours[round_of == number] for number in range(round_of.max() + 1)]
    brief = all(np.ptp(each) <= _LONGEST_ROUND_H and len(each) <= 2 * len(readings.wire) for each in rounds)
    return brief and len(rounds) <= MOST_ROUNDS


def _probed(
    readings: Readings, cage: Cage, length_m: float, screened: tuple[Screened, ...]
) -> TemperatureHistory | None:
    round_of = _rounds(readings.hours)
    count = round_of.max() + 1
    cell, size = readings.sensor * count + round_of, len(readings.wire) * count
    counts, sums = (np.bincount(cell, each, size).reshape(-1, count) for each in (None, readings.temperature_c))
    means = np.where(counts, sums / np.maximum(counts, 1), np.nan).astype("f4")
    depth, spacing = _lattice(readings, length_m)
    field = _field(readings, means, depth, spacing)
    if np.isnan(field[cage.ring]).all():
        return None
    hours = np.array([np.median(readings.hours[round_of == number]) for number in range(count)]).round(1)
    knots = np.full((*field.shape[:2], len(KNOTS_H)), np.nan, "f4")
    for number in np.flatnonzero((hours >= KNOTS_H[0]) & (hours <= KNOTS_H[-1])):
        knots[..., np.abs(KNOTS_H - hours[number]).argmin()] = field[..., number]
    ends = readings.hours.min(), readings.hours.max()
    return TemperatureHistory(readings.wires, depth, spacing, np.inf, ends, hours, field, knots, screened, probe=True)


def _field(readings: Readings, curves: Array, lattice_m: Array, spacing_m: float) -> Array:
    """From (sensor, time) to (wire, depth, time)."""
    sensors = (readings.wire == wire for wire in range(len(readings.wires)))
    return np.array([_along_wire(readings.depth_m[own], curves[own], lattice_m, spacing_m) for own in sensors])


def _means(readings: Readings, hours: Array, reach_h: Array, longest_gap_h: float) -> Array:
    """Each sensor's mean about each time, over a window that shrinks evenly where its run of readings ends."""
    period = 2 * LAST_H  # sensors are laid end to end on one axis, so that one search serves them all
    axis, values = readings.sensor * period + readings.hours, readings.temperature_c.astype(float)
    steps = np.diff(axis)
    breaks = np.flatnonzero(steps > longest_gap_h)
    starts, ends = axis[np.append(0, breaks + 1)], axis[np.append(breaks, -1)]
    wanted = np.arange(len(readings.wire))[:, None] * period + hours
    run = np.maximum(np.searchsorted(starts, wanted + 1e-6) - 1, 0)
    room = np.minimum(wanted - starts[run], ends[run] - wanted)
    reach = np.clip(room, 0, reach_h)
    integral = np.append(0, np.cumsum(steps * (values[1:] + values[:-1]) / 2))

    def integral_to(at: Array) -> Array:
        before = np.maximum(np.searchsorted(axis, at, "right") - 1, 0)
        return integral[before] + (at - axis[before]) * (values[before] + np.interp(at, axis, values)) / 2

    mean = (integral_to(wanted + reach) - integral_to(wanted - reach)) / np.maximum(2 * reach, 0.02)
    mean = np.where(reach > 0.01, mean, np.interp(wanted, axis, values))
    return np.where(room > -1e-6, mean, np.nan).astype("f4")


def _misbehaving(readings: Readings, hourly: Array) -> dict[str, Array]:
    """Sensors that no concrete could explain: jagged in time, or always the same way off both neighbours."""
    if hourly.shape[1] < 8 or len(hourly) < 5:
        return {}
    kinks = np.abs(np.diff(hourly - median(hourly, 0), 3))
    rough = np.sqrt(np.nansum(kinks**2, 1) / np.maximum((~np.isnan(kinks)).sum(1), 1))
    erratic = rough > max(_ERRATIC_K, _TIMES_MEDIAN * np.median(rough), _TIMES_NINTH_DECILE * np.quantile(rough, 0.9))
    # Whatever cools one sensor also cools its neighbours in time, and by an amount that changes as the pile warms.
    near, far = (hourly[1:-3] + hourly[3:-1]) / 2, (hourly[:-4] + hourly[4:]) / 2
    error = median(hourly[2:-2] - near, 1)
    steady = np.fmax.reduce(np.abs(hourly[2:-2] - near - error[:, None]), 1) < _STEADY * np.abs(error)
    alone = np.abs(median(near - far, 1)) < _ALONE * np.abs(error)
    offset = np.pad((np.abs(error) > _FIXED_K) & steady & alone & (readings.wire[:-4] == readings.wire[4:]), 2)
    return {ERRATIC: erratic, FIXED_ERROR: offset & ~erratic}


def _lattice(readings: Readings, length_m: float) -> tuple[Array, float]:
    """Evenly spaced depths, no closer than about 0.1 m, that fall on as many sensors as they can."""
    longest = readings.depth_m[readings.wire == np.bincount(readings.wire).argmax()]
    gaps = np.diff(longest) if len(longest) > 1 else np.array([length_m])
    usual = np.quantile(gaps, 0.5, method="lower")
    spacing = float(gaps[np.abs(gaps / usual - 1) < 0.15].mean())  # depths may have been rounded
    spacing *= np.ceil(0.09 / spacing)
    anchor = longest[len(longest) // 2]
    first, last = np.ceil((-_PAST_END_M - anchor) / spacing), np.floor((length_m + _PAST_END_M - anchor) / spacing)
    return anchor + spacing * np.arange(first, max(first, last) + 1), spacing


def _along_wire(depth_m: Array, curves: Array, lattice_m: Array, spacing_m: float) -> Array:
    """A wire's curves at the lattice's depths: between two adjacent sensors, or else from one that is near."""
    below = np.searchsorted(depth_m, lattice_m).clip(max=len(depth_m) - 1)
    above = (below - 1).clip(0)
    up, down = np.abs(lattice_m - depth_m[above]), np.abs(depth_m[below] - lattice_m)
    nearest = np.where(
        (np.minimum(up, down) <= spacing_m / 2)[:, None], curves[np.where(up < down, above, below)], np.nan
    )
    between = (depth_m[above] < lattice_m) & (lattice_m < depth_m[below]) & (up + down < 1.6 * spacing_m)
    between &= np.minimum(up, down) > 0.05 * spacing_m
    blend = curves[above] + (curves[below] - curves[above]) * (up / np.maximum(up + down, 1e-9)).astype("f4")[:, None]
    return np.where(between[:, None] & ~np.isnan(blend), blend, nearest)


def _upside_down(field: Array, turned: Array, cage: Cage) -> list[int]:
    """Wires that agree with the others far better when turned over.

    Agreement is judged on changes through time, and on what neither the level's mean nor a shifted cage explains.
    """
    ring = np.flatnonzero(~cage.central)
    if len(ring) < 3:
        return []
    knots = slice(-len(KNOTS_H), None)
    now, other = (np.diff(values[ring, :, knots], axis=2).reshape(len(ring), -1) for values in (field, turned))
    basis = np.column_stack([np.ones(len(ring)), cage.direction[ring].real, cage.direction[ring].imag])
    leftover = np.eye(len(ring)) - 0.8 * basis @ np.linalg.pinv(basis) - 0.2 / len(ring)
    found: list[int] = []
    while len(found) < (len(ring) - 1) // 2:
        typical = median(now, 0)
        both = ~np.isnan(now + other)
        residual = leftover @ np.nan_to_num(now - typical)
        change = np.where(both, other - now, 0) * np.diag(leftover)[:, None]
        before, after = (np.abs(np.where(both, values, 0)).sum(1) + 0.5 for values in (residual, residual + change))
        worst = int((after / before).argmin())
        if after[worst] > _TURNED_OVER * before[worst]:
            break
        now[worst], other[worst] = other[worst].copy(), now[worst].copy()
        found.append(int(ring[worst]))
    return found
