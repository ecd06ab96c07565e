"""A pile's readings: put together from the parts that its files hold, and written as the long table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core.files import write_atomically
from castwell.core.loggers.reader import LogPart, SensorSeries, merge
from castwell.core.reasons import Message
from castwell.thermal.config import Leg

MOST_SENSORS, MOST_READINGS = 100_000, 20_000_000
LONGEST_LAP_M = 4.0  # of two cages: 80 diameters of a 50 mm bar
TWIN_M = 1e-4  # how much deeper the second is put, where two cages have a sensor at one depth under one label

Sensor = tuple[str, float]
"""A wire's label, and a depth in metres."""


class Course(NamedTuple):
    """A fibre's mean temperature over its warmest day, NaN where it has no signal, and the legs that lie along it."""

    channel: int
    distance_m: NDArray[np.float64]
    temperature_c: NDArray[np.float64]
    legs: Sequence[Leg] = ()


@dataclass(frozen=True)
class Readings:
    """A pile's temperatures as logged, before any screening.

    Attributes
    ----------
    wires
        The wires' labels, in natural order.
    wire, depth_m
        For each sensor, its index into ``wires`` and its depth. Sensors are sorted by wire, then depth.
    sensor, hours, temperature_c
        For each reading, its sensor's index, the time since the end of the pour, and the temperature. Readings are
        sorted by sensor, then time. Missing temperatures are left out, so a sensor may have no reading. The time is
        NaN in a snapshot that states none.
    messages
        Notes on how the files were read, and doubts about what they hold that was not used.
    courses
        If the wires are legs of optical fibre, each channel's.
    """

    wires: tuple[str, ...]
    wire: NDArray[np.intp]
    depth_m: NDArray[np.float64]
    sensor: NDArray[np.int32]
    hours: NDArray[np.float64]
    temperature_c: NDArray[np.float32]
    messages: tuple[Message, ...] = ()
    courses: tuple[Course, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """The messages as sentences."""
        return tuple(map(str, self.messages))

    @property
    def series(self) -> SensorSeries:
        return SensorSeries(self.sensor, self.hours, self.temperature_c)

    def rearranged(self, wire: NDArray[np.intp], kept: NDArray[np.bool_]) -> "Readings":
        """The ``kept`` sensors, each on the ``wire`` given for it, and in order again."""
        order = np.flatnonzero(kept)[np.lexsort((self.depth_m[kept], wire[kept]))]
        places = np.full(len(wire), -1, np.int32)
        places[order] = np.arange(len(order))
        rows = np.flatnonzero(kept[self.sensor])
        series = self.series._replace(sensor=places[self.sensor])
        series = series.only(rows[np.argsort(series.sensor[rows], kind="stable")])
        used, wire = np.unique(wire[order], return_inverse=True)
        wires = tuple(self.wires[each] for each in used)
        return replace(self, wires=wires, wire=wire, depth_m=self.depth_m[order], **series._asdict())


def runs(mask: NDArray[np.bool_]) -> list[slice]:
    """The stretches of neighbouring sensors or depths where a mask holds."""
    return [slice(*pair) for pair in np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)]


def wire_key(label: str) -> str:
    """``1``, ``01`` and ``1.0`` are one wire, and so are ``a`` and ``A``."""
    return _plain(label).casefold()


def _plain(label: str) -> str:
    return re.sub(r"^0*(\d+)(?:[.,]0*)?$", r"\1", label)


def assemble(parts: Sequence[LogPart], said: Sequence[Message], on_conflict: str) -> Readings:
    """The parts as one record. ``on_conflict`` is advice for a sensor that has two readings at one time."""
    named = dict.fromkeys(label for part in parts for label, _ in part.sensors)
    spelling = {wire_key(label): _plain(label) for label in reversed(named)}
    keys = sorted(spelling, key=lambda key: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key))
    numbers = {key: number for number, key in enumerate(keys)}
    wire_of = {label: numbers[wire_key(label)] for label in named}
    own = [[(wire_of[label], round(depth, 6) + 0.0) for label, depth in part.sensors] for part in parts]
    index = {pair: number for number, pair in enumerate(sorted({pair for pairs in own for pair in pairs}))}
    wire, depth = np.array(list(index)).T
    twins = partial(_lapped, wire, depth)
    series, more = merge(parts, [[index[pair] for pair in pairs] for pairs in own], on_conflict, twins)
    readings = Readings(tuple(spelling[key] for key in keys), wire.astype(np.intp), depth, *series, (*said, *more))
    if series.sensor.max() < len(wire):
        return readings
    both = replace(readings, wire=np.tile(readings.wire, 2), depth_m=np.append(depth, depth + TWIN_M))
    return both.rearranged(both.wire, np.isin(np.arange(2 * len(wire)), [*range(len(wire)), *np.unique(series.sensor)]))


def _lapped(
    wire: NDArray[Any], depth_m: NDArray[Any], series: SensorSeries, repeats: NDArray[np.intp]
) -> SensorSeries | None:
    """The series with the second of two cages' sensors numbered after all the others, if the repeats are such a lap.

    At a lap, most wires read twice at most times, over short lengths that have other sensors above and below them.
    """
    counts = np.bincount(series.sensor, minlength=len(wire))
    doubled = 4 * np.bincount(series.sensor[repeats], minlength=len(wire)) > counts
    if not doubled[series.sensor[repeats]].all() or (np.diff(repeats) == 1).any():
        return None
    if 2 * len(set(wire[doubled])) < len(set(wire)):
        return None
    for first, after in ((run.start, run.stop) for run in runs(doubled)):
        inside = first > 0 and after < len(wire) and wire[first - 1] == wire[after]
        if not inside or depth_m[after - 1] - depth_m[first] > LONGEST_LAP_M:
            return None
    sensor = series.sensor.copy()
    sensor[repeats] += len(wire)
    return series._replace(sensor=sensor)


def write_readings(path: Path | str, readings: Readings, cast: datetime | None) -> None:
    """Write the long table: clock times to the second, or hours without ``cast``; temperatures to 0.0001 K.

    Readings whose time is not known get no column of times.
    """
    time_code, hours = pd.factorize(readings.hours, use_na_sentinel=False)
    if np.isnan(hours).all():
        heading, times = "", [""]
    elif cast is None:
        heading, times = "time_h,", [f"{hour:.10g}," for hour in hours]
    else:
        clock = pd.Timestamp(cast) + pd.to_timedelta(np.round(hours * 3600), "s")
        heading, times = "time,", [f"{time.isoformat()}," for time in clock]
    value_code, values = pd.factorize(readings.temperature_c.astype(np.float64).round(4), use_na_sentinel=False)
    labels = [
        '"{}"'.format(label.replace('"', '""')) if re.search('[,"]', label) else label for label in readings.wires
    ]
    sensors = [f"{labels[wire]},{depth:.10g}," for wire, depth in zip(readings.wire, readings.depth_m, strict=True)]

    # Each distinct cell is formatted once, and rows are joined from those pieces.
    pieces = [np.array(texts, dtype=object) for texts in (sensors, times, [f"{v}\n" for v in values.tolist()])]
    codes = (readings.sensor, time_code, value_code)
    blocks = [f"wire,depth_m,{heading}temperature_c\n".encode()]
    for first in range(0, len(time_code), 100_000):
        cells = [texts[code[first : first + 100_000]] for texts, code in zip(pieces, codes, strict=True)]
        blocks.append("".join(np.column_stack(cells).ravel().tolist()).encode())
    write_atomically(path, b"".join(blocks))
