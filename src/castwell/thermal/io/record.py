"""A pile's readings, put together from the parts that its files hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.thermal.config import Leg

MOST_SENSORS, MOST_READINGS = 100_000, 20_000_000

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
    notes
        What the user should know about how the files were read.
    courses
        If the wires are legs of optical fibre, each channel's.
    """

    wires: tuple[str, ...]
    wire: NDArray[np.intp]
    depth_m: NDArray[np.float64]
    sensor: NDArray[np.int32]
    hours: NDArray[np.float64]
    temperature_c: NDArray[np.float32]
    notes: tuple[str, ...] = ()
    courses: tuple[Course, ...] = ()


class Part(NamedTuple):
    """The readings in one table, or along one leg of a fibre.

    Attributes
    ----------
    temperature_c
        As (column, row), NaN where there is none.
    sensor, hours
        Each reading's index into ``sensors``, and its time. Both broadcast to the temperatures' shape.
    place
        The file that holds a row, and where in it.
    """

    sensors: Sequence[Sensor]
    sensor: NDArray[np.int32]
    hours: NDArray[np.float64]
    temperature_c: NDArray[np.float32]
    place: Callable[[int], tuple[Path, str]]
    notes: Sequence[str] = ()


def wire_key(label: str) -> str:
    """``1``, ``01`` and ``1.0`` are one wire, and so are ``a`` and ``A``."""
    return _plain(label).casefold()


def _plain(label: str) -> str:
    return re.sub(r"^0*(\d+)(?:[.,]0*)?$", r"\1", label)


def assemble(parts: Sequence[Part], notes: Sequence[str], on_conflict: str) -> Readings:
    """The parts as one record, with identical repeats merged. ``on_conflict`` is advice for repeats that differ."""
    named = dict.fromkeys(label for part in parts for label, _ in part.sensors)
    spelling = {wire_key(label): _plain(label) for label in reversed(named)}
    keys = sorted(spelling, key=lambda key: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key))
    numbers = {key: number for number, key in enumerate(keys)}
    wire_of = {label: numbers[wire_key(label)] for label in named}
    own = [[(wire_of[label], round(depth, 6) + 0.0) for label, depth in part.sensors] for part in parts]
    index = {pair: number for number, pair in enumerate(sorted({pair for pairs in own for pair in pairs}))}

    def joined(arrays: Sequence[NDArray]) -> NDArray:
        flat = [np.broadcast_to(a, part.temperature_c.shape).ravel() for a, part in zip(arrays, parts, strict=True)]
        return flat[0] if len(flat) == 1 else np.concatenate(flat)

    lookups = [np.array([*(index[pair] for pair in pairs), 0], np.int32) for pairs in own]
    sensor = joined([lookup[part.sensor] for lookup, part in zip(lookups, parts, strict=True)])
    hours, values = joined([part.hours for part in parts]), joined([part.temperature_c for part in parts])
    order = _in_order(sensor, hours, np.flatnonzero(~np.isnan(values)).astype(np.int32))
    if not len(order):
        raise InputError("there are no temperatures here.", parts[0].place(0)[0])
    sensor, hours, values = sensor[order], hours[order], values[order]
    ends = np.cumsum([part.temperature_c.size for part in parts])

    def place(reading: int) -> tuple[Path, str]:
        number = int(np.searchsorted(ends, order[reading], "right"))
        return parts[number].place((order[reading] - ends[number]) % parts[number].temperature_c.shape[1])

    same_sensor = sensor[1:] == sensor[:-1]
    repeated = np.flatnonzero(same_sensor & ~(hours[1:] > hours[:-1])) + 1
    for second in repeated[values[repeated] != values[repeated - 1]][:1]:
        (path, here), (other, there) = place(second), place(second - 1)
        now, before = (say(values[reading], "temperature", 2) for reading in (second, second - 1))
        there = there if other == path else f"{there} of {other.name}"
        message = f"this sensor reads {now} here and {before} on {there}, at the same time. Delete one of them."
        raise InputError(f"{message} {on_conflict}".strip(), path, here)
    if len(parts) > 1:
        _refuse_interleaving(np.searchsorted(ends, order, "right"), same_sensor & (hours[1:] > hours[:-1]), place)
    told = [*notes, *(note for part in parts for note in part.notes)]
    if len(repeated):
        told.append(f"Identical repeated readings were merged: {len(repeated)}.")
        sensor, hours, values = (np.delete(array, repeated) for array in (sensor, hours, values))
    wire, depth = np.array(list(index)).T
    wires = tuple(spelling[key] for key in keys)
    return Readings(wires, wire.astype(np.intp), depth, sensor, hours, values, tuple(dict.fromkeys(told)))


def _in_order(sensor: NDArray[np.int32], hours: NDArray[np.float64], kept: NDArray[np.int32]) -> NDArray[np.int32]:
    """``kept``, sorted by sensor and then time. Most files need no sorting, or only by sensor."""
    if np.any(np.diff(sensor[kept]) < 0):
        kept = kept[np.argsort(sensor[kept], kind="stable")]
    sensors, times = sensor[kept], hours[kept]
    if np.any((sensors[1:] == sensors[:-1]) & (times[1:] < times[:-1])):
        kept = kept[np.lexsort((times, sensors))]
    return kept


def _refuse_interleaving(
    part: NDArray[np.intp], next_in_time: NDArray[np.bool_], place: Callable[[int], tuple[Path, str]]
) -> None:
    """Two downloads of one logger follow each other. Files that take turns at a sensor are from two instruments."""
    turns = np.flatnonzero(next_in_time[1:] & next_in_time[:-1] & (part[2:] == part[:-2]) & (part[1:-1] != part[2:]))
    if len(turns) > 0.1 * next_in_time.sum():
        (path, here), (other, _) = place(turns[0] + 1), place(turns[0])
        raise InputError(
            f"this and {other.name} give the same sensors different readings over the same hours. "
            "Name only this pile's files, and give each wire its own label.",
            path,
            here,
        )
