"""A fibre's traces, a file for each time, gathered by channel and cut into the legs that run along the cage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.loggers.clocks import Hours, hours_since
from castwell.core.loggers.reader import LogPart
from castwell.core.pile import Pile, site_zone
from castwell.core.reasons import Message
from castwell.core.tables import InputTable, Times
from castwell.thermal.config import Leg, Source
from castwell.thermal.io import messages
from castwell.thermal.io.record import MOST_READINGS, Course, Readings, assemble
from castwell.thermal.io.traces import read_trace

HEAD_MARGIN_M = 0.6  # the instrument averages along the fibre, so that the air reaches this far into a leg
_NEAR_M = 4.0  # what is kept of the fibre beyond a leg's ends
_ENOUGH_TRACES = 150
_ROUGHEST_K, _WINDOW = 10.0, 9  # noise has second differences above the first, at nearly all of so many points
_STEADIEST_K = 0.6  # standard deviation through time: a calibration bath varies less, and concrete or air more

Stretch = tuple[float, float]


class Fibre(NamedTuple):
    """One channel's traces, with temperatures as (distance, trace)."""

    paths: list[Path]
    times: list[datetime]
    distance_m: NDArray[np.float64]
    temperature_c: NDArray[np.float32]


def gather(files: Sequence[Path], stretches: Mapping[int | None, Sequence[Stretch]] | None = None) -> dict[int, Fibre]:
    """The traces by channel, at the distances of each channel's first.

    With ``stretches``, only the points near those are kept. They are listed by channel, or under None for all.
    """
    found: dict[int, tuple[list[Path], list[datetime], NDArray[np.float64], list[NDArray[np.float32]]]] = {}
    size = 0
    for path in files:
        trace = read_trace(path)
        own = None if stretches is None else [*stretches.get(trace.channel, ()), *stretches.get(None, ())]
        if own and not trace.distance_m[0] <= np.min(own) <= np.max(own) <= trace.distance_m[-1]:
            raise messages.LEGS_BEYOND(path, reach_m=trace.distance_m[[0, -1]], legs_m=(np.min(own), np.max(own)))
        if trace.channel not in found:
            near = np.full(len(trace.distance_m), own is None)
            for low, high in own or ():
                near |= (trace.distance_m >= low - _NEAR_M) & (trace.distance_m <= high + _NEAR_M)
            found[trace.channel] = [], [], trace.distance_m[near], []
        paths, times, distance, traces = found[trace.channel]
        paths.append(path)
        times.append(trace.time)
        traces.append(np.interp(distance, trace.distance_m, trace.temperature_c, np.nan, np.nan).astype(np.float32))
        if (size := size + len(distance)) > MOST_READINGS:
            raise messages.TRACES_TOO_LARGE(path.parent, most=MOST_READINGS)
    return {channel: Fibre(*each[:3], np.stack(each[3], axis=1)) for channel, each in sorted(found.items())}


def is_noise(temperature_c: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Where, along the first axis, there is no signal: beyond a fibre's end or a break, the values jump about."""
    jumps = ~(np.abs(np.diff(temperature_c, 2, axis=0)) <= _ROUGHEST_K)
    if len(jumps) < _WINDOW:
        return np.zeros(temperature_c.shape, bool)
    counts = np.cumsum(np.pad(jumps, [(1, 0)] + [(0, 0)] * (jumps.ndim - 1)), axis=0, dtype=np.int32)
    rough = counts[_WINDOW:] - counts[:-_WINDOW] >= _WINDOW - 2
    noise, jumpy = np.zeros((2, *temperature_c.shape), bool)
    for shift in range(_WINDOW + 2):
        noise[shift : shift + len(rough)] |= rough
    for shift in range(3):
        jumpy[shift : shift + len(jumps)] |= jumps
    return noise & jumpy


def spread_out(count: int) -> NDArray[np.intp]:
    """Enough of so many traces, from the first to the last, to show where a fibre is warm."""
    return np.unique(np.linspace(0, count - 1, _ENOUGH_TRACES).round().astype(np.intp))


def warmest_day(fibre: Fibre) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The mean along the fibre, over a day so that the air's swing cancels; and where a bath holds it warm."""
    some = spread_out(len(fibre.times))
    values = fibre.temperature_c[:, some].astype(float)
    noise = is_noise(values) | np.isnan(values)
    read = np.ma.masked_array(np.nan_to_num(values), noise | ((noise.mean(1) > 0.5) | (fibre.distance_m < 0))[:, None])
    clock = np.array([fibre.times[number].replace(tzinfo=None) for number in some], "datetime64[s]")
    hours = (clock - clock.min()) / np.timedelta64(1, "h")
    middles = hours.clip(12, max(hours.max() - 12, 12))
    days = np.abs(hours - middles[:, None]) <= 12
    day = days[np.argmax(days @ read.mean(0).filled(0) / np.maximum(days.sum(1), 1))]
    warmth = read[:, day].mean(1)
    held = (read.std(1) < _STEADIEST_K) & (warmth > np.ma.median(warmth)) & (hours.max() > 12)
    return warmth.filled(np.nan), np.ma.filled(held, False)


def fibre_hours(fibre: Fibre, pile: Pile) -> Hours:
    """Each trace's time since the pour, and notes.

    It is NaN in an hour that the site's clocks pass twice, since files that are named by their time can't show which
    pass they are from.
    """
    stated = all(time.tzinfo for time in fibre.times)
    clock = np.array([time.replace(tzinfo=None) for time in fibre.times], "datetime64[ms]")
    offsets = np.array(
        [offset.total_seconds() if stated and (offset := t.utcoffset()) is not None else np.nan for t in fibre.times]
    )
    notes = []
    if pile.timezone and not stated:
        zone = site_zone(pile.timezone)
        passes = [[time.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1)] for time in fibre.times]
        twice = np.diff(passes)[:, 0] > 0
        clock[twice] = np.datetime64("NaT", "ms")
        if twice.any():
            notes.append(messages.REPEATED_HOUR(count=twice.sum()))
    if pile.cast is None:
        raise messages.NO_CAST(fibre.paths[0].parent)
    numbers = np.arange(len(clock), dtype=np.int32)
    table = InputTable(
        fibre.paths[0].parent, numbers + 1, (), [], "trace", times={"time": Times(numbers, clock, offsets)}
    )
    hours, more = hours_since(table, "time", pile.cast, pile.timezone, numbers)
    return hours, notes + more


