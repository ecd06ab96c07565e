"""A pile's readings, put together from the parts that its files hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.loggers.reader import Part, Series, merge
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
    def series(self) -> Series:
        return Series(self.sensor, self.hours, self.temperature_c)


def wire_key(label: str) -> str:
    """``1``, ``01`` and ``1.0`` are one wire, and so are ``a`` and ``A``."""
    return _plain(label).casefold()


def _plain(label: str) -> str:
    return re.sub(r"^0*(\d+)(?:[.,]0*)?$", r"\1", label)


def assemble(parts: Sequence[Part], said: Sequence[Message], on_conflict: str) -> Readings:
    """The parts as one record. ``on_conflict`` is advice for a sensor that has two readings at one time."""
    named = dict.fromkeys(label for part in parts for label, _ in part.sensors)
    spelling = {wire_key(label): _plain(label) for label in reversed(named)}
    keys = sorted(spelling, key=lambda key: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key))
    numbers = {key: number for number, key in enumerate(keys)}
    wire_of = {label: numbers[wire_key(label)] for label in named}
    own = [[(wire_of[label], round(depth, 6) + 0.0) for label, depth in part.sensors] for part in parts]
    index = {pair: number for number, pair in enumerate(sorted({pair for pairs in own for pair in pairs}))}
    series, more = merge(parts, [[index[pair] for pair in pairs] for pairs in own], on_conflict)
    wire, depth = np.array(list(index)).T
    wires = tuple(spelling[key] for key in keys)
    return Readings(wires, wire.astype(np.intp), depth, *series, (*said, *more))
