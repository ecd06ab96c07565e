"""A logger's temperatures from a pour: a column for each sensor, or a row for each reading."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from castwell.core.errors import InputError
from castwell.core.tables import Column, Table, hours_since, read_table
from castwell.slab.config import ReadingsDescription
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.weather import LONGEST_H

Role = Literal["core", "surface", "air"]

_MOST_SENSORS = 100
_POSSIBLE_C = (-50.0, 120.0)
_SPIKE_K, _SPIKE_H = 8.0, 2.0
_TEMPERATURE = "(?:temperature|temp|t)"
_PLACES: dict[Role, str] = {
    "core": "(?:core|centre|center|middle|mid)",
    "surface": "(?:(?:top|sides?|bottom|soffit|edge)(?: (?:surface|face))?|surface|face)",
    "air": "(?:air|ambient)",
}
_WHICH = r"(?: (?:\d+|north|south|east|west|top|side|bottom))?"


class Sensor(NamedTuple):
    """Readings in order, at hours since the start of the pour."""

    name: str
    role: Role
    time_h: Array
    temperature_c: Array


@dataclass(frozen=True)
class Readings:
    sensors: tuple[Sensor, ...]
    notes: tuple[str, ...]

    def of(self, role: Role) -> list[Sensor]:
        return [sensor for sensor in self.sensors if sensor.role == role]


def read_readings(given: ReadingsDescription, start: datetime | None, timezone: str | None = None) -> Readings:
    """Read a logger's table, leaving out and counting what no concrete could have read."""
    patterns = {role: _patterns(role, getattr(given, role)) for role in _PLACES}
    unit = given.temperature_unit
    columns = [
        Column("time", "time", ("date (?:and |& )?time", "time stamp"), required=False),
        Column("elapsed", "number", ("elapsed time", "time", "age"), "h", required=False),
        *(Column(f"{role}s", "number", patterns[role], "degC", unit, required=False, family=True) for role in _PLACES),
        Column("sensor", "text", ("sensor (?:name|id)", "location", "position", "channel"), required=False),
        Column("temperature", "number", ("temp",), "degC", unit, required=False),
    ]
    table = read_table(given.file, columns, date_order=given.date_order, near=start)
    hours, notes = _hours(table, start, timezone)
    found, unused = _by_sensor(table, patterns)
    for role in _PLACES:
        for name, pattern in zip(getattr(given, role), patterns[role], strict=False):
            if not any(_fits(pattern, label) for label, _, _ in found):
                raise InputError(f'no sensor is called "{name}".', given.file)
    if len(found) > _MOST_SENSORS:
        raise InputError(f"this has {len(found)} sensors, and the limit is {_MOST_SENSORS}.", given.file)
    if not any(role == "core" for _, role, _ in found):
        others = f" These were not recognised: {', '.join(unused[:20])}." if unused else ""
        raise InputError(
            f'no sensor is called "core". Name it under [readings], as in core = "T1".{others}', given.file
        )

    sensors = [_screened(table, name, role, hours, values, notes) for name, role, values in found]
    if not any(sensor.role == "core" and len(sensor.time_h) for sensor in sensors):
        raise InputError(
            "the core has no readings after the start of the pour. Check the start and the dates.", given.file
        )
    if unused:
        notes.append(f"These were not used: {', '.join(unused[:20])}.")
    return Readings(tuple(sensor for sensor in sensors if len(sensor.time_h)), (*table.notes, *notes))


def _patterns(role: Role, names: tuple[str, ...]) -> tuple[str, ...]:
    """In the table reader's notation, where a space stands for any gap between words."""
    own = [" ".join(map(re.escape, name.lower().split())) for name in names]
    return tuple(f"(?:{_TEMPERATURE} )?({name})(?: {_TEMPERATURE})?" for name in own or [_PLACES[role] + _WHICH])


def _fits(pattern: str, label: str) -> bool:
    return bool(re.fullmatch(pattern.replace(" ", "[ _./-]*"), label.lower()))


def _by_sensor(table: Table, patterns: dict[Role, tuple[str, ...]]) -> tuple[list[tuple[str, Role, Array]], list[str]]:
    """Each sensor with a value for every row, and the names that fit no role."""
    if "sensor" not in table.text or "temperature" not in table.numbers:
        wide = [
            (name, role, values) for role in patterns for name, values in table.families.get(f"{role}s", {}).items()
        ]
        return wide, [*table.other_columns, *({"temperature"} & table.numbers.keys())]
    labels, values = table.text["sensor"], table.numbers["temperature"]
    if (unnamed := (labels.codes < 0) & ~np.isnan(values)).any():
        raise table.error(int(unnamed.argmax()), "this temperature has no sensor. Fill it in on every row.")
    if len(labels.categories) > _MOST_SENSORS:
        raise InputError(f"this has {len(labels.categories)} sensors, and the limit is {_MOST_SENSORS}.", table.path)
    found, unused = [], []
    for code, label in enumerate(labels.categories):
        role = next((role for role, own in patterns.items() if any(_fits(pattern, label) for pattern in own)), None)
        if role is None:
            unused.append(label)
        else:
            found.append((label.lower(), role, np.where(labels.codes == code, values, np.nan)))
    return found, unused


def _hours(table: Table, start: datetime | None, timezone: str | None) -> tuple[Array, list[str]]:
    if "time" in table.times and start is not None:
        series = table.text["sensor"].codes if "sensor" in table.text else np.zeros(len(table.lines), np.int32)
        return hours_since(table, "time", start, timezone, series)
    if "elapsed" in table.numbers:
        return table.numbers["elapsed"], []
    if "time" in table.times:
        raise InputError(
            "these are clock times, so the pour needs a start, as in start = 2026-03-02T07:00:00.", table.path
        )
    raise InputError(
        'the table needs a column "time" of clock times, or "time_h" of hours since the start.', table.path
    )


def _screened(table: Table, name: str, role: Role, hours: Array, values: Array, notes: list[str]) -> Sensor:
    read = ~np.isnan(values)
    if (wrong := read & ~(hours < LONGEST_H)).any():
        raise table.error(int(wrong.argmax()), "this reading has no time, or one that is years after the start.")
    rows = pd.DataFrame({"time": hours, "value": values})[read & (hours >= 0)].drop_duplicates()
    if (twice := rows.duplicated("time")).any():
        raise table.error(twice.idxmax(), f'"{name}" has another, different reading at this time. Delete one of them.')
    time, value = rows.sort_values("time").to_numpy().T
    possible = (value > _POSSIBLE_C[0]) & (value < _POSSIBLE_C[1])
    time, value = time[possible], value[possible]

    # A lone jump is a fault, such as the 85 °C of a sensor that has reset. A steady 85 °C is a reading.
    spike = np.zeros(len(value), bool)
    if role != "air" and len(value) > 2:
        jumps, close = np.diff(value), np.diff(time) <= _SPIKE_H
        large = (np.abs(jumps) > _SPIKE_K) & close
        spike[1:-1] = large[:-1] & large[1:] & (jumps[:-1] * jumps[1:] < 0)
        spike[0] = large[0] and not large[1] and value[0] == 85
    if dropped := int(spike.sum() + (~possible).sum()):
        notes.append(f'Readings of "{name}" that were impossible, or lone spikes, were left out: {dropped}.')
    return Sensor(name, role, time[~spike], value[~spike])