def read_fibre(files: Sequence[Path], source: Source, pile: Pile) -> Readings:
    """Each leg of ``source.fibre`` as a wire."""
    if not source.fibre:
        raise messages.NO_LEGS(files[0])
    stretches: dict[int | None, list[Stretch]] = {}
    for leg in source.fibre:
        stretches.setdefault(leg.channel, []).append((min(leg.top_m, leg.bottom_m), max(leg.top_m, leg.bottom_m)))
    fibres = gather(files, stretches)
    legs: list[Any] = []  # each with its wire and its channel
    for number, leg in enumerate(source.fibre, 1):
        channel = min(fibres) if leg.channel is None and len(fibres) == 1 else leg.channel
        legs.append(leg.model_copy(update={"wire": leg.wire or str(number), "channel": channel}))
        if channel not in fibres:
            raise messages.NO_CHANNEL(files[0].parent, leg=number, channels=list(fibres))
    times = {channel: fibre_hours(fibres[channel], pile) for channel in {leg.channel for leg in legs}}
    depth = _common_depths(legs[0], fibres[legs[0].channel])
    parts = [_part(leg, depth, fibres[leg.channel], *times[leg.channel]) for leg in legs]
    courses = [
        Course(channel, fibre.distance_m, warmest_day(fibre)[0], [leg for leg in legs if leg.channel == channel])
        for channel, fibre in fibres.items()
        if channel in times
    ]
    return replace(assemble(parts, [], "Give each leg its own wire."), courses=tuple(courses))


def _common_depths(leg: Leg, fibre: Fibre) -> NDArray[np.float64]:
    """The first leg's own depths, carried on evenly. Legs compared at unlike depths would differ at every slope."""
    along = (fibre.distance_m - leg.top_m) * np.sign(leg.bottom_m - leg.top_m)
    own = leg.top_depth_m + leg.depth_per_metre * along[(along >= 0) & (along <= abs(leg.bottom_m - leg.top_m))]
    if len(own) < 2:
        raise messages.LEG_SPARSE(fibre.paths[0].parent, ends_m=(leg.top_m, leg.bottom_m))
    step = max(np.ptp(own) / (len(own) - 1), 0.01)
    depth = np.arange(own.min() % step, 250, step)
    return depth[depth >= HEAD_MARGIN_M]


def _part(
    leg: Leg, depth_m: NDArray[np.float64], fibre: Fibre, hours: NDArray[np.float64], notes: list[Message]
) -> LogPart:
    wire, along = str(leg.wire), (depth_m - leg.top_depth_m) / leg.depth_per_metre
    own = (along > -1e-6) & (along < abs(leg.bottom_m - leg.top_m) + 1e-6)
    distance = leg.top_m + along[own] * np.sign(leg.bottom_m - leg.top_m)
    if not own.any() or len(fibre.distance_m) < 2:
        raise messages.LEG_SHORT(fibre.paths[0].parent, wire=wire)
    at = np.interp(distance, fibre.distance_m, np.arange(len(fibre.distance_m)))
    first = max(int(at.min()) - 1, 0)
    raw = fibre.temperature_c[first : int(at.max()) + 3]
    temperature = _cubic(np.where(is_noise(raw), np.nan, raw), at - first)
    if (lost := np.isnan(temperature)).any():
        notes = [*notes, messages.FIBRE_BREAK(wire=wire, count=lost.sum(), start_m=distance[lost.any(1)][0])]
    temperature[:, np.isnan(hours)] = np.nan
    sensors = [(wire, each) for each in depth_m[own].tolist()]
    sensor = np.arange(len(sensors), dtype=np.int32)[:, None]
    return LogPart(sensors, sensor, hours, temperature, lambda row: (fibre.paths[row], "its trace"), notes)


def _cubic(rows: NDArray[np.float32], at: NDArray[np.float64]) -> NDArray[np.float32]:
    """Rows at fractional indices, by Catmull-Rom. Straight lines would smooth some legs more than others."""
    whole, t = np.divmod(at, 1)
    weights = (
        np.array([-t * (1 - t) ** 2, 2 - 5 * t**2 + 3 * t**3, t + 4 * t**2 - 3 * t**3, -(t**2) * (1 - t)], "f4") / 2
    )
    four = rows[(whole.astype(int) + np.arange(-1, 3)[:, None]).clip(0, len(rows) - 1)]
    return np.einsum("nd,ndt->dt", weights, four)
